package kernel

import (
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
)

// A magnitude is an int[] whose most significant int comes first. The kernels work on limbs of 64 bits, which they
// keep on the stack with the least significant first, padded with zeros to a multiple of rowStep.
const (
	maxInts    = 512 // of a number on the stack, and the longest that the library's Montgomery methods pass on
	limbSize   = 8
	rowStep    = 4
	bufferSize = 4*maxInts + 4*limbSize
)

// The registers of a row. MULX takes one factor from multiplier.
const multiplier, rowLow, rowCarry, rowOther, rowAt, rowBytes = RDX, RAX, RBX, RCX, R13, R14

// buffer returns the place of the end of a number on the stack. It starts rowBytes before, which is kept negative.
func buffer(i int) Operand { return Mem(SP, (i+1)*bufferSize-limbSize) }

func limb(i int) Operand { return buffer(i).Index(rowAt, 0) }

// eachLimb runs body with rowAt going over the buffers, and with the carry flag kept from one run to the next.
func (g *generator) eachLimb(body func()) {
	g.Move(W64, rowAt, rowBytes)
	g.Move(W64, rowOther, rowBytes)
	g.Shift(Right, W64, rowOther, Imm(3)) // which clears the carry
	again := g.BoundLabel()
	body()
	g.Lea(rowAt, Mem(rowAt, limbSize))
	g.Increment(W64, rowOther)
	g.Branch(NotEqual, again)
}

// startRows makes room for some buffers, long enough for a number of ints, and clears the first.
func (g *generator) startRows(buffers int, ints Operand) {
	g.advance(-buffers*bufferSize, SP)
	g.Lea(rowBytes, Abs(rowStep*limbSize-1).Index(ints, 2))
	g.Op(And, W64, rowBytes, Imm(-rowStep*limbSize))
	g.Negate(W64, rowBytes)
	g.eachLimb(func() { g.Move(W64, limb(0), Imm(0)) })
}

// A magnitude is an array, and the number of its ints that are still to be read or written.
type magnitude struct{ array, left Operand }

// ints returns the place of the int after those that are left. The array must have become its elements' address.
func (m magnitude) ints() Operand { return indexed(m.array, m.left, 2) }

// nextLimb reads or writes the least significant limb that is left of a magnitude. Past its end, that is 0.
func (g *generator) nextLimb(m magnitude, r Operand, writes bool) {
	done := g.NewLabel()
	g.advance(-2, m.left)
	g.Branch(Negative, g.Cold(func() {
		if !writes {
			g.Move(W32, r, Imm(0))
		}
		g.branchIf(m.left, NotEqual, Imm(-1), done)
		if writes {
			g.Move(W32, Mem(m.array, 0), r)
		} else {
			g.Move(W32, r, Mem(m.array, 0))
		}
		g.Jump(done)
	}))
	if writes {
		g.Scalar(RORX, W64, r, r, Imm(32))
		g.Move(W64, m.ints(), r)
	} else {
		g.Scalar(RORX, W64, r, m.ints(), Imm(32))
	}
	g.Bind(done)
}

func (g *generator) readLimbs(to int, m magnitude) {
	g.eachLimb(func() {
		g.nextLimb(m, rowLow, false)
		g.Move(W64, limb(to), rowLow)
	})
}

// writeLimbs writes the buffer that ends at a place.
func (g *generator) writeLimbs(m magnitude, from Operand) {
	g.eachLimb(func() {
		g.Move(W64, rowLow, from.Index(rowAt, 0))
		g.nextLimb(m, rowLow, true)
	})
}

// row adds a buffer times multiplier to buffer 0, which it may move down by a limb. The limb that doesn't fit is left
// in rowCarry. The two flags carry the two additions of each limb.
func (g *generator) row(factor int, movesDown bool) {
	g.Move(W64, rowAt, rowBytes)
	g.Op(Xor, W32, rowCarry, rowCarry)
	again := g.BoundLabel()
	g.Op(Xor, W32, rowLow, rowLow)
	carry, high := rowCarry, rowOther
	for offset := 0; offset < rowStep*limbSize; offset += limbSize {
		sum := limb(0).Plus(offset)
		g.Scalar(MULX, W64, high, rowLow, limb(factor).Plus(offset))
		g.Scalar(ADOX, W64, rowLow, sum)
		g.Scalar(ADCX, W64, rowLow, carry)
		if movesDown {
			sum = sum.Plus(-limbSize)
		}
		g.Move(W64, sum, rowLow)
		carry, high = high, carry
	}
	g.Move(W32, rowLow, Imm(0))
	g.Scalar(ADOX, W64, carry, rowLow)
	g.Scalar(ADCX, W64, carry, rowLow)
	g.advance(rowStep*limbSize, rowAt)
	g.Branch(NotEqual, again)
}

