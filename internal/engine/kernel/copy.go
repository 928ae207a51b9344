package kernel

import (
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/config"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// The arguments of the methods that convert between encodings.
const source, sourceOffset, target, targetOffset, copyCount = Arg0, Arg1, Arg2, Arg3, Arg4

// unitShift says how many elements of an array make a character, as a shift.
func unitShift(shift int, isCharArray bool) int {
	if isCharArray {
		return 0
	}
	return shift
}

// inflate widens bytes into a char[], or into a byte[] that holds chars.
func inflate(toCharArray bool) emitter {
	return func(g *generator) {
		g.requireRange(source, sourceOffset, copyCount, 0)
		g.requireRange(target, targetOffset, copyCount, unitShift(utf16, toCharArray))
		g.point(source, source, sourceOffset, latin1)
		g.point(target, target, targetOffset, utf16)
		from, to, most := indexed(source, at, latin1), indexed(target, at, utf16), CPU.BulkBytes()/2
		g.bySize(copyCount, 4, most, func(step int) {
			if step == 0 {
				g.Op(Xor, W32, at, at)
				g.each(copyCount, func() {
					g.move(1, Result, from)
					g.move(2, to, Result)
				})
			} else {
				g.sweep(copyCount, step, step < most, func() {
					g.move(step, x0, from)
					g.Vector(PMOVZXBW, max(2*step, lane), x0, x0)
					g.move(2*step, to, x0)
				})
			}
			g.finish(2 * step)
			g.Return()
		})
	}
}

// narrow copies chars to bytes until one exceeds a limit, and returns how many it copied. In JDK 17, the methods that
// compress strings return 0 unless that is all of them.
func narrow(limit uint16, fromCharArray, compresses bool) emitter {
	return func(g *generator) {
		g.requireRange(source, sourceOffset, copyCount, unitShift(utf16, fromCharArray))
		g.requireRange(target, targetOffset, copyCount, 0)
		g.point(source, source, sourceOffset, utf16)
		g.point(target, target, targetOffset, latin1)
		from, to, most := indexed(source, at, utf16), indexed(target, at, latin1), min(CPU.BulkBytes(), 32)
		slowly, stop := g.NewLabel(), g.NewLabel()
		g.bySize(copyCount, 4, most, func(step int) {
			if step == 0 {
				g.Op(Xor, W32, at, at)
				g.Jump(slowly)
				return
			}
			size := max(step, lane)
			g.sweep(copyCount, step, step < most, func() {
				second, both := x0, x0
				g.move(min(2*step, size), x0, from)
				if step >= lane {
					second, both = x1, x2
					g.move(size, second, from.Plus(size))
					g.Vector(POR, size, both, x0, second)
				}
				g.Vector(PTEST, size, both, repeated(^limit))
				g.Branch(NotEqual, slowly)
				g.accumulate(PACKUSWB, size, x0, second)
				if size > lane {
					g.Vector(PERMQ, size, x0, x0, Imm(0b11_01_10_00))
				}
				g.move(step, to, x0)
			})
			g.finish(size)
			g.result(copyCount)
		})
		g.Bind(slowly)
		g.finish(most)
		g.each(copyCount, func() {
			g.move(2, Result, from)
			g.branchIf(Result, Above, Imm(limit), stop)
			g.move(1, to, Result)
		})
		g.result(copyCount)
		g.Bind(stop)
		if compresses && config.JDK.Feature < 21 {
			g.result(Imm(0))
		} else {
			g.result(at)
		}
	}
}

func getChars(g *generator) {
	const end, chars, offset, count = Arg2, Arg3, Arg4, Arg5
	g.difference(count, end, sourceOffset)
	g.requireRange(source, sourceOffset, count, utf16)
	g.requireRange(chars, offset, count, 0)
	g.point(Scratch, chars, offset, utf16)
	g.copyChars(Scratch, count)
}

func toBytes(g *generator) {
	const count, length = Arg2, Arg3
	g.requireRange(source, sourceOffset, count, 0)
	g.require(count, Below, Imm(object.MaxLength/2))
	g.Lea(length, indexed(count, count, 0))
	g.AllocateArray(Result, ClassPointer(lang.ArrayOf(classfile.Byte)), length, Imm(0), g.fallback())
	g.point(Scratch, Result, None, 0)
	g.copyChars(Scratch, count)
}

// copyChars copies chars from source and sourceOffset to an address, and returns.
func (g *generator) copyChars(to, count Operand) {
	g.point(source, source, sourceOffset, utf16)
	g.Move(W64, CopyFrom, source)
	g.Move(W64, CopyTo, to)
	g.Lea(CopyCount, indexed(count, count, 0))
	g.CopyBytes()
}

// fillBytes repeats a value over a count of bytes, which is a multiple of its width, and returns.
func (g *generator) fillBytes(start, count, value Operand, w Width) {
	if w < W64 {
		g.ZeroExtend(w, value, value)
		g.Move64(Scratch, ^uint64(0)/(1<<(8*w)-1))
		g.Op(Mul, W64, value, Scratch)
	}
	const unrolled = 4
	most := CPU.BulkBytes()
	g.bySize(count, int(w), unrolled*most, func(step int) {
		size, from := min(step, most), value
		if size >= lane {
			from = x0
			g.splat(size, W64, from, value)
		}
		if step == unrolled*most {
			g.alignFill(start, count, step)
		}
		if step > 0 {
			g.sweep(count, step, step < unrolled*most, func() {
				for offset := 0; offset < step; offset += size {
					g.move(size, indexed(start, at, 0).Plus(offset), from)
				}
			})
		}
		g.finish(size)
		g.Return()
	})
}

// alignFill stores x0 at the start of a range, and moves the start on to a multiple of its size if a step is still left.
func (g *generator) alignFill(start, count Operand, step int) {
	size, tooShort := CPU.BulkBytes(), g.NewLabel()
	g.Compare(W64, count, Imm(step+size))
	g.Branch(Below, tooShort)
	g.move(size, Mem(start, 0), x0)
	g.Op(Add, W64, count, start)
	g.advance(size, start)
	g.Op(And, W64, start, Imm(-size))
	g.Op(Sub, W64, count, start)
	g.Bind(tooShort)
}

// fill is Arrays.fill, for a whole array or a range.
func fill(shift int, ranged bool) emitter {
	return func(g *generator) {
		const array, count = Arg0, R14
		from, value := None, Arguments[1+shift/3] // a long or a double is in the second of its slots
		if ranged {
			from, value = Arg1, Arguments[3+shift/3]
			g.difference(count, Arg2, from)
			g.requireRange(array, from, count, 0)
		} else {
			g.charCount(count, array, 0)
		}
		g.point(array, array, from, shift)
		g.Shift(Left, W64, count, Imm(shift))
		g.fillBytes(array, count, value, 1<<shift)
	}
}

func setMemory(g *generator) {
	const base, offset, count, value = Arg1, Arg3, Arg5, Arg6
	fill := g.NewLabel() // the runtime zeroes large ranges outside the heap
	g.Compare(W64, count, Imm(raw.LargeBlock))
	g.Branch(Below, fill)
	g.Compare(W32, base, Imm(0))
	g.Branch(NotEqual, fill)
	g.Compare(W32, value, Imm(0))
	g.Branch(Equal, g.fallback())
	g.Bind(fill)
	g.Lea(base, Field(base, 0).Base(offset))
	g.fillBytes(base, count, value, W8)
}

func copyMemory(g *generator) {
	const from, fromOffset, to, toOffset = Arg1, Arg3, Arg4, Arg6
	g.Lea(CopyFrom, Field(from, 0).Base(fromOffset))
	g.Lea(CopyTo, Field(to, 0).Base(toOffset))
	g.Move(W64, CopyCount, Mem(SP, 8)) // the last slot, above the return address
	g.CopyBytes()
}
