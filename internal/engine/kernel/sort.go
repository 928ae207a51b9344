package kernel

import (
	"math"
	"math/bits"

	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
)

// An order is how vectors of a type are sorted. The library has set NaN and -0.0 aside before it sorts.
type order struct {
	shift                                    int
	greatest                                 uint64
	min, max, compare, compress, load, store Instruction
}

var (
	ints    = order{2, math.MaxInt32, PMINSD, PMAXSD, PCMPD, PCOMPRESSD, MOVUPS, MOVUPSOut}
	floats  = order{2, 0xff << 23, MINPS, MAXPS, CMPPS, PCOMPRESSD, MOVUPS, MOVUPSOut}
	longs   = order{3, math.MaxInt64, PMINSQ, PMAXSQ, PCMPQ, PCOMPRESSQ, MOVUPD, MOVUPDOut}
	doubles = order{3, 0x7ff << 52, MINPD, MAXPD, CMPPD, PCOMPRESSQ, MOVUPD, MOVUPDOut}
)

// The registers of a sort. The first six are addresses, and held is that of a buffer on the stack.
const (
	sortLow, sortHigh     = R8, R9
	readLow, readHigh     = R10, R11
	writeLow, writeHigh   = R12, R13
	held, budget, allOnes = RBX, R14, RDI
	pivot                 = x15
)

const (
	stride      = 4 * wide   // the bytes that a partition reads at once
	networkSize = 2 * stride // the most bytes that are sorted in registers
	heldSize    = 3 * stride

	less, lessOrEqual, negated = 1, 2, 4 // the predicates of a comparison
)

// sorter is a generator for one order.
type sorter struct {
	*generator
	*order
}

func (o *order) lanes() int { return wide >> o.shift }

// sort takes (parallel task, array, depth, low, high). It is a quicksort whose short ranges go through a network.
func (o *order) sort(g *generator) {
	const task, array, low, high, count, start = Arg0, Arg1, Arg3, Arg4, Arg5, Arg6
	const longest, longestOfTask, passes = 4 << 20, 64 << 10, 40
	s, arguments := sorter{g, o}, Arguments[:5]
	g.difference(count, high, low)
	g.requireRange(array, low, count, 0)
	// The bytecode splits a range that would hold up a safepoint, or that other threads can share.
	g.Move(W32, Result, Imm(longest))
	g.Move(W32, Scratch, Imm(longestOfTask))
	g.Test(W32, task, task)
	g.MoveIf(NotEqual, W32, Result, Scratch)
	g.require(count, BelowOrEqual, Result)
	g.point(start, array, low, o.shift)
	s.requireDisorder(start, count)

	for _, r := range arguments {
		g.Push(r)
	}
	g.advance(-heldSize, SP)
	g.Move(W64, held, SP)
	leave := func() {
		g.Lea(SP, Mem(held, heldSize))
		for i := range arguments {
			g.Pop(arguments[len(arguments)-1-i])
		}
		g.finish(wide)
	}
	g.Move(W64, sortLow, start)
	g.Lea(sortHigh, indexed(sortLow, count, o.shift))
	g.Move(W64, budget, count)
	g.Op(Mul, W64, budget, Imm(passes<<o.shift))
	g.Move(W64, allOnes, Imm(-1))
	for bit := range bits.Len(uint(o.lanes() - 1)) {
		g.Move(W32, Result, Imm([...]int{0xaaaa, 0xcccc, 0xf0f0, 0xff00}[bit]))
		g.Vector(KMOVQ, lane, lanesWith(bit), Result)
	}

	next, short := g.BoundLabel(), g.NewLabel()
	s.span(Result)
	g.branchIf(Result, BelowOrEqual, Imm(networkSize), short)
	g.Op(Sub, W64, budget, Result)
	g.Branch(Negative, g.Cold(func() { // The pivots are bad, and the bytecode has a bound on its time.
		leave()
		g.Jump(g.fallback())
	}))
	s.choosePivot()
	s.partition(less)
	g.branchIf(writeLow, Equal, sortLow, g.Cold(func() { // The pivot is the least, so its equals are done.
		s.partition(lessOrEqual)
		g.Move(W64, sortLow, writeLow)
		g.Jump(next)
	}))
	g.Lea(Result, indexed(sortLow, sortHigh, 0)) // The longer part waits, so that few do.
	g.Shift(RightUnsigned, W64, Result, Imm(1))
	g.branchIf(writeLow, Above, Result, g.Cold(func() {
		g.Push(sortLow)
		g.Push(writeLow)
		g.Move(W64, sortLow, writeLow)
		g.Jump(next)
	}))
	g.Push(writeLow)
	g.Push(sortHigh)
	g.Move(W64, sortHigh, writeLow)
	g.Jump(next)

	g.Bind(short)
	s.sortShort()
	g.branchIf(SP, Equal, held, g.Cold(func() {
		leave()
		g.Return()
	}))
	g.Pop(sortHigh)
	g.Pop(sortLow)
	g.Jump(next)
}

