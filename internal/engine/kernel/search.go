package kernel

import (
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
)

// A search finds the first of some elements of an array that passes a test.
type search struct {
	count   Operand
	shift   int            // of the size of an element in a vector
	offHeap bool           // there may be no header to read, but there are at least 8 elements
	prepare func(size int) // may be nil
	// probe tests a vector of elements, from at. It leaves a bit in Result for each byte of those that pass.
	probe func(size int)
	// found continues with the index in Result. Neither it nor missing may fall through.
	found, missing func()
}

func (g *generator) search(s search) {
	least, most := lane>>s.shift, CPU.BulkBytes()
	if s.offHeap {
		least /= 2
	}
	if s.shift > 0 {
		most = min(most, 32) >> s.shift // a mask register has a bit for each element, not each byte
	}
	g.bySize(s.count, least, most, func(step int) {
		if step == 0 && s.offHeap {
			g.Trap()
			return
		}
		size, hit := step<<s.shift, g.NewLabel()
		if s.prepare != nil {
			s.prepare(max(size, lane))
		}
		if step == 0 { // The vector ends where the elements do, and the bits of what precedes them are dropped.
			g.Lea(at, Mem(s.count, -least))
			s.probe(lane)
			g.Lea(ShiftCount, Abs(0).Index(at, s.shift))
			g.Negate(W32, ShiftCount)
			g.Op(Xor, W32, at, at)
			g.Shift(RightUnsigned, W32, Result, ShiftCount)
			g.branchIf(Result, NotEqual, Imm(0), hit)
		} else {
			g.sweep(s.count, step, step < most, func() {
				s.probe(size)
				g.Test(W64, Result, Result)
				g.Branch(NotEqual, hit)
			})
		}
		g.finish(size)
		s.missing()
		g.Bind(hit)
		g.finish(size)
		g.Scalar(TZCNT, W64, Result, Result)
		if s.shift > 0 {
			g.Shift(RightUnsigned, W32, Result, Imm(s.shift))
		}
		g.Op(Add, W64, Result, at)
		s.found()
	})
}

// A text is a register that points to bytes or chars, and the shift of their size.
type text struct {
	start Operand
	shift int
}

// The shifts of the two encodings of strings.
const (
	latin1 = 0
	utf16  = 1
)

func (t text) at(index Operand) Operand { return indexed(t.start, index, t.shift) }

func (g *generator) loadChar(to Operand, t text, index Operand) { g.move(1<<t.shift, to, t.at(index)) }

// loadChars loads a vector from at, whose elements have a shift.
func (g *generator) loadChars(size, shift int, to Operand, t text) {
	if shift > t.shift {
		g.Vector(PMOVZXBW, size, to, t.at(at))
	} else {
		g.move(size, to, t.at(at))
	}
}

// equalBits makes a register the bits of the bytes of the elements in which two vectors agree. It changes the first.
func (g *generator) equalBits(size, shift int, to, left, right Operand) {
	if size == 64 {
		g.Vector(PCMPEQB, size, K(1), left, right)
		g.Vector(KMOVQOut, lane, to, K(1))
		return
	}
	size = max(size, lane)
	g.accumulate([...]Instruction{PCMPEQB, PCMPEQW}[shift], size, left, right)
	g.Vector(PMOVMSKB, size, to, left)
}

// mismatch is the search for where two texts differ.
func (g *generator) mismatch(a, b text, count Operand, found, missing func()) search {
	shift := max(a.shift, b.shift)
	return search{count: count, shift: shift, found: found, missing: missing, probe: func(size int) {
		g.loadChars(size, shift, x0, a)
		g.loadChars(size, shift, x1, b)
		g.equalBits(size, shift, Result, x0, x1)
		if size == 64 {
			g.Op(Xor, W64, Result, Imm(-1))
		} else {
			g.Op(Xor, W32, Result, Imm(1<<max(size, lane)-1))
		}
	}}
}

// returning makes code that returns an int.
func (g *generator) returning(o Operand) func() { return func() { g.result(o) } }

// equals compares two arrays, of which either may be null.
func equals(shift int) emitter {
	return func(g *generator) {
		const a, b, count = Arg0, Arg1, Arg2
		yes, no := g.returning(Imm(1)), g.returning(Imm(0))
		differ := g.Cold(no)
		g.branchIf(a, Equal, b, g.Cold(yes))
		g.branchIf(a, Equal, Imm(0), differ)
		g.branchIf(b, Equal, Imm(0), differ)
		g.Move(W32, count, lengthOf(a))
		g.branchIf(count, NotEqual, lengthOf(b), differ)
		if shift > 0 {
			g.Shift(Left, W64, count, Imm(shift))
		}
		g.point(a, a, None, 0)
		g.point(b, b, None, 0)
		g.search(g.mismatch(text{a, 0}, text{b, 0}, count, no, yes))
	}
}

// vectorizedMismatch compares two ranges that Unsafe addresses. It leaves no remainder for its caller.
func vectorizedMismatch(g *generator) {
	const a, aOffset, b, bOffset, length, shift, count = Arg0, Arg2, Arg3, Arg5, Arg6, Arg7, R14
	g.Move(W32, ShiftCount, shift)
	g.SignExtend(W32, count, length)
	g.Shift(Left, W64, count, ShiftCount)
	g.Compare(W64, count, Imm(8))
	g.Branch(Less, g.fallback())
	g.Lea(a, Field(a, 0).Base(aOffset))
	g.Lea(b, Field(b, 0).Base(bOffset))
	s := g.mismatch(text{a, 0}, text{b, 0}, count, func() {
		g.Move(W32, ShiftCount, shift)
		g.Shift(RightUnsigned, W64, Result, ShiftCount)
		g.Return()
	}, g.returning(Imm(-1)))
	s.offHeap = true
	g.search(s)
}

