package kernel

import (
	"strings"

	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
)

// The arguments of encodeBlock and decodeBlock. The arrays become the addresses of the next bytes.
const coded, codedStart, codedEnd, codedTo, codedToOffset, isURL = Arg1, Arg2, Arg3, Arg4, Arg5, Arg6

// The number of groups, each of 3 bytes or 4 characters, and the size of the vectors that hold 8 of them.
const groups, base64Size = R13, 32

// forAlphabets emits code for each of the alphabets of RFC 4648, and runs the one that isURL picks.
func (g *generator) forAlphabets(emit func(alphabet string)) {
	const common = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	g.point(coded, coded, codedStart, 0)
	g.point(codedTo, codedTo, codedToOffset, 0)
	g.branchIf(isURL, NotEqual, Imm(0), g.Cold(func() { emit(common + "-_") }))
	emit(common + "+/")
}

// third divides an unsigned int by 3. It changes Scratch.
func (g *generator) third(r Operand) {
	g.Move64(Scratch, 1<<33/3+1)
	g.Op(Mul, W64, r, Scratch)
	g.Shift(RightUnsigned, W64, r, Imm(33))
}

// lookUp replaces the indexes in a vector by the bytes of a table of 16.
func (g *generator) lookUp(to, indexes Operand, table [lane]byte) {
	g.move(base64Size, x15, repeated(table[:]...))
	g.Vector(PSHUFB, base64Size, to, x15, indexes)
}

func base64Encode(g *generator) {
	const size = base64Size
	g.difference(Result, codedEnd, codedStart)
	g.requireRange(coded, codedStart, Result, 0)
	g.Move(W32, groups, Result)
	g.third(groups)
	g.Lea(Scratch, indexed(groups, groups, 1))
	g.require(Scratch, Equal, Result)
	g.Op(Add, W64, Result, groups)
	g.requireRange(codedTo, codedToOffset, Result, 0)
	g.forAlphabets(func(alphabet string) {
		// A digit's character is the digit plus the distance of its range: 13 for A to Z, 0 for a to z, or digit-51.
		var distances [lane]byte
		for digit := range byte(len(alphabet)) {
			if digit < 26 {
				distances[13] = alphabet[digit] - digit
			} else {
				distances[max(digit, 51)-51] = alphabet[digit] - digit
			}
		}
		if CPU.VBMI {
			g.encodeWide(alphabet)
		}
		g.consume(groups, size/4, func() {
			g.move(lane, x0, Mem(coded, -4)) // Each lane ends with its 12 bytes.
			g.join(size, x0, x0, Mem(coded, 8))
			g.accumulate(PSHUFB, size, x0, tabulate(size, func(i int) byte { return 4 + spreadGroup(i%lane) }))
			g.Vector(PAND, size, x1, x0, repeated[uint32](0x0fc0fc00)) // The multiplications shift each digit into its byte.
			g.accumulate(PMULHUW, size, x1, repeated[uint32](0x04000040))
			g.accumulate(PAND, size, x0, repeated[uint32](0x003f03f0))
			g.accumulate(PMULLW, size, x0, repeated[uint32](0x01000010))
			g.accumulate(POR, size, x0, x1)
			g.Vector(PCMPGTB, size, x2, x0, repeated[byte](25))
			g.accumulate(PANDN, size, x2, repeated[byte](13))
			g.Vector(PSUBUSB, size, x1, x0, repeated[byte](51))
			g.accumulate(POR, size, x1, x2)
			g.lookUp(x1, x1, distances)
			g.accumulate(PADDB, size, x0, x1)
			g.move(size, Mem(codedTo, 0), x0)
			g.advance(size/4*3, coded)
			g.advance(size, codedTo)
		})
		g.finish(size)
		g.consume(groups, 1, func() {
			g.Scalar(MOVBE, W32, Result, Mem(coded, -1))
			for i := range 4 {
				g.Scalar(RORX, W32, Scratch, Result, Imm(18-6*i))
				g.Op(And, W32, Scratch, Imm(63))
				g.move(1, Scratch, constant([]byte(alphabet)).Base(Scratch))
				g.move(1, Mem(codedTo, i), Scratch)
			}
			g.advance(3, coded)
			g.advance(4, codedTo)
		})
		g.Return()
	})
}