// lanesWith returns the mask register of the elements whose index has a bit.
func lanesWith(bit int) Operand { return K(4 + bit) }

// span makes a register the bytes of the current range.
func (s sorter) span(to Operand) { s.difference(to, sortHigh, sortLow) }

// requireDisorder leaves a long range that starts with a run to the bytecode, which merges runs.
func (s sorter) requireDisorder(start, count Operand) {
	const runBytes = 2 * wide
	short := s.NewLabel()
	s.branchIf(count, BelowOrEqual, Imm(4*networkSize>>s.shift), short)
	for _, predicate := range [...]int{less, lessOrEqual | negated} {
		for i := range runBytes / wide {
			s.move(wide, x0, Mem(start, i*wide))
			s.Vector(s.compare, wide, K(1+i), x0, Mem(start, i*wide+1<<s.shift), Imm(predicate))
		}
		s.Vector(KORTESTQ, lane, K(1), K(2))
		s.Branch(Equal, s.Cold(func() {
			s.finish(wide)
			s.Jump(s.fallback())
		}))
	}
	s.Bind(short)
}

// choosePivot takes the median of a vector of samples, from a range whose bytes are in Result.
func (s sorter) choosePivot() {
	const step, place = Result, RDX
	size := 1 << s.shift
	s.Shift(RightUnsigned, W32, step, Imm(bits.TrailingZeros(wide)))
	s.Move(W64, place, sortLow)
	for offset := 0; offset < wide; offset += size {
		s.move(size, Scratch, Mem(place, 0))
		s.move(size, Mem(held, offset), Scratch)
		s.Lea(place, indexed(place, step, s.shift))
	}
	s.move(wide, x0, Mem(held, 0))
	sorted := s.network(1)[0]
	s.permute(pivot, sorted, func(int) int { return s.lanes() / 2 })
}

// permute gives each element the one at another index.
func (s sorter) permute(to, from Operand, index func(int) int) {
	words := 1 << s.shift / 4
	s.move(wide, x14, tabulate(wide/4, func(i int) uint32 { return uint32(index(i/words)*words + i%words) }))
	s.Vector(PERMD, wide, to, x14, from)
}

// network sorts n registers from x0 with a bitonic network, and returns the registers that then hold the elements.
func (s sorter) network(n int) []Operand {
	v, spare, other := make([]Operand, n), x12, x13
	for i := range v {
		v[i] = x0 + Operand(i)
	}
	// exchange orders each two elements whose indexes differ in some bits.
	exchange := func(differ int) {
		within, across := differ%s.lanes(), differ/s.lanes()
		partner := func(i int) int { return i ^ within }
		for i := range v {
			j, right := i^across, v[i^across]
			if j < i {
				continue
			}
			if within != 0 {
				right = other
				s.permute(right, v[j], partner)
			}
			s.Vector(s.min, wide, spare, v[i], right)
			if across == 0 {
				s.Vector(s.max, wide, spare, v[i], right, Merging(lanesWith(bits.Len(uint(within))-1)))
			} else if s.Vector(s.max, wide, v[j], v[i], right); within != 0 {
				s.permute(v[j], v[j], partner)
			}
			v[i], spare = spare, v[i]
		}
	}
	for run := 2; run <= n*s.lanes(); run *= 2 {
		exchange(run - 1)
		for distance := run / 4; distance > 0; distance /= 2 {
			exchange(distance)
		}
	}
	return v
}

// firstLanes makes a mask of some number of elements.
func (s sorter) firstLanes(mask, count Operand) {
	s.Scalar(BZHI, W64, RDX, allOnes, count)
	s.Vector(KMOVQ, lane, mask, RDX)
}

