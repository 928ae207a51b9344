package kernel

import (
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
)

// The arguments of a mode of a cipher, after its receiver. The arrays become the addresses of the next bytes.
const input, inputOffset, inputCount, output, outputOffset = Arg1, Arg2, Arg3, Arg4, Arg5

// The registers of AES. The library keeps each word of a round key with its bytes reversed.
const (
	firstKey, lastKey, keyWords = R13, R14, RBX
	roundKey, keyOrder          = x14, x15
)

// findKeys starts from the array of round keys in lastKey. For decryption, the one to use last comes first.
func (g *generator) findKeys(decrypts bool) {
	g.Move(W32, keyWords, lengthOf(lastKey))
	g.point(lastKey, lastKey, None, 0)
	if decrypts {
		g.Lea(firstKey, Mem(lastKey, lane))
	} else {
		g.Move(W64, firstKey, lastKey)
		g.Lea(lastKey, indexed(firstKey, keyWords, 2).Plus(-lane))
	}
	g.move(lane, keyOrder, reversal(4))
}

// rounds runs AES on some registers of a size, from x0 (FIPS 197).
func (g *generator) rounds(decrypts bool, size, n int) {
	middle, final, last := AESENC, AESENCLAST, g.NewLabel()
	if decrypts {
		middle, final = AESDEC, AESDECLAST
	}
	round := func(in Instruction, key Operand) {
		g.loadLanes(size, roundKey, key)
		g.accumulate(PSHUFB, size, roundKey, keyOrder)
		for i := range n {
			g.accumulate(in, size, x0+Operand(i), roundKey)
		}
	}
	round(PXOR, Mem(firstKey, 0))
	for i := 1; i < 14; i++ {
		if i == 10 || i == 12 {
			g.branchIf(keyWords, Equal, Imm(4*(i+1)), last)
		}
		round(middle, Mem(firstKey, i*lane))
	}
	g.Bind(last)
	round(final, Mem(lastKey, 0))
}

func aesBlock(decrypts bool) emitter {
	return func(g *generator) {
		const to, toOffset = Arg3, Arg4
		keys := g.field("K", "[I")
		if !g.unusable {
			g.publish(linkAES, uint32(keys.Value()))
		}
		g.requireRange(input, inputOffset, Imm(lane), 0)
		g.requireRange(to, toOffset, Imm(lane), 0)
		g.Move(W32, lastKey, keys)
		g.require(lastKey, NotEqual, Imm(0))
		g.findKeys(decrypts)
		g.move(lane, x0, elementsOf(input).Base(inputOffset))
		g.rounds(decrypts, lane, 1)
		g.move(lane, elementsOf(to).Base(toOffset), x0)
		g.Return()
	}
}

// startMode requires that the mode's cipher is AES, which is known once that has done a block. more may require more.
// The count is then in Result too, and inputOffset and outputOffset are free.
func (g *generator) startMode(decrypts bool, more func()) {
	class, keys := linked(linkAES)
	g.requireRange(input, inputOffset, inputCount, 0)
	g.requireRange(output, outputOffset, inputCount, 0)
	g.Move(W32, lastKey, g.field("embeddedCipher", "Lcom/sun/crypto/provider/SymmetricCipher;"))
	g.LoadClass(Scratch, lastKey)
	g.require(Scratch, Equal, class)
	g.Move(W32, Scratch, keys)
	g.Move(W32, lastKey, Field(lastKey, 0).Base(Scratch))
	g.require(lastKey, NotEqual, Imm(0))
	if more != nil {
		more()
	}
	g.findKeys(decrypts)
	g.point(input, input, inputOffset, 0)
	g.point(output, output, outputOffset, 0)
	g.Move(W32, Result, inputCount)
}

// blockField makes a register the address of the block in a field of the receiver.
func (g *generator) blockField(to Operand, name string) {
	g.Move(W32, to, g.field(name, "[B"))
	g.requireRange(to, None, Imm(lane), 0)
	g.point(to, to, None, 0)
}

// inParallel runs AES on all whole blocks, as many together as keep the processor busy. widen prepares for vectors of
// more than a lane. before makes the registers' values, and after changes them before any is stored.
func (g *generator) inParallel(decrypts bool, widen func(size int), before, after func(size, i, n int)) {
	group := func(size, n int) {
		g.consume(inputCount, size*n, func() {
			for i := range n {
				before(size, i, n)
			}
			g.rounds(decrypts, size, n)
			for i := range n {
				after(size, i, n)
			}
			for i := range n {
				g.move(size, Mem(output, i*size), x0+Operand(i))
			}
		}, input, output)
	}
	size, few := widestCrypto(), g.NewLabel()
	g.branchIf(inputCount, Below, Imm(size), few)
	g.move(size, keyOrder, reversal(4))
	widen(size)
	group(size, 8)
	if size > lane {
		group(size, 1)
	}
	g.finish(size)
	g.Bind(few)
	group(lane, 1)
}