// multiply takes (x, its length, y, its length, z), or to square, (x, its length, z, its length). It keeps the shorter
// factor on the stack, with a window of the product that gives up a limb for each limb of the longer.
func multiply(squares bool) emitter {
	return func(g *generator) {
		const x, xLength, y, yLength, z = Arg0, Arg1, Arg6, Arg3, Arg4
		const product = Arg7
		long, short, out := magnitude{x, xLength}, magnitude{y, yLength}, magnitude{z, Arg5}
		factors := [...]magnitude{long, {Arg2, yLength}}
		if squares {
			factors[1] = long
		}
		for _, m := range factors {
			g.require(m.left, NotEqual, Imm(0))
			g.requireRange(m.array, None, m.left, 0)
		}
		g.Move(W32, Result, xLength)
		g.minimum(Result, factors[1].left)
		g.require(Result, BelowOrEqual, Imm(maxInts))
		g.Lea(out.left, indexed(xLength, factors[1].left, 0))
		if squares {
			g.require(out.left, Equal, Arg3)
			g.requireRange(Arg2, None, out.left, 0)
			g.Move(W32, z, Arg2)
		} else {
			g.ensureArray(z, out.left, x)
		}
		g.Move(W32, product, z)
		g.point(y, factors[1].array, None, 0)
		g.Move(W32, yLength, factors[1].left)
		g.point(x, x, None, 0)
		g.point(z, z, None, 0)
		ordered := g.NewLabel()
		g.branchIf(xLength, AboveOrEqual, yLength, ordered)
		g.Swap(W64, x, y)
		g.Swap(W64, xLength, yLength)
		g.Bind(ordered)

		g.startRows(2, yLength)
		g.readLimbs(1, short)
		again := g.BoundLabel()
		g.nextLimb(long, multiplier, false)
		g.row(1, true)
		g.Move(W64, buffer(0).Plus(-limbSize), rowCarry)
		g.Move(W64, rowLow, buffer(0).Index(rowBytes, 0).Plus(-limbSize))
		g.nextLimb(out, rowLow, true)
		g.branchIf(long.left, Greater, Imm(0), again)
		g.writeLimbs(out, buffer(0))
		g.advance(2*bufferSize, SP)
		g.result(product)
	}
}

// ensureArray replaces an int[] that is null or too short by a new one, of the class of another.
func (g *generator) ensureArray(array, length, like Operand) {
	ready := g.NewLabel()
	allocate := g.Cold(func() {
		g.require(length, GreaterOrEqual, Imm(0))
		g.LoadClass(R13, like)
		g.AllocateArray(Result, R13, length, Imm(2), g.fallback())
		g.Move(W32, array, Result)
		g.Jump(ready)
	})
	g.branchIf(array, Equal, Imm(0), allocate)
	g.branchIf(length, Above, lengthOf(array), allocate)
	g.Bind(ready)
}

// montgomery takes (a, b, modulus, length, inverse, product), without b to square. For each limb of a, it adds a
// multiple of b, then the multiple of the modulus that clears the lowest limb, and drops that.
func montgomery(squares bool) emitter {
	return func(g *generator) {
		const a, b, modulus, length, inverse, product = Arg0, Arg1, Arg2, Arg3, Arg5, Arg6
		const left, top, overflow = Arg4, Arg7, b
		const sum, factor, divisor = 0, 1, 2
		arrays, count := []Operand{a, b, modulus, product}, length
		if squares {
			arrays, count = []Operand{Arg0, Arg1, Arg5}, Arg2
		}
		g.require(count, NotEqual, Imm(0))
		g.require(count, BelowOrEqual, Imm(maxInts))
		g.Test(W32, count, Imm(1))
		g.Branch(NotEqual, g.fallback())
		for _, array := range arrays {
			g.requireRange(array, None, count, 0)
		}
		for i := 6; squares && i > 0; i-- {
			g.Move(W64, Arguments[i], Arguments[i-1])
		}
		all := func(array Operand) magnitude {
			g.point(array, array, None, 0)
			g.Move(W32, left, length)
			return magnitude{array, left}
		}
		g.startRows(3, length)
		g.readLimbs(factor, all(b))
		g.readLimbs(divisor, all(modulus))
		g.Op(Xor, W32, top, top)
		multiples := all(a)
		again := g.BoundLabel()
		g.nextLimb(multiples, multiplier, false)
		g.row(factor, false)
		g.Op(Add, W64, top, rowCarry)
		g.Set(Below, overflow)
		g.Move(W64, multiplier, buffer(sum).Index(rowBytes, 0))
		g.Op(Mul, W64, multiplier, inverse)
		g.row(divisor, true)
		g.Op(Add, W64, rowCarry, top)
		g.Move(W64, buffer(sum).Plus(-limbSize), rowCarry)
		g.Move(W32, top, Imm(0))
		g.Scalar(ADCX, W64, top, overflow)
		g.branchIf(left, Greater, Imm(0), again)

		// The result is the sum minus the modulus, unless that is negative.
		g.eachLimb(func() {
			g.Move(W64, rowLow, limb(sum))
			g.Op(SubWithBorrow, W64, rowLow, limb(divisor))
			g.Move(W64, limb(factor), rowLow)
		})
		g.Op(SubWithBorrow, W64, top, Imm(0))
		g.Lea(a, buffer(factor))
		g.Lea(b, buffer(sum))
		g.MoveIf(Below, W64, a, b)
		g.Move(W32, top, product)
		g.writeLimbs(all(product), Mem(a, 0))
		g.advance(3*bufferSize, SP)
		g.result(top)
	}
}

