package kernel

import (
	"hash/crc32"
	"math/bits"

	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
)

// A checksum's methods take its value, then an array or an address, an offset, and a count or an end. Then the bytes
// are at checked, and there are checkCount of them.
const checkValue, checked, checkCount = Arg0, Arg1, Arg5

// checksum makes the kernel of one of those methods.
func checksum(direct, hasEnd bool, update emitter) emitter {
	return func(g *generator) {
		offset, last := Arg2, Arg3
		if direct {
			offset, last = Arg3, Arg4
		}
		g.Move(W32, checkCount, last)
		if hasEnd {
			g.Op(Sub, W32, checkCount, offset)
		}
		if direct {
			g.require(checkCount, GreaterOrEqual, Imm(0))
			g.Lea(checked, indexed(Arg2, offset, 0))
		} else {
			g.requireRange(checked, offset, checkCount, 0)
			g.point(checked, checked, offset, 0)
		}
		update(g)
	}
}

// divide divides x^n by a polynomial of degree 32, and returns the quotient's low 64 terms and the remainder. As in a
// CRC, the bits of all three are reversed.
func divide(n int, polynomial uint32) (quotient uint64, remainder uint32) {
	remainder = 1 << 31
	for range n {
		carry := remainder & 1
		quotient, remainder = quotient<<1|uint64(carry), remainder>>1^polynomial*carry
	}
	return bits.Reverse64(quotient), remainder
}

// fold replaces each lane of v by one that has the same CRC some bytes further on, and adds next, which is there.
func (g *generator) fold(polynomial uint32, size, distance int, v, next Operand) {
	_, low := divide(8*distance+32, polynomial)
	_, high := divide(8*distance-32, polynomial)
	factors := repeated(uint64(low)<<1, uint64(high)<<1)
	g.Vector(PCLMULQDQ, size, x15, v, factors, Imm(0x00))
	g.Vector(PCLMULQDQ, size, v, v, factors, Imm(0x11))
	g.accumulate(PXOR, size, x15, next)
	g.accumulate(PXOR, size, v, x15)
}

// absorb adds the 8 bytes in Result to a CRC, by Barrett's reduction unless the processor has an instruction for it.
func (g *generator) absorb(polynomial uint32) {
	if polynomial == crc32.Castagnoli {
		g.Scalar(CRC32, W64, checkValue, Result)
		return
	}
	quotient, _ := divide(96, polynomial)
	factors := repeated(quotient<<1|1, uint64(polynomial)<<1)
	g.Op(Xor, W64, Result, checkValue)
	g.move(8, x15, Result)
	g.Vector(PCLMULQDQ, lane, x15, x15, factors, Imm(0x00))
	g.Vector(PCLMULQDQ, lane, x15, x15, factors, Imm(0x10))
	g.Vector(PEXTRD, lane, checkValue, x15, Imm(2))
}

// absorbByte adds a byte to a CRC.
func (g *generator) absorbByte(polynomial uint32, from Operand) {
	if polynomial == crc32.Castagnoli {
		g.Scalar(CRC32Byte, W32, checkValue, from)
		return
	}
	g.move(1, Result, checkValue)
	g.Op(Xor, W8, Result, from)
	g.Shift(RightUnsigned, W32, checkValue, Imm(8))
	g.Op(Xor, W32, checkValue, tabulate(256, func(i int) uint32 { return crc32.IEEETable[i] }).Index(Result, 2))
}