func (g *generator) loadInput(size, i, _ int) { g.move(size, x0+Operand(i), Mem(input, i*size)) }

func ecb(decrypts bool) emitter {
	return func(g *generator) {
		g.startMode(decrypts, nil)
		g.inParallel(decrypts, func(int) {}, g.loadInput, func(_, _, _ int) {})
		g.Return()
	}
}

const chain = Arg6 // the address of CBC's last block of ciphertext

func (g *generator) startChain(decrypts bool, last Operand) {
	g.startMode(decrypts, func() {
		g.Test(W32, inputCount, Imm(lane-1))
		g.Branch(NotEqual, g.fallback())
		g.blockField(chain, "r")
	})
	g.move(lane, last, Mem(chain, 0))
}

func cbcEncrypt(g *generator) {
	g.startChain(false, x0)
	g.consume(inputCount, lane, func() {
		g.accumulate(PXOR, lane, x0, Mem(input, 0))
		g.rounds(false, lane, 1)
		g.move(lane, Mem(output, 0), x0)
	}, input, output)
	g.move(lane, Mem(chain, 0), x0)
	g.Return()
}

func cbcDecrypt(g *generator) {
	const last = x13
	g.startChain(true, last)
	g.inParallel(true, func(int) {}, g.loadInput, func(size, i, n int) {
		previous := Mem(input, i*size-lane)
		if i == 0 { // What precedes the input may have been overwritten.
			previous = last
			for half := lane; half < size; half *= 2 {
				g.join(2*half, last, last, Mem(input, half-lane))
			}
		}
		g.accumulate(PXOR, size, x0+Operand(i), previous)
		if i == n-1 {
			g.move(lane, last, Mem(input, n*size-lane))
		}
	})
	g.move(lane, Mem(chain, 0), last)
	g.Return()
}

// ctr leaves a call to the bytecode if the low half of the counter may carry into the high one.
func ctr(g *generator) {
	const counter, stream, used, next = Arg6, Arg7, inputOffset, x13
	usedField := g.field("used", "I")
	g.startMode(false, func() {
		g.blockField(counter, "counter")
		g.blockField(stream, "encryptedCounter")
		g.Scalar(MOVBE, W64, Scratch, Mem(counter, 8))
		g.Op(Add, W64, Scratch, inputCount)
		g.Branch(Below, g.fallback())
	})
	g.Move(W32, used, usedField)
	g.loadSwapped(lane, lane, next, Mem(counter, 0))
	count := func(size, i, _ int) {
		g.Vector(PSHUFB, size, x0+Operand(i), next, reversal(lane))
		g.accumulate(PADDQ, size, next, repeated(uint64(size/lane), 0))
	}

	bytes, blocks, done := g.BoundLabel(), g.NewLabel(), g.NewLabel()
	g.branchIf(inputCount, Equal, Imm(0), done)
	g.branchIf(used, AboveOrEqual, Imm(lane), blocks)
	g.move(1, Scratch, Mem(input, 0))
	g.Op(Xor, W8, Scratch, indexed(stream, used, 0))
	g.move(1, Mem(output, 0), Scratch)
	g.advance(1, input, output, used)
	g.advance(-1, inputCount)
	g.Jump(bytes)

	g.Bind(blocks)
	g.inParallel(false, func(size int) {
		g.spread(size, next, next)
		g.accumulate(PADDQ, size, next, tabulate(8, func(i int) uint64 { return uint64(i / 2 * (1 - i%2)) }))
	}, count, func(size, i, _ int) { g.accumulate(PXOR, size, x0+Operand(i), Mem(input, i*size)) })
	g.branchIf(inputCount, Equal, Imm(0), done)
	count(lane, 0, 1)
	g.rounds(false, lane, 1)
	g.move(lane, Mem(stream, 0), x0)
	g.Move(W32, used, Imm(0))
	g.Jump(bytes)

	g.Bind(done)
	g.Move(W32, usedField, used)
	g.accumulate(PSHUFB, lane, next, reversal(lane))
	g.move(lane, Mem(counter, 0), next)
	g.Return()
}

// spread fills each lane of a vector with the first lane of another.
func (g *generator) spread(size int, to, from Operand) {
	g.move(lane, to, from)
	for half := lane; half < size; half *= 2 {
		g.join(2*half, to, to, to)
	}
}