// addMultiple adds or subtracts a multiple of count ints to as many at another address, and returns the int that is
// carried or borrowed.
func (g *generator) addMultiple(op Operation, to, from, count, factor Operand) {
	const carry, high, word = RBX, RCX, R13
	g.Move(W32, multiplier, factor)
	g.Op(Xor, W32, carry, carry)
	g.consume(count, 2, func() {
		sum := indexed(to, count, 2).Plus(-8)
		g.Scalar(RORX, W64, Result, indexed(from, count, 2).Plus(-8), Imm(32))
		g.Scalar(RORX, W64, word, sum, Imm(32))
		g.Scalar(MULX, W64, high, Result, Result)
		for _, term := range [...]Operand{Result, carry} {
			g.Op(op, W64, word, term)
			g.Op(AddWithCarry, W64, high, Imm(0))
		}
		g.Move(W64, carry, high)
		g.Scalar(RORX, W64, word, word, Imm(32))
		g.Move(W64, sum, word)
	})
	g.consume(count, 1, func() {
		g.Move(W32, Result, Mem(from, 0))
		g.Op(Mul, W64, Result, multiplier)
		g.Op(Add, W64, Result, carry)
		g.Scalar(RORX, W64, carry, Result, Imm(32))
		g.Op(op, W32, Mem(to, 0), Result)
		g.Op(AddWithCarry, W32, carry, Imm(0))
	})
	g.result(carry)
}

// mulAdd takes (out, in, offset from the end of out, count, factor).
func mulAdd(g *generator) {
	const out, in, offset, count, factor = Arg0, Arg1, Arg2, Arg3, Arg4
	g.requireRange(in, None, count, 0)
	g.requireRange(out, offset, count, 0)
	g.difference(Result, lengthOf(out), offset)
	g.Op(Sub, W32, Result, count)
	g.point(out, out, Result, 2)
	g.point(in, in, None, 0)
	g.addMultiple(Add, out, in, count, factor)
}

// mulSub is the step of long division. After its receiver it takes (out, in, factor, count, index before the first of out).
func mulSub(g *generator) {
	const out, in, factor, count, before = Arg1, Arg2, Arg3, Arg4, Arg5
	g.Move(W32, Result, before)
	g.Increment(W32, Result)
	g.requireRange(in, None, count, 0)
	g.requireRange(out, Result, count, 0)
	g.point(out, out, Result, 2)
	g.point(Arg0, in, None, 0)
	g.addMultiple(Sub, out, Arg0, count, factor)
}

// shiftInts takes (to, from, offset in to, bits, count), and makes each int from two neighbors. The arrays may be the
// same, so a shift to the right starts at the end.
func shiftInts(right bool) emitter {
	return func(g *generator) {
		const to, from, offset, bits, count = Arg0, Arg1, Arg2, Arg3, Arg4
		g.requireRange(to, offset, count, 0)
		g.requireRange(from, Imm(1), count, 0)
		g.require(bits, NotEqual, Imm(0))
		g.require(bits, Below, Imm(32))
		up, down := x2, x3
		if right {
			g.require(offset, BelowOrEqual, Imm(1))
			up, down = down, up
		}
		g.point(to, to, offset, 2)
		g.point(from, from, None, 0)
		g.difference(Result, Imm(32), bits)
		g.splat(32, W32, x2, bits)
		g.splat(32, W32, x3, Result)
		for _, size := range [...]int{32, 4} {
			g.consume(count, size/4, func() {
				source, target := Mem(from, 0), Mem(to, 0)
				if right {
					source, target = source.Index(count, 2).Plus(-size), target.Index(count, 2).Plus(-size)
				}
				g.move(size, x0, source)
				g.move(size, x1, source.Plus(4))
				g.accumulate(PSLLVD, 32, x0, up)
				g.accumulate(PSRLVD, 32, x1, down)
				g.accumulate(POR, 32, x0, x1)
				g.move(size, target, x0)
				if !right {
					g.advance(size, from, to)
				}
			})
		}
		g.finish(32)
		g.Return()
	}
}