// sortShort sorts a range whose bytes are in Result, padded with the greatest value.
func (s sorter) sortShort() {
	done, padding := s.NewLabel(), repeated(s.greatest)
	if s.shift == 2 {
		padding = repeated(uint32(s.greatest))
	}
	s.Shift(RightUnsigned, W32, Result, Imm(s.shift))
	for n := 1; n*wide <= networkSize; n *= 2 {
		longer := s.NewLabel()
		s.branchIf(Result, Above, Imm(n*s.lanes()), longer)
		masked := func(i int) Operand {
			s.Op(Xor, W32, RDX, RDX)
			s.difference(Scratch, Result, Imm(i*s.lanes()))
			s.MoveIf(Negative, W32, Scratch, RDX)
			s.firstLanes(K(1), Scratch)
			return Merging(K(1))
		}
		for i := range n {
			s.move(wide, x0+Operand(i), padding)
			s.Vector(s.load, wide, x0+Operand(i), Mem(sortLow, i*wide), masked(i))
		}
		for i, v := range s.network(n) {
			s.Vector(s.store, wide, Mem(sortLow, i*wide), v, masked(i))
		}
		s.Jump(done)
		s.Bind(longer)
	}
	s.Bind(done)
}

// partition moves the elements that compare so with the pivot before writeLow, and the others after it. It first sets
// the range's ends aside, and then reads on the side that has less room, so that both have room for what it reads.
func (s sorter) partition(predicate int) {
	const from, left = RSI, readLow
	for i := range heldSize / wide {
		place := Mem(sortHigh, i*wide-2*stride)
		if i*wide >= 2*stride {
			place = Mem(sortLow, i*wide-2*stride)
		}
		s.move(wide, x0, place)
		s.move(wide, Mem(held, i*wide), x0)
	}
	s.Move(W64, writeLow, sortLow)
	s.Move(W64, writeHigh, sortHigh)
	s.span(Result)
	s.Op(And, W32, Result, Imm(-stride))
	s.Lea(readLow, Mem(sortLow, stride))
	s.Lea(readHigh, indexed(sortLow, Result, 0).Plus(-stride))
	ends := s.NewLabel()
	again := s.BoundLabel()
	s.branchIf(readLow, Equal, readHigh, ends)
	s.difference(Result, readLow, writeLow)
	s.difference(Scratch, writeHigh, readHigh)
	s.Compare(W32, Result, Scratch)
	s.Lea(from, Mem(readHigh, -stride))
	s.Lea(Result, Mem(readLow, stride))
	s.MoveIf(Above, W64, readHigh, from)
	s.MoveIf(BelowOrEqual, W64, from, readLow)
	s.MoveIf(BelowOrEqual, W64, readLow, Result)
	for i := range stride / wide {
		s.move(wide, x0+Operand(i), Mem(from, i*wide))
	}
	for i := range stride / wide {
		s.split(predicate, x0+Operand(i), false)
	}
	s.Jump(again)

	s.Bind(ends) // What was set aside ends the buffer, and fills the gap.
	s.Move(W64, from, writeLow)
	s.Op(Sub, W64, from, writeHigh)
	s.Lea(from, indexed(held, from, 0).Plus(heldSize))
	again = s.BoundLabel()
	s.difference(left, writeHigh, writeLow)
	s.Shift(RightUnsigned, W32, left, Imm(s.shift))
	s.firstLanes(K(3), left)
	s.move(wide, x0, Mem(from, 0))
	s.split(predicate, x0, true)
	s.advance(wide, from)
	s.branchIf(writeLow, Below, writeHigh, again)
}

// split writes each element of a vector to its side. Near the end, only those in K3 count, and there is no spare room.
func (s sorter) split(predicate int, v Operand, nearEnd bool) {
	all := Merging(K(0))
	if nearEnd {
		all = Merging(K(3))
	}
	for _, side := range [...]int{predicate, predicate | negated} {
		s.Vector(s.compare, wide, K(1), v, pivot, Imm(side), all)
		s.Vector(s.compress, wide, x8, v, Zeroing(K(1)))
		s.Vector(KMOVQOut, lane, Result, K(1))
		s.Scalar(POPCNT, W32, Result, Result)
		written := Merging(K(0))
		if nearEnd || side != predicate {
			written = Merging(K(2))
			s.firstLanes(K(2), Result)
		}
		if side == predicate {
			s.Vector(s.store, wide, Mem(writeLow, 0), x8, written)
			s.Lea(writeLow, indexed(writeLow, Result, s.shift))
		} else {
			s.Negate(W64, Result)
			s.Lea(writeHigh, indexed(writeHigh, Result, s.shift))
			s.Vector(s.store, wide, Mem(writeHigh, 0), x8, written)
		}
	}
}
