package asm

import . "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"

// The operands of CopyBytes, which are also those of memmove.
const (
	CopyTo    = Arg0
	CopyFrom  = Arg1
	CopyCount = Arg2
)

// CopyBytes copies ranges that may overlap, and returns with Result unchanged. It first loads the two ends, which
// covers every remainder, and it never splits an aligned element.
func (a *Macro) CopyBytes() {
	small := a.NewLabel()
	a.Compare(W64, CopyCount, Imm(VectorSize))
	a.Branch(Below, small)
	widest := CPU.BulkBytes()
	for reach := VectorSize; reach <= 2*widest; reach *= 2 {
		longer, size := a.NewLabel(), min(reach, widest)
		a.Compare(W64, CopyCount, Imm(2*reach))
		a.Branch(Above, longer)
		a.copyEnds(size, reach/size, func() {})
		a.Bind(longer)
	}
	a.copyEnds(widest, 2, func() { a.copyMiddle(widest) })

	a.Bind(small)
	for w := W64; w >= W8; w /= 2 {
		smaller := a.NewLabel()
		a.Compare(W32, CopyCount, Imm(w))
		a.Skip(Below, smaller)
		a.ZeroExtend(w, Scratch, Mem(CopyFrom, 0))
		a.ZeroExtend(w, Arg3, Mem(CopyFrom, -int(w)).Index(CopyCount, 0))
		a.Move(w, Mem(CopyTo, 0), Scratch)
		a.Move(w, Mem(CopyTo, -int(w)).Index(CopyCount, 0), Arg3)
		a.Return()
		a.Bind(smaller)
	}
	a.Return()
}

// copyEnds loads n vectors from each end, runs middle, stores them and returns.
func (a *Macro) copyEnds(size, n int, middle func()) {
	end := func(base Operand, i int) Operand {
		if i < n {
			return Mem(base, i*size)
		}
		return Mem(base, (i-2*n)*size).Index(CopyCount, 0)
	}
	for i := range 2 * n {
		a.MoveBytes(size, XMM0+Operand(i), end(CopyFrom, i))
	}
	middle()
	for i := range 2 * n {
		a.MoveBytes(size, end(CopyTo, i), XMM0+Operand(i))
	}
	if size > VectorSize {
		a.ZeroUpper()
	}
	a.Return()
}

// copyMiddle copies at least what is more than two vectors from both ends, two vectors at a time, with aligned stores.
func (a *Macro) copyMiddle(size int) {
	const at, last, chunk = Scratch, Arg3, XMM0 + 4
	done := a.NewLabel()
	loop := func(start Operand, step int, c Condition, limit Operand) {
		a.Lea(at, start)
		a.Op(And, W64, at, Imm(-size))
		a.Op(Sub, W64, at, CopyTo)
		again := a.BoundLabel()
		for i := range 2 {
			a.MoveBytes(size, chunk+Operand(i), Mem(CopyFrom, i*size).Index(at, 0))
		}
		for i := range 2 {
			a.MoveBytes(size, Mem(CopyTo, i*size).Index(at, 0), chunk+Operand(i))
		}
		a.Op(Add, W64, at, Imm(step))
		a.Compare(W64, at, limit)
		a.Branch(c, again)
	}
	a.Lea(last, Mem(CopyCount, -2*size))
	a.Move(W64, at, CopyTo)
	a.Op(Sub, W64, at, CopyFrom)
	a.Compare(W64, at, CopyCount)
	a.Branch(Below, a.Cold(func() { // backward
		loop(Mem(CopyTo, -size).Index(last, 0), -2*size, Greater, Imm(0))
		a.Jump(done)
	}))
	loop(Mem(CopyTo, 2*size), 2*size, Less, last)
	a.Bind(done)
}
