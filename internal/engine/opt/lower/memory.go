package lower

import (
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

// place returns what an access reads or writes. It may use Scratch.
func (l *Lowerer) place(n *ir.Node, args []ir.Value) Operand {
	switch n.Op {
	case ir.LoadThread:
		return InThread(uintptr(n.Aux))
	case ir.LoadMeta:
		return Mem(l.use(args[0]), int(n.Aux))
	case ir.Length:
		return Field(l.use(args[0]), object.LengthOffset)
	case ir.ClassOf:
		return Field(l.use(args[0]), object.ClassOffset)
	case ir.Load, ir.Store:
		return Field(l.use(args[0]), int(n.Aux))
	case ir.LoadElement, ir.StoreElement:
		return l.element(n.Kind, n.Aux, args)
	case ir.VectorLoad, ir.VectorStore:
		return l.element(n.From, n.Aux, args)
	}
	offset := l.operand(args[1])
	switch {
	case l.g.IsConst(args[0], 0):
		return Mem(l.use(args[1]), 0)
	case offset.IsImm():
		return Field(l.use(args[0]), offset.Value())
	default:
		return Field(l.use(args[0]), 0).Base(offset)
	}
}

func (l *Lowerer) element(kind classfile.Kind, displacement int64, args []ir.Value) Operand {
	index := l.operand(args[1])
	if index.IsImm() && !IsSmallIndex(index) {
		index = l.use(args[1])
	}
	if l.isFrameArray(args[0]) {
		return l.frameElement(kind, args[0], index).Plus(int(displacement) * kind.Size())
	}
	return l.Element(kind, l.use(args[0]), index).Plus(int(displacement) * kind.Size())
}

// mayFault returns what to call just after an instruction whose fault deoptimizes.
func (l *Lowerer) mayFault(n *ir.Node) func() {
	if n.State == 0 {
		return func() {}
	}
	stop := l.stopFor(n, &l.registers, code.Reexecute)
	return func() { l.stop(stop) }
}

func (l *Lowerer) access(v ir.Value, n *ir.Node, args []ir.Value) {
	switch op := n.Op; {
	case op == ir.Fence:
		if n.Aux == ir.ProcessorFence {
			l.Fence()
		}
	case op.IsLoad():
		kind, place, faulted := n.Kind, l.place(n, args), l.mayFault(n)
		if op == ir.Length || op == ir.ClassOf {
			kind = classfile.Int
		}
		r := l.result(v)
		l.Load(kind, r, place)
		if faulted(); op == ir.ClassOf {
			l.Op(And, W32, r, Imm(object.ClassMask))
		}
	case op.IsStore():
		stored := args[len(args)-1]
		value := l.operand(stored)
		place, faulted := l.place(n, args), l.mayFault(n)
		l.Move(WidthOf(n.Kind), place, value)
		if faulted(); n.Kind == classfile.Reference && !value.IsImm() && !n.Is(ir.NoBarrier) && !l.isFrameArray(args[0]) {
			l.AfterWrite(place)
		}
	default:
		l.atomic(v, n, args)
	}
}

func (l *Lowerer) atomic(v ir.Value, n *ir.Node, args []ir.Value) {
	r, w := Expected, WidthOf(n.Kind)
	l.claim(r)
	place, value := l.place(n, args), None
	if n.Op == ir.CompareAndSwap {
		value = l.use(args[3])
	}
	l.copy(args[2], r, l.any(args[2]))
	faulted := l.mayFault(n)
	switch n.Op {
	case ir.CompareAndSwap:
		l.CompareAndSwap(w, place, value)
	case ir.FetchAndAdd:
		l.FetchAndAdd(w, place, r)
	default:
		l.Swap(w, place, r)
	}
	if faulted(); n.Op == ir.CompareAndSwap && n.Aux == ir.GivesSuccess {
		l.Set(Equal, r)
	}
	if l.define(v, r); n.Kind == classfile.Reference {
		l.AfterWrite(place)
	}
}

func (l *Lowerer) allocate(v ir.Value, n *ir.Node, args []ir.Value) {
	made := l.NewLabel()
	if n.Op == ir.NewArray {
		class, length := l.operand(args[0]), l.operand(args[1])
		known := l.g.ClassAt(args[0])
		if length.IsImm() && (known == nil || !IsSmallIndex(length)) {
			length = l.use(args[1])
		}
		r := l.take(ir.Ref, v)
		full := l.slowCall(n, stub.NewArray, code.OnlyToThrow, made, func() { l.moveAll([]move{{args[0], Arg0, class}, {args[1], Arg1, length}}) }, r)
		switch {
		case length.IsImm():
			l.Allocate(r, class, Imm(known.ArraySize(int(length.Value()))), full)
			l.Move(W32, Field(r, object.LengthOffset), length)
		case known != nil:
			l.AllocateArray(r, class, length, Imm(known.ElementShift), full)
		default:
			l.AllocateArray(r, class, length, Mem(class, ClassElementShift), full)
		}
		l.Bind(made)
		l.define(v, r)
		return
	}

	c, value, done := n.Class.Get(), None, l.NewLabel()
	if n.Op == ir.Box {
		value = l.use(args[0])
		l.values[args[0]].lastUse = max(l.values[args[0]].lastUse, l.position+1) // even a constant
	}
	r := l.take(ir.Ref, v)
	if n.Op == ir.Box && !l.g.IsConst(args[1], 0) {
		fresh := l.NewLabel()
		l.copy(args[1], r, l.any(args[1]))
		if l.Lea(Scratch, Mem(value, int(-n.Aux))); n.Kind == classfile.Int {
			l.Compare(W32, Scratch, Field(r, object.LengthOffset))
		} else {
			l.Compare(W64, Scratch, Imm(-2*n.Aux))
		}
		l.Skip(AboveOrEqual, fresh)
		l.Move(W32, Scratch, Scratch)
		l.Move(W32, r, l.Element(classfile.Reference, r, Scratch))
		l.Skip(Always, done)
		l.Bind(fresh)
	}
	class := ClassPointer(c)
	l.Allocate(r, class, Imm(c.Size), l.slowCall(n, stub.NewInstance, code.OnlyToThrow, made, func() { l.Move(W32, Arg0, class) }, r))
	if l.Bind(made); n.Op == ir.Box {
		l.Move(WidthOf(n.Kind), Field(r, object.HeaderSize), value)
	}
	l.Bind(done)
	l.define(v, r)
}