// charCount makes a register the number of characters in a string's value.
func (g *generator) charCount(to, value Operand, shift int) {
	g.require(value, NotEqual, Imm(0))
	g.Move(W32, to, lengthOf(value))
	if shift > 0 {
		g.Shift(RightUnsigned, W32, to, Imm(shift))
	}
}

func compareTo(leftShift, rightShift int) emitter {
	return func(g *generator) {
		const excess, other, count = Arg2, Arg3, Arg4
		left, right := text{Arg0, leftShift}, text{Arg1, rightShift}
		g.charCount(excess, left.start, leftShift)
		g.charCount(other, right.start, rightShift)
		g.Move(W32, count, excess)
		g.minimum(count, other)
		g.Op(Sub, W32, excess, other)
		g.point(left.start, left.start, None, 0)
		g.point(right.start, right.start, None, 0)
		g.search(g.mismatch(left, right, count, func() {
			g.loadChar(other, right, Result)
			g.loadChar(Result, left, Result)
			g.Op(Sub, W32, Result, other)
			g.Return()
		}, g.returning(excess)))
	}
}

func indexOfChar(shift int) emitter {
	return func(g *generator) {
		const value, char, from, end, count = Arg0, Arg1, Arg2, Arg3, Arg4
		g.difference(count, end, from)
		g.requireRange(value, from, count, shift)
		g.require(char, Below, Imm(1<<(8<<shift)))
		g.point(value, value, from, shift)
		g.search(search{
			count: count, shift: shift, missing: g.returning(Imm(-1)),
			prepare: func(size int) { g.splat(size, 1<<shift, x1, char) },
			probe: func(size int) {
				g.loadChars(size, shift, x0, text{value, shift})
				g.equalBits(size, shift, Result, x0, x1)
			},
			found: func() {
				g.Op(Add, W32, Result, from)
				g.Return()
			},
		})
	}
}

// indexOf takes (value, its count, needle, its count, from). It looks for the needle's two ends together, and compares
// the rest only where both are right.
func indexOf(shift, needleShift int) emitter {
	return func(g *generator) {
		const value, count, needleArray, last, from, starts = Arg0, Arg1, Arg2, Arg3, Arg4, Arg5
		const firstChar, lastChar, temporary = Arg6, Arg7, RBX
		haystack, ends, needle := text{value, shift}, text{R14, shift}, text{needleArray, needleShift}
		g.requireRange(value, None, count, shift)
		g.requireRange(needleArray, None, last, needleShift)
		g.require(last, NotEqual, Imm(0))
		g.require(from, BelowOrEqual, count)
		g.Op(Sub, W32, last, Imm(1))
		g.difference(starts, count, from)
		g.Op(Sub, W32, starts, last)
		g.Branch(LessOrEqual, g.Cold(g.returning(Imm(-1))))
		g.point(value, value, from, shift)
		g.point(needleArray, needleArray, None, 0)
		g.move(1<<needleShift, firstChar, Mem(needleArray, 0))
		g.loadChar(lastChar, needle, last)

		again, candidate := g.BoundLabel(), g.NewLabel()
		g.Lea(ends.start, haystack.at(last))
		g.search(search{
			count: starts, shift: shift, missing: g.returning(Imm(-1)), found: func() { g.Jump(candidate) },
			prepare: func(size int) {
				g.splat(size, 1<<shift, x2, firstChar)
				g.splat(size, 1<<shift, x3, lastChar)
			},
			probe: func(size int) {
				g.loadChars(size, shift, x0, haystack)
				g.loadChars(size, shift, x1, ends)
				g.equalBits(size, shift, Result, x0, x2)
				g.equalBits(size, shift, temporary, x1, x3)
				g.Op(And, W64, Result, temporary)
			},
		})

		wrong := g.NewLabel()
		g.Bind(candidate)
		g.Lea(value, haystack.at(Result))
		g.Op(Add, W32, from, Result)
		g.Op(Sub, W32, starts, Result)
		g.Move(W32, at, Imm(1))
		g.each(last, func() {
			g.loadChar(Result, haystack, at)
			g.loadChar(temporary, needle, at)
			g.branchIf(Result, NotEqual, temporary, wrong)
		})
		g.result(from)
		g.Bind(wrong)
		g.advance(1<<shift, value)
		g.advance(1, from)
		g.advance(-1, starts)
		g.Jump(again)
	}
}

// findNegative takes (bytes, offset, count), and returns the number before the first that is negative, or else whether
// there is one.
func findNegative(counts bool) emitter {
	return func(g *generator) {
		const bytes, offset, count = Arg0, Arg1, Arg2
		g.requireRange(bytes, offset, count, 0)
		g.point(bytes, bytes, offset, 0)
		s := search{count: count, found: g.returning(Imm(1)), missing: g.returning(Imm(0)), probe: func(size int) {
			g.move(size, x0, indexed(bytes, at, 0))
			if size == 64 {
				g.Vector(PMOVB2M, size, K(1), x0)
				g.Vector(KMOVQOut, lane, Result, K(1))
			} else {
				g.Vector(PMOVMSKB, size, Result, x0)
			}
		}}
		if counts {
			s.found, s.missing = g.Return, g.returning(count)
		}
		g.search(s)
	}
}
