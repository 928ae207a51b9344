package kernel

import (
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
)

// GHASH works on blocks whose bytes are reversed, as POLYVAL does (RFC 8452, appendix A). A product then has an extra
// factor of x^-128, which makes its reduction two multiplications by this.
const (
	ghashPolynomial uint64 = 0xc2 << 56
	swapHalves             = 0b01_00_11_10
)

// The three parts of a sum of products, which overlap by half.
const productLow, productMiddle, productHigh = x13, x14, x15

// addProduct adds to the sum of products in each lane, or starts it.
func (g *generator) addProduct(size int, a, b Operand, first bool) {
	for i, part := range [...]struct {
		sum    Operand
		halves int
	}{{productLow, 0x00}, {productHigh, 0x11}, {productMiddle, 0x01}, {productMiddle, 0x10}} {
		if first && i < 3 {
			g.Vector(PCLMULQDQ, size, part.sum, a, b, Imm(part.halves))
		} else {
			g.Vector(PCLMULQDQ, size, x12, a, b, Imm(part.halves))
			g.accumulate(PXOR, size, part.sum, x12)
		}
	}
}

// reduceProduct makes a register the sum of products in each lane, as an element of the field.
func (g *generator) reduceProduct(size int, to Operand) {
	for _, step := range [...][3]Operand{{productLow, productMiddle, productMiddle}, {productMiddle, productHigh, to}} {
		g.Vector(PCLMULQDQ, size, x12, step[0], repeated(ghashPolynomial), Imm(0))
		g.Vector(PSHUFD, size, step[0], step[0], Imm(swapHalves))
		g.accumulate(PXOR, size, step[1], step[0])
		g.Vector(PXOR, size, step[2], step[1], x12)
	}
}

// ghash multiplies each block of a group by the power of the key that it needs, and reduces once for the group.
func ghash(g *generator) {
	const data, offset, blocks, state, keyArray = Arg0, Arg1, Arg2, Arg3, Arg4
	const sum, key, block, highest, powers = x0, x1, x2, x3, x4 // and the three after it
	const group = 4
	g.require(blocks, Below, Imm(1<<27))
	g.Move(W32, Result, blocks)
	g.Shift(Left, W32, Result, Imm(4))
	g.requireRange(data, offset, Result, 0)
	g.requireRange(state, None, Imm(2), 0)
	g.requireRange(keyArray, None, Imm(2), 0)
	g.point(data, data, offset, 0)
	g.Vector(PSHUFD, lane, sum, elementsOf(state), Imm(swapHalves))

	// The key times x: each half takes the other's top bit, and the one that leaves brings in the polynomial.
	g.move(lane, block, elementsOf(keyArray))
	g.Vector(PSHUFD, lane, key, block, Imm(swapHalves))
	g.Vector(PSHUFD, lane, highest, block, Imm(0b01_01_01_01))
	g.Vector(PSRAD, lane, highest, highest, Imm(31))
	g.accumulate(PAND, lane, highest, repeated(0, ghashPolynomial))
	g.Vector(PSRLQ, lane, block, block, Imm(63))
	g.accumulate(PADDQ, lane, key, key)
	g.accumulate(PXOR, lane, key, block, highest)

	multiply := func(size int, to, a, b Operand) {
		g.addProduct(size, a, b, true)
		g.reduceProduct(size, to)
	}
	absorb := func(size, n int, factors Operand) {
		g.consume(Result, size*n, func() {
			for i := n - 1; i >= 0; i-- { // The first block comes last, since it waits for the sum.
				g.loadSwapped(size, lane, block, Mem(data, i*size))
				if i == 0 {
					g.accumulate(PXOR, size, block, sum)
				}
				g.addProduct(size, block, factors+Operand(n-1-i), i == n-1)
			}
			g.reduceProduct(size, sum)
			g.reduce(PXOR, size, lane, sum, block)
		}, data)
	}
	size, few := widestCrypto(), g.NewLabel()
	g.branchIf(Result, Below, Imm(group*size), few)
	g.move(lane, powers, key)
	for half := lane; half < size; half *= 2 {
		g.spread(half, highest, powers)
		multiply(half, block, powers, highest)
		g.join(2*half, powers, block, powers)
	}
	for have := Operand(1); have < group; have *= 2 {
		g.spread(size, highest, powers+have-1)
		for i := range have {
			multiply(size, powers+have+i, powers+i, highest)
		}
	}
	absorb(size, group, powers)
	if size > lane {
		absorb(size, 1, powers)
	}
	g.finish(size)
	g.Bind(few)
	absorb(lane, 1, key)
	g.Vector(PSHUFD, lane, sum, sum, Imm(swapHalves))
	g.move(lane, elementsOf(state), sum)
	g.Return()
}
