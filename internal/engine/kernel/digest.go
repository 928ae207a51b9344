package kernel

import (
	"math"

	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// The arguments of implCompressMultiBlock0. In a digest's code, the first two become the addresses of the state and of
// the array's elements.
const digestState, message, messageOffset, lastBlock = Arg0, Arg1, Arg2, Arg3

func inBlock(offset int) Operand { return indexed(message, messageOffset, 0).Plus(offset) }

// digest makes the kernel that compresses one block. Its second entry, for manyBlocks, goes on up to lastBlock.
// compress passes the code for a block to loop.
func digest(link, blockSize int, state string, compress func(g *generator, loop func(block func()))) emitter {
	return func(g *generator) {
		g.requireRange(message, messageOffset, Imm(blockSize), 0)
		g.Move(W32, lastBlock, messageOffset)
		many := g.Here()
		g.installed = func(start raw.Address) { g.publish(link, uint32(start)+uint32(many)) }
		g.Move(W32, digestState, g.field("state", state))
		g.point(digestState, digestState, None, 0)
		g.point(message, message, None, 0)
		compress(g, func(block func()) {
			again := g.BoundLabel()
			block()
			g.advance(blockSize, messageOffset)
			g.branchIf(messageOffset, BelowOrEqual, lastBlock, again)
		})
		g.result(messageOffset)
	}
}

// manyBlocks goes to the code of the receiver's digest. Until that has compressed a block, the bytecode runs.
func manyBlocks(g *generator) {
	const size, class = R13, R14
	g.Move(W32, size, g.field("blockSize", "I"))
	g.requireRange(message, lastBlock, size, 0)
	g.require(messageOffset, BelowOrEqual, lastBlock)
	g.LoadClass(class, Arg0)
	g.Move(W32, class, Mem(class, ClassDisplay).Plus(4*(int(g.method.Class.Depth)+1)))
	for link := linkMD5; link < linkCount; link++ {
		known, entry := linked(link)
		g.branchIf(class, Equal, known, g.Cold(func() {
			g.Move(W32, Result, entry)
			g.JumpVia(Result)
		}))
	}
	g.Jump(g.fallback())
}

// md5 follows RFC 1321. Each step does first what doesn't wait for the step before.
func md5(g *generator, loop func(func())) {
	words := [...]Operand{R9, R10, R11, R12}
	for i, r := range words {
		g.Move(W32, r, Mem(digestState, 4*i))
	}
	loop(func() {
		a, b, c, d := words[0], words[1], words[2], words[3]
		for i := range 64 {
			round := i / 16
			g.Op(Add, W32, a, Imm(uint32(math.Abs(math.Sin(float64(i+1)))*(1<<32))))
			g.Op(Add, W32, a, inBlock(4*([...]int{i, 5*i + 1, 3*i + 5, 7 * i}[round]%16)))
			g.Move(W32, Result, d)
			switch round {
			case 0:
				g.combine(W32, Xor, Result, c)
				g.combine(W32, And, Result, b)
				g.combine(W32, Xor, Result, d)
			case 1:
				g.Scalar(ANDN, W32, Scratch, d, c)
				g.combine(W32, Add, a, Scratch)
				g.combine(W32, And, Result, b)
			case 2:
				g.combine(W32, Xor, Result, c, b)
			case 3:
				g.combine(W32, Xor, Result, Imm(-1))
				g.combine(W32, Or, Result, b)
				g.combine(W32, Xor, Result, c)
			}
			g.Op(Add, W32, a, Result)
			g.Scalar(RORX, W32, a, a, Imm(32-[...][4]int{{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}}[round][i%4]))
			g.Op(Add, W32, a, b)
			a, b, c, d = d, a, b, c
		}
		g.addToState(W32, words[:])
	})
}

// combine is accumulate for a general register.
func (g *generator) combine(w Width, op Operation, to Operand, others ...Operand) {
	for _, o := range others {
		g.Op(op, w, to, o)
	}
}

func (g *generator) addToState(w Width, words []Operand) {
	for i, r := range words {
		g.Op(Add, w, r, Mem(digestState, int(w)*i))
		g.Move(w, Mem(digestState, int(w)*i), r)
	}
}

// schedule returns the register of the ith four words of a message schedule, of which the last 16 are kept.
func schedule(i int) Operand { return x4 + Operand(i%4) }

func (g *generator) loadSwapped(size, unit int, to, from Operand) {
	g.move(size, to, from)
	g.accumulate(PSHUFB, size, to, reversal(unit))
}

// sha1 follows FIPS 180-4, section 6.1, with the processor's instructions for it. They want the first word highest.
func sha1(g *generator, loop func(func())) {
	const abcd, e, saved, reverse = x0, x1, x8, 0b00_01_10_11
	g.Vector(PSHUFD, lane, abcd, Mem(digestState, 0), Imm(reverse))
	g.move(4, e, Mem(digestState, lane))
	g.Vector(PSLLDQ, lane, e, e, Imm(12))
	loop(func() {
		input, before := x2, x3
		g.move(lane, saved, abcd)
		for i := range 20 {
			w := schedule(i)
			if i < 4 {
				g.loadSwapped(lane, lane, w, inBlock(i*lane))
			} else {
				g.Vector(SHA1MSG1, lane, w, schedule(i+1))
				g.accumulate(PXOR, lane, w, schedule(i+2))
				g.Vector(SHA1MSG2, lane, w, schedule(i+3))
			}
			if i == 0 {
				g.Vector(PADDD, lane, input, e, w)
			} else {
				g.Vector(SHA1NEXTE, lane, input, w)
			}
			g.move(lane, before, abcd)
			g.Vector(SHA1RNDS4, lane, abcd, input, Imm(i/5))
			input, before = before, input
		}
		g.Vector(SHA1NEXTE, lane, input, e)
		g.move(lane, e, input)
		g.accumulate(PADDD, lane, abcd, saved)
	})
	g.Vector(PSHUFD, lane, abcd, abcd, Imm(reverse))
	g.move(lane, Mem(digestState, 0), abcd)
	g.Vector(PEXTRD, lane, Mem(digestState, lane), e, Imm(3))
}

// roundConstants returns the first 64 bits of the fractions of the cube roots of the primes (FIPS 180-4, section 4.2).
// A step of Newton's method on the exact residue gives the bits that a float64 lacks.
func roundConstants() []uint64 {
	var fractions []uint64
	for p := 2; len(fractions) < 80; p++ {
		divisor := 2
		for p%divisor != 0 {
			divisor++
		}
		if divisor == p {
			root := math.Cbrt(float64(p))
			square := float64(root * root)
			residue := math.FMA(-square, root, float64(p)) - math.FMA(root, root, -square)*root
			fractions = append(fractions, uint64((root-math.Floor(root))*0x1p64)+uint64(int64(math.Floor(residue/(3*square)*0x1p64))))
		}
	}
	return fractions
}

// sha256 follows FIPS 180-4, section 6.2, with the processor's instructions for it. Their round input is in x0.
func sha256(g *generator, loop func(func())) {
	const abef, cdgh, firstPairs, secondPairs = x1, x2, 0b00_01_00_01, 0b10_11_10_11
	fractions := roundConstants()
	constants := tabulate(64, func(i int) uint32 { return uint32(fractions[i] >> 32) })
	g.move(lane, x0, Mem(digestState, lane))
	g.Vector(SHUFPS, lane, abef, x0, Mem(digestState, 0), Imm(firstPairs))
	g.Vector(SHUFPS, lane, cdgh, x0, Mem(digestState, 0), Imm(secondPairs))
	loop(func() {
		g.move(lane, x8, abef)
		g.move(lane, x9, cdgh)
		for i := range 16 {
			w := schedule(i)
			if i < 4 {
				g.loadSwapped(lane, 4, w, inBlock(i*lane))
			} else {
				g.Vector(SHA256MSG1, lane, w, schedule(i+1))
				g.Vector(PALIGNR, lane, x3, schedule(i+3), schedule(i+2), Imm(4))
				g.accumulate(PADDD, lane, w, x3)
				g.Vector(SHA256MSG2, lane, w, schedule(i+3))
			}
			g.Vector(PADDD, lane, x0, w, constants.Plus(i*lane))
			g.Vector(SHA256RNDS2, lane, cdgh, abef)
			g.UpperHalf(lane, x0, x0)
			g.Vector(SHA256RNDS2, lane, abef, cdgh)
		}
		g.accumulate(PADDD, lane, abef, x8)
		g.accumulate(PADDD, lane, cdgh, x9)
	})
	for i, pairs := range [...]int{secondPairs, firstPairs} {
		g.Vector(SHUFPS, lane, x0, abef, cdgh, Imm(pairs))
		g.move(lane, Mem(digestState, i*lane), x0)
	}
}

// A sha2 is SHA-256 or SHA-512, for ordinary instructions (FIPS 180-4, sections 4.1.2 and 4.1.3).
type sha2 struct {
	word                Width
	rounds              int
	big, small          [2][3]int // the rotations of the sigma functions; a small one's last is a shift
	left, right, rotate Instruction
}

var (
	plainSHA256 = sha2{W32, 64, [2][3]int{{2, 13, 22}, {6, 11, 25}}, [2][3]int{{7, 18, 3}, {17, 19, 10}}, PSLLD, PSRLD, PROLD}
	plainSHA512 = sha2{W64, 80, [2][3]int{{28, 34, 39}, {14, 18, 41}}, [2][3]int{{1, 8, 7}, {19, 61, 6}}, PSLLQ, PSRLQ, PROLQ}
)

// pair returns the register of the ith two words of the message schedule, of which the last 16 are kept. Each word has
// 64 bits, of which SHA-256 ignores the upper half.
func pair(i int) Operand { return x8 + Operand(i%8) }

// compress does the rounds in general registers, while vectors extend the message schedule.
func (s *sha2) compress(g *generator, loop func(func())) {
	const round, inputs = message, 16 * 8 // the bytes of the inputs of 16 rounds, which pass through the stack
	words := [...]Operand{RBX, R8, R9, R10, R11, R12, R13, R14}
	size, fractions := int(s.word), roundConstants()
	constants := tabulate(s.rounds, func(i int) uint64 { return fractions[i] >> (64 - 8*size) })
	loop(func() {
		for i := range 8 {
			g.loadSwapped(2*size, size, pair(i), inBlock(2*size*i))
			if s.word == W32 {
				g.Vector(PMOVZXDQ, lane, pair(i), pair(i))
			}
		}
		g.Push(message)
		g.Push(lastBlock)
		g.advance(-inputs, SP)
		for i, r := range words {
			g.Move(s.word, r, Mem(digestState, i*size))
		}
		g.Op(Xor, W32, round, round)
		again, v := g.BoundLabel(), words
		for i := range 16 {
			if i%2 == 0 {
				g.Vector(PADDQ, lane, x0, pair(i/2), constants.Base(round).Plus(8*i))
				g.move(lane, Mem(SP, 8*i), x0)
				s.extend(g, i/2)
			}
			g.Op(Add, s.word, v[7], Mem(SP, 8*i))
			s.round(g, v)
			v = [...]Operand{v[7], v[0], v[1], v[2], v[3], v[4], v[5], v[6]}
		}
		g.advance(inputs, round)
		g.branchIf(round, Below, Imm(8*s.rounds), again)
		g.addToState(s.word, words[:])
		g.advance(inputs, SP)
		g.Pop(lastBlock)
		g.Pop(message)
	})
}

// extend replaces two words of the schedule by those that are 16 further on.
func (s *sha2) extend(g *generator, i int) {
	const xor3 = 0x96
	g.Vector(PALIGNR, lane, x0, pair(i+5), pair(i+4), Imm(8))
	g.accumulate(PADDQ, lane, x0, pair(i))
	g.Vector(PALIGNR, lane, x1, pair(i+1), pair(i), Imm(8))
	for j, w := range [...]Operand{x1, pair(i + 7)} {
		g.Vector(s.right, lane, x2, w, Imm(s.small[j][2]))
		for k, rotation := range s.small[j][:2] {
			to, left := x3+Operand(k), Imm(8*int(s.word)-rotation)
			if CPU.AVX >= 3 {
				g.Vector(s.rotate, lane, to, w, left)
			} else {
				g.Vector(s.right, lane, to, w, Imm(rotation))
				g.Vector(s.left, lane, x5, w, left)
				g.accumulate(PXOR, lane, to, x5)
			}
		}
		if CPU.AVX >= 3 {
			g.Vector(PTERNLOGD, lane, x2, x3, x4, Imm(xor3))
		} else {
			g.accumulate(PXOR, lane, x2, x3, x4)
		}
		g.Vector(PADDQ, lane, [...]Operand{x0, pair(i)}[j], x0, x2)
	}
}

// round leaves the new a in h's register, and the new e in d's. Where two terms share no bits, it adds them apart.
func (s *sha2) round(g *generator, v [8]Operand) {
	a, b, c, d, e, f, gg, h := v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
	addSigma := func(x Operand, rotations [3]int) {
		g.Scalar(RORX, s.word, Result, x, Imm(rotations[0]))
		for _, rotation := range rotations[1:] {
			g.Scalar(RORX, s.word, Scratch, x, Imm(rotation))
			g.Op(Xor, s.word, Result, Scratch)
		}
		g.Op(Add, s.word, h, Result)
	}
	g.Scalar(ANDN, s.word, Result, e, gg)
	g.Move(s.word, Scratch, f)
	g.Op(And, s.word, Scratch, e)
	g.combine(s.word, Add, h, Result, Scratch)
	addSigma(e, s.big[1])
	g.Op(Add, s.word, d, h)
	g.Move(s.word, Result, b)
	g.Op(Xor, s.word, Result, c)
	g.Scalar(ANDN, s.word, Scratch, Result, b)
	g.Op(And, s.word, Result, a)
	g.combine(s.word, Add, h, Scratch, Result)
	addSigma(a, s.big[0])
}