// crc updates a CRC. Folding leaves 16 bytes that have the CRC of all before them.
func (g *generator) crc(polynomial uint32, foldFrom int) {
	const streams = 4
	size, narrow, lanes, tail := widestCrypto(), g.NewLabel(), g.NewLabel(), g.NewLabel()
	start := func(size, n int) {
		g.move(4, x15, checkValue)
		g.Vector(PXOR, size, x0, x15, Mem(checked, 0))
		for i := 1; i < n; i++ {
			g.move(size, x0+Operand(i), Mem(checked, i*size))
		}
		g.advance(n*size, checked)
		g.advance(-n*size, checkCount)
	}
	run := func(size, n int) {
		g.consume(checkCount, n*size, func() {
			for i := range n {
				g.fold(polynomial, size, n*size, x0+Operand(i), Mem(checked, i*size))
			}
		}, checked)
	}
	g.branchIf(checkCount, Below, Imm(foldFrom), tail)
	g.branchIf(checkCount, Below, Imm(streams*size), narrow)
	start(size, streams)
	run(size, streams)
	g.fold(polynomial, size, 2*size, x0, x2)
	g.fold(polynomial, size, 2*size, x1, x3)
	g.fold(polynomial, size, size, x0, x1)
	run(size, 1)
	for half := size / 2; half >= lane; half /= 2 {
		g.UpperHalf(2*half, x1, x0)
		g.fold(polynomial, half, half, x0, x1)
	}
	g.finish(size)
	g.Jump(lanes)
	g.Bind(narrow)
	start(lane, 1)
	g.Bind(lanes)
	run(lane, 1)
	g.Move(W32, checkValue, Imm(0))
	for half := range 2 {
		g.Vector(PEXTRQ, lane, Result, x0, Imm(half))
		g.absorb(polynomial)
	}
	g.Bind(tail)
	g.consume(checkCount, 8, func() {
		g.move(8, Result, Mem(checked, 0))
		g.absorb(polynomial)
	}, checked)
	g.consume(checkCount, 1, func() { g.absorbByte(polynomial, Mem(checked, 0)) }, checked)
}

// inverted makes the update of a CRC32, which keeps the complement of its state.
func inverted(update emitter) emitter {
	return func(g *generator) {
		g.Op(Xor, W32, checkValue, Imm(-1))
		update(g)
		g.Op(Xor, W32, checkValue, Imm(-1))
		g.result(checkValue)
	}
}

func crcBytes(g *generator) { g.crc(crc32.IEEE, 2*lane) }

func crcByte(g *generator) { g.absorbByte(crc32.IEEE, Arg1) }

func castagnoli(g *generator) {
	g.crc(crc32.Castagnoli, 256)
	g.result(checkValue)
}

// adler updates an Adler-32 (RFC 1950), in chunks that are too short for its sums to overflow.
func adler(g *generator) {
	const size, modulus, longest = 32, 65521, 5536
	const low, high, chunk = checkValue, Arg3, Arg4
	const lows, highs, earlier, zero = x0, x1, x2, x3
	g.Scalar(RORX, W32, high, low, Imm(16))
	g.move(2, high, high)
	g.move(2, low, low)
	again := g.BoundLabel()
	g.Move(W32, chunk, Imm(longest))
	g.minimum(chunk, checkCount)
	g.Op(Sub, W32, checkCount, chunk)
	g.move(4, lows, low)
	g.move(4, highs, high)
	g.accumulate(PXOR, lane, earlier, earlier)
	g.accumulate(PXOR, lane, zero, zero)
	g.consume(chunk, size, func() {
		g.move(size, x4, Mem(checked, 0))
		g.accumulate(PADDD, size, earlier, lows)
		g.Vector(PSADBW, size, x5, x4, zero)
		g.accumulate(PADDD, size, lows, x5)
		g.accumulate(PMADDUBSW, size, x4, tabulate(size, func(i int) byte { return byte(size - i) }))
		g.accumulate(PMADDWD, size, x4, repeated[uint16](1))
		g.accumulate(PADDD, size, highs, x4)
	}, checked)
	g.Vector(PSLLD, size, earlier, earlier, Imm(bits.TrailingZeros(size)))
	g.accumulate(PADDD, size, highs, earlier)
	for i, sum := range [...]Operand{low, high} {
		g.reduce(PADDD, size, 4, lows+Operand(i), x4)
		g.move(4, sum, lows+Operand(i))
	}
	g.consume(chunk, 1, func() {
		g.move(1, Result, Mem(checked, 0))
		g.Op(Add, W32, low, Result)
		g.Op(Add, W32, high, low)
	}, checked)
	for _, sum := range [...]Operand{low, high} {
		const shift = 47 // with this, the product gives the quotient of any 32 bits
		g.Move64(Result, 1<<shift/modulus+1)
		g.Op(Mul, W64, Result, sum)
		g.Shift(RightUnsigned, W64, Result, Imm(shift))
		g.Op(Mul, W32, Result, Imm(modulus))
		g.Op(Sub, W32, sum, Result)
	}
	g.branchIf(checkCount, NotEqual, Imm(0), again)
	g.finish(size)
	g.Shift(Left, W32, high, Imm(16))
	g.Op(Or, W32, low, high)
	g.result(low)
}