// base64Decode stops before the first group that has a character outside the alphabet, or that has no room.
func base64Decode(g *generator) {
	const size, start = base64Size, R14
	g.difference(groups, codedEnd, codedStart)
	g.requireRange(coded, codedStart, groups, 0)
	g.requireRange(codedTo, codedToOffset, Imm(0), 0)
	g.Shift(RightUnsigned, W32, groups, Imm(2))
	g.difference(Result, lengthOf(codedTo), codedToOffset)
	g.third(Result)
	g.minimum(groups, Result)
	g.forAlphabets(func(alphabet string) {
		// A character is outside if the bit of its high half is set in the entry of its low half. Its high half also
		// picks its distance from its digit, though the last character needs an entry of its own.
		var outside, bits, distances [lane]byte
		for half := range lane {
			outside[half], bits[half] = 0xff, max(byte(1)<<half, 1)
		}
		for digit, c := range []byte(alphabet) {
			outside[c&15] &^= 1 << (c >> 4)
			distances[int(c>>4)+digit/63*8] = byte(digit) - c
		}
		slowly, done := g.NewLabel(), g.NewLabel()
		digits := tabulate(256, func(c int) byte { return byte(strings.IndexByte(alphabet, byte(c))) })
		g.Move(W64, start, codedTo)
		if CPU.VBMI {
			g.decodeWide(digits)
		}
		g.consume(groups, size/4, func() {
			g.move(size, x0, Mem(coded, 0))
			g.Vector(PSRLW, size, x1, x0, Imm(4))
			g.accumulate(PAND, size, x1, repeated[byte](15))
			g.Vector(PAND, size, x2, x0, repeated[byte](15))
			g.lookUp(x2, x2, outside)
			g.lookUp(x3, x1, bits)
			g.Vector(PTEST, size, x2, x3)
			g.Branch(NotEqual, slowly)
			g.Vector(PCMPEQB, size, x2, x0, repeated(alphabet[63]))
			g.accumulate(PAND, size, x2, repeated[byte](8))
			g.accumulate(POR, size, x1, x2)
			g.lookUp(x1, x1, distances)
			g.accumulate(PADDB, size, x0, x1)
			g.joinDigits(size, x0)
			g.accumulate(PSHUFB, size, x0, tabulate(size, func(i int) byte { return gatherGroup(i % lane) }))
			g.move(size, x1, repeated[uint32](0, 1, 2, 4, 5, 6, 7, 7))
			g.Vector(PERMD, size, x0, x1, x0)
			g.move(lane, Mem(codedTo, 0), x0)
			g.UpperHalf(size, x0, x0)
			g.move(8, Mem(codedTo, lane), x0)
			g.advance(size, coded)
			g.advance(size/4*3, codedTo)
		})
		g.Bind(slowly)
		g.finish(size)
		g.consume(groups, 1, func() {
			g.Op(Xor, W32, Result, Result)
			for i := range 4 {
				g.move(1, Scratch, Mem(coded, i))
				g.SignExtend(W8, Scratch, digits.Base(Scratch))
				g.Shift(Left, W32, Result, Imm(6))
				g.Op(Or, W32, Result, Scratch)
			}
			g.Branch(Negative, done)
			for i := range 3 {
				g.move(1, Mem(codedTo, 2-i), Result)
				g.Shift(RightUnsigned, W32, Result, Imm(8))
			}
			g.advance(4, coded)
			g.advance(3, codedTo)
		})
		g.Bind(done)
		g.difference(Result, codedTo, start)
		g.Return()
	})
}

// spreadGroup is the shuffle that makes each 3 bytes two shorts, of which each holds two digits.
func spreadGroup(i int) byte { return byte(i/4*3 + [...]int{1, 0, 2, 1}[i%4]) }

// gatherGroup is the shuffle that takes 3 bytes from each int, the highest first.
func gatherGroup(i int) byte { return byte(i/3*4 + 2 - i%3) }

// joinDigits makes each 4 digits an int.
func (g *generator) joinDigits(size int, v Operand) {
	g.accumulate(PMADDUBSW, size, v, repeated[byte](1<<6, 1))
	g.accumulate(PMADDWD, size, v, repeated[uint16](1<<12, 1))
}

// encodeWide and decodeWide use the shuffles of VBMI, which can index a whole alphabet.
func (g *generator) encodeWide(alphabet string) {
	g.move(wide, x1, tabulate(wide, func(i int) byte { return wide/4 + spreadGroup(i) }))
	g.move(wide, x2, repeated[byte](10, 4, 22, 16, 42, 36, 54, 48)) // where each digit starts in its 64 bits
	g.move(wide, x3, constant([]byte(alphabet)))
	g.consume(groups, wide/4, func() {
		g.Vector(PERMB, wide, x0, x1, Mem(coded, -wide/4))
		g.Vector(PMULTISHIFTQB, wide, x0, x2, x0)
		g.accumulate(PERMB, wide, x0, x3)
		g.move(wide, Mem(codedTo, 0), x0)
		g.advance(wide/4*3, coded)
		g.advance(wide, codedTo)
	})
}

func (g *generator) decodeWide(digits Operand) {
	stop := g.NewLabel()
	g.move(wide, x2, digits)
	g.move(wide, x3, digits.Plus(wide))
	g.move(wide, x4, tabulate(wide, gatherGroup))
	g.Move64(Result, 1<<(wide/4*3)-1)
	g.Vector(KMOVQ, lane, K(2), Result)
	g.consume(groups, wide/4, func() {
		g.move(wide, x1, Mem(coded, 0))
		g.move(wide, x0, x1)
		g.Vector(PERMI2B, wide, x0, x2, x3)
		g.accumulate(POR, wide, x1, x0)
		g.Vector(PMOVB2M, wide, K(1), x1)
		g.Vector(KORTESTQ, lane, K(1), K(1))
		g.Branch(NotEqual, stop)
		g.joinDigits(wide, x0)
		g.Vector(PERMB, wide, x0, x4, x0)
		g.Vector(MOVDQU8Out, wide, Mem(codedTo, 0), x0, Merging(K(2)))
		g.advance(wide, coded)
		g.advance(wide/4*3, codedTo)
	})
	g.Bind(stop)
}
