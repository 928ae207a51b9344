package kernel

import (
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
)

// The arguments of vectorizedHashCode.
const hashArray, hashFrom, hashCount, hashSoFar, hashType = Arg0, Arg1, Arg2, Arg3, Arg4

// hashes lists the kinds of element by their codes in newarray (JVMS 6.5). Boolean stands for an unsigned byte.
var hashes = [...]struct {
	code int
	kind classfile.Kind
	load Instruction
}{{4, classfile.Boolean, PMOVZXBD}, {5, classfile.Char, PMOVZXWD}, {8, classfile.Byte, PMOVSXBD}, {9, classfile.Short, PMOVSXWD}, {10, classfile.Int, MOVUPS}}

func power31(n int) uint32 {
	p := uint32(1)
	for range n {
		p *= 31
	}
	return p
}

// vectorizedHashCode trusts the array's type and bounds, which its callers in the library have checked.
func vectorizedHashCode(g *generator) {
	for _, h := range hashes {
		other := g.NewLabel()
		g.branchIf(hashType, NotEqual, Imm(h.code), other)
		g.point(hashArray, hashArray, hashFrom, h.kind.Size()/2)
		g.hash(h.kind)
		g.Bind(other)
	}
	g.Jump(g.fallback())
}

// hashCode hashes a whole array from a first value. A string's chars are in a byte[], which has a shift.
func hashCode(kind classfile.Kind, shift, first int) emitter {
	return func(g *generator) {
		g.charCount(hashCount, hashArray, shift)
		g.point(hashArray, hashArray, None, 0)
		g.Move(W32, hashSoFar, Imm(first))
		g.hash(kind)
	}
}

// hash returns the polynomial in 31 of the elements that hashArray points to. Each int of a vector takes every eighth
// element, and is weighted at the end.
func (g *generator) hash(kind classfile.Kind) {
	const size, n, sum = 32, 8, x0
	var load Instruction
	for _, h := range hashes {
		if h.kind == kind {
			load = h.load
		}
	}
	width, vectors := kind.Size(), g.NewLabel()
	least := 3
	if n*width > lane { // The last vector would start before the header.
		least = n
	}
	g.branchIf(hashCount, AboveOrEqual, Imm(least), vectors)
	g.Op(Xor, W32, at, at)
	g.each(hashCount, func() {
		g.Op(Mul, W32, hashSoFar, Imm(31))
		g.Load(kind, Result, indexed(hashArray, at, width/2))
		g.Op(Add, W32, hashSoFar, Result)
	})
	g.result(hashSoFar)

	g.Bind(vectors)
	g.move(4, sum, hashSoFar)
	g.Vector(PERM2I128, size, sum, sum, sum, Imm(0x08))
	g.Vector(PSLLDQ, size, sum, sum, Imm(12))
	for _, group := range [...]int{4, 1} {
		g.consume(hashCount, group*n, func() {
			g.Vector(load, size, x1, Mem(hashArray, (group-1)*n*width))
			for i := 1; i < group; i++ {
				g.Vector(load, size, x2, Mem(hashArray, (group-1-i)*n*width))
				g.accumulate(PMULLD, size, x2, repeated(power31(i*n)))
				g.accumulate(PADDD, size, x1, x2)
			}
			g.accumulate(PMULLD, size, sum, repeated(power31(group*n)))
			g.accumulate(PADDD, size, sum, x1)
			g.advance(group*n*width, hashArray)
		})
	}
	// The last step takes the remainder, in a vector that ends where the elements do.
	g.Vector(load, size, x1, indexed(hashArray, hashCount, width/2).Plus(-n*width))
	g.accumulate(PAND, size, x1, tabulate(2*n, func(i int) uint32 { return -uint32(i / n) }).Index(hashCount, 2))
	g.Vector(PBROADCASTD, size, x2, tabulate(n, power31).Index(hashCount, 2))
	g.accumulate(PMULLD, size, sum, x2)
	g.accumulate(PADDD, size, sum, x1)
	g.accumulate(PMULLD, size, sum, tabulate(n, func(i int) uint32 { return power31(n - 1 - i) }))
	g.reduce(PADDD, size, 4, sum, x1)
	g.move(4, Result, sum)
	g.finish(size)
	g.Return()
}
