package stub

import (
	"github.com/kopi-jvm/kopi/internal/class/meta"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

// The operands of copyBytes, which are also those of memmove.
const (
	copyTo    = Arg0
	copyFrom  = Arg1
	copyCount = Arg2
)

// memmoveFrom is the size from which the C library's wider vectors make up for the call.
const memmoveFrom = 128

// arraycopy does the copies that are in bounds and need no check for each element.
func (g *generator) arraycopy(_ *meta.Method, ordinary Label) {
	const from, fromIndex, to, toIndex, length = Arg0, Arg1, Arg2, Arg3, Arg4
	const fromClass, toClass, temporary = Arg5, Arg6, Arg7
	compatible := g.NewLabel()
	g.branchIfNull(from, ordinary)
	g.branchIfNull(to, ordinary)
	g.LoadClass(fromClass, from)
	g.LoadClass(toClass, to)
	g.Compare(W32, Mem(toClass, ClassElement), Imm(0))
	g.Branch(Equal, ordinary)
	g.Compare(W32, fromClass, toClass)
	g.Branch(NotEqual, g.Cold(func() {
		g.CheckSubtype(fromClass, toClass, temporary, ordinary)
		g.Jump(compatible)
	}))
	g.Bind(compatible)
	g.Move(W32, temporary, fromIndex)
	g.Op(Or, W32, temporary, toIndex)
	g.Op(Or, W32, temporary, length)
	g.Branch(Negative, ordinary)
	for _, side := range [...][2]Operand{{from, fromIndex}, {to, toIndex}} {
		g.Lea(temporary, Mem(side[1], 0).Index(length, 0))
		g.Compare(W32, temporary, Field(side[0], object.LengthOffset))
		g.Branch(Above, ordinary)
	}

	g.ZeroExtend(W8, ShiftCount, Mem(toClass, ClassElementShift))
	for _, r := range [...]Operand{fromIndex, toIndex, length} {
		g.Shift(Left, W64, r, ShiftCount)
	}
	g.Lea(copyFrom, Field(from, object.ElementsOffset).Base(fromIndex))
	g.Lea(copyTo, Field(to, object.ElementsOffset).Base(toIndex))
	g.Move(W64, copyCount, length)
	primitive, own := g.NewLabel(), g.NewLabel()
	g.Compare(W8, Mem(toClass, ClassShape), Imm(object.PrimitiveArray))
	g.Skip(Equal, primitive)
	g.dirtyCards()
	g.Skip(Always, own) // memmove doesn't promise to move each reference whole
	g.Bind(primitive)
	g.Compare(W64, copyCount, Imm(memmoveFrom))
	g.Branch(AboveOrEqual, g.Cold(func() {
		g.callC("memmove", 0, func() {})
		g.Leave()
		g.Return()
	}))
	g.Bind(own)
	g.copyBytes()
}

// dirtyCards is the barrier for the references that copyBytes is about to write. No safepoint comes between them.
func (g *generator) dirtyCards() {
	const card, last = Scratch, Arg3
	g.Move(W64, card, copyTo)
	g.Lea(last, Mem(copyTo, -1).Index(copyCount, 0))
	g.Shift(RightUnsigned, W64, card, Imm(object.CardShift))
	g.Shift(RightUnsigned, W64, last, Imm(object.CardShift))
	test := g.NewLabel()
	g.Skip(Always, test)
	again := g.BoundLabel()
	g.Move(W8, CardOf(card), Imm(object.CardDirty))
	g.Increment(W64, card)
	g.Bind(test)
	g.Compare(W64, card, last)
	g.Skip(BelowOrEqual, again)
}

// copyBytes copies ranges that may overlap, and returns with Result unchanged. It first loads the two ends, which
// covers every remainder, and it never splits an aligned element.
func (g *generator) copyBytes() {
	const first, last, chunk, at = XMM0, XMM0 + 1, XMM0 + 2, Scratch
	end := func(base Operand, size int) Operand { return Mem(base, -size).Index(copyCount, 0) }
	small, ends := g.NewLabel(), g.NewLabel()
	g.Compare(W64, copyCount, Imm(VectorSize))
	g.Branch(Below, small)
	g.MoveVector(first, Mem(copyFrom, 0))
	g.MoveVector(last, end(copyFrom, VectorSize))
	g.Compare(W64, copyCount, Imm(2*VectorSize))
	g.Branch(BelowOrEqual, ends)

	moveChunk := func() {
		g.MoveVector(chunk, Mem(copyFrom, -VectorSize).Index(at, 0))
		g.MoveVector(Mem(copyTo, -VectorSize).Index(at, 0), chunk)
	}
	g.Move(W64, at, copyTo)
	g.Op(Sub, W64, at, copyFrom)
	g.Compare(W64, at, copyCount)
	g.Branch(Below, g.Cold(func() { // backward
		g.Lea(at, Mem(copyCount, -VectorSize))
		again := g.BoundLabel()
		moveChunk()
		g.Op(Sub, W64, at, Imm(VectorSize))
		g.Compare(W64, at, Imm(VectorSize))
		g.Skip(Above, again)
		g.Jump(ends)
	}))
	g.Move(W32, at, Imm(2*VectorSize))
	again := g.BoundLabel()
	moveChunk()
	g.Op(Add, W64, at, Imm(VectorSize))
	g.Compare(W64, at, copyCount)
	g.Skip(Below, again)
	g.Bind(ends)
	g.MoveVector(Mem(copyTo, 0), first)
	g.MoveVector(end(copyTo, VectorSize), last)
	g.Return()

	g.Bind(small)
	for w := W64; w >= W8; w /= 2 {
		smaller := g.NewLabel()
		g.Compare(W32, copyCount, Imm(w))
		g.Skip(Below, smaller)
		g.ZeroExtend(w, Scratch, Mem(copyFrom, 0))
		g.ZeroExtend(w, Arg3, end(copyFrom, int(w)))
		g.Move(w, Mem(copyTo, 0), Scratch)
		g.Move(w, end(copyTo, int(w)), Arg3)
		g.Return()
		g.Bind(smaller)
	}
	g.Return()
}

// clone copies an array or a plain instance that fits in the TLAB. The copy is young, so it needs no barrier.
func (g *generator) clone(_ *meta.Method, ordinary Label) {
	const class, length = Arg3, Arg4
	instance, allocated := g.NewLabel(), g.NewLabel()
	g.LoadClass(class, Arg0)
	g.Compare(W8, Mem(class, ClassShape), Imm(object.Instance))
	g.Branch(Equal, instance)
	g.Compare(W32, Mem(class, ClassElement), Imm(0))
	g.Branch(Equal, ordinary)
	g.Move(W32, length, Field(Arg0, object.LengthOffset))
	g.AllocateArray(Result, class, length, Mem(class, ClassElementShift), ordinary)
	g.Jump(allocated)

	g.Bind(instance)
	g.ZeroExtend(W8, Scratch, Mem(class, ClassTraits))
	g.Op(And, W32, Scratch, Imm(meta.Cloneable|meta.Finalizable))
	g.Compare(W32, Scratch, Imm(meta.Cloneable))
	g.Branch(NotEqual, ordinary)
	g.Move(W32, Scratch, Mem(class, ClassSize))
	g.Allocate(Result, class, Scratch, ordinary)

	g.Bind(allocated)
	g.Lea(copyFrom, Field(Arg0, object.HeaderSize))
	g.Lea(copyTo, Field(Result, object.HeaderSize))
	g.Move(W64, copyCount, InThread(ThreadTLABTop))
	g.Op(Sub, W64, copyCount, copyTo)
	g.copyBytes()
}

func (g *generator) newArray(_ *meta.Method, ordinary Label) {
	const class = Arg3
	g.branchIfNull(Arg0, ordinary)
	g.Move(W32, class, classOfMirror(Arg0))
	g.Move(W32, class, Mem(class, ClassArray))
	g.branchIfNull(class, ordinary)
	g.AllocateArray(Result, class, Arg1, Mem(class, ClassElementShift), ordinary)
	g.Return()
}
