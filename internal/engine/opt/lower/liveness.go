package lower

import (
	"math"
	"math/bits"
	"slices"

	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
)

// Each node has an even position, at which it reads its arguments. It needs its state at the odd one after that, and so
// do the arguments that must outlast a call.

type blockInfo struct {
	label      Label
	start, end int32
	liveIn     []uint64 // without its own phis
	liveOut    []uint64
	entry      registers
	hasEntry   bool
	isCold     bool
	isAligned  bool
	isThreaded bool // it is empty, and its predecessor jumps past it
	loopEnd    int32
	// repeatTest emits a header's test once more, so that its latch needn't jump to it.
	repeatTest func()
}

func (b *blockInfo) enter(r registers) { b.entry, b.hasEntry = r, true }

type valueInfo struct {
	global     int32 // its bit plus one
	start, end int32 // the positions between which it may be live
	lastUse    int32 // in the current block, or an earlier one
	uses       struct{ first, count int32 }
	slot       int32    // the offset of its slot, or 0
	phi        ir.Value // one that it flows into
	hint       Operand  // a register that it should be in, plus one
}

// layOut orders the blocks. Those that seldom run go last, and so do the empty sides of branches.
func (l *Lowerer) layOut() {
	const coldShare = 0.02
	g := l.g
	l.blocks = append(l.blocks[:0], make([]blockInfo, len(g.Order))...)
	l.layout = l.layout[:0]
	var cold []*ir.Block
	for _, b := range g.Order {
		info := &l.blocks[b.Index]
		info.label = l.NewLabel()
		if len(b.Preds) == 1 && len(b.Preds[0].Succs) > 1 {
			p := b.Preds[0]
			isLeast := slices.ContainsFunc(p.Succs, func(s *ir.Block) bool { return s.Freq > b.Freq || s.Freq == b.Freq && s.Index < b.Index })
			info.isCold = isLeast && (b.Freq < coldShare*p.Freq && b.Depth() >= p.Depth() || len(b.Nodes) == 1 && g.At(b.Last()).Op != ir.Return)
		}
		if b != g.Entry && !slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return p.Index < b.Index && !l.blocks[p.Index].isCold }) {
			info.isCold = true
		}
		if info.isCold {
			cold = append(cold, b)
		} else {
			l.layout = append(l.layout, b)
		}
	}
	l.layout = append(l.layout, cold...)

	position := int32(0)
	for _, b := range l.layout {
		info := &l.blocks[b.Index]
		info.start = position
		position += 2*int32(len(b.Nodes)) + 2
		info.end = position - 1
		for loop := b.Loop; loop != nil; loop = loop.Parent {
			if header := &l.blocks[loop.Header.Index]; !info.isCold || header.isCold {
				header.loopEnd = info.end
			}
		}
	}
	for _, loop := range g.Loops {
		if top := loop.Header; loop.Inner && loop.Trips() > 4 && !l.blocks[top.Index].isCold {
			if len(top.Nodes) == len(g.Phis(top))+1 && len(loop.Blocks) > 1 {
				top = loop.Blocks[1]
			}
			l.blocks[top.Index].isAligned = true
		}
	}
}

// eachUse calls visit for the values that a node needs, with the position at which it does. Phis count at their edges.
func (l *Lowerer) eachUse(b *ir.Block, visit func(user, used ir.Value, position int32)) {
	g, position := l.g, l.blocks[b.Index].start
	var user ir.Value
	use := func(v ir.Value) {
		if op := g.At(v).Op; !op.IsConstant() && op != ir.Virtual {
			visit(user, v, position)
		}
	}
	for _, user = range b.Nodes {
		n := g.At(user)
		if position += 2; n.Op == ir.Phi {
			continue
		}
		for _, arg := range g.Args(user) {
			use(arg)
		}
		if position++; n.Op == ir.Box {
			use(g.Arg(user, 0))
		}
		if n.State != 0 {
			g.EachStateValue(n.State, use)
		}
		position--
	}
	if len(b.Succs) == 1 {
		edge := slices.Index(b.Succs[0].Preds, b)
		for _, user = range g.Phis(b.Succs[0]) {
			use(g.Arg(user, edge))
		}
	}
}

func (l *Lowerer) analyze() {
	g := l.g
	l.values, l.globals = append(l.values[:0], make([]valueInfo, len(g.Nodes))...), l.globals[:0]
	type exposure struct{ block, bit int32 }
	var exposed []exposure
	seenIn := make([]int32, len(g.Nodes))
	needsRegister := func(user ir.Value, position int32) bool { return position%2 == 0 && g.At(user).Op != ir.Call }
	total := int32(0)
	for _, b := range l.layout {
		for i, v := range b.Nodes {
			info := &l.values[v]
			info.start = l.blocks[b.Index].start + 2*int32(i+1)
			if info.end = max(info.end, info.start); g.At(v).Op == ir.Phi {
				info.start = l.blocks[b.Index].start
			}
		}
		l.eachUse(b, func(user, v ir.Value, position int32) {
			info := &l.values[v]
			if info.end = max(info.end, position); needsRegister(user, position) {
				info.uses.count++
				total++
			}
			if g.At(user).Op == ir.Phi {
				info.phi = user
			}
			if g.At(v).Block != b && seenIn[v] != int32(b.Index+1) {
				if seenIn[v] = int32(b.Index + 1); info.global == 0 {
					l.globals = append(l.globals, v)
					info.global = int32(len(l.globals))
				}
				exposed = append(exposed, exposure{int32(b.Index), info.global - 1})
			}
		})
	}

	l.uses = slices.Grow(l.uses[:0], int(total))[:total]
	total = 0
	for i := range l.values {
		uses := &l.values[i].uses
		uses.first, uses.count, total = total, 0, total+uses.count
	}
	for _, b := range l.layout {
		position := l.blocks[b.Index].start
		note := func(v ir.Value) {
			if uses := &l.values[v].uses; !g.At(v).Op.IsConstant() {
				l.uses[uses.first+uses.count] = position
				uses.count++
			}
		}
		for _, v := range b.Nodes {
			if position += 2; g.At(v).Op == ir.Call {
				l.hintArguments(v)
			} else if g.At(v).Op != ir.Phi {
				for _, arg := range g.Args(v) {
					note(arg)
				}
			}
		}
		if len(b.Succs) == 1 {
			for _, phi := range g.Phis(b.Succs[0]) {
				note(g.Arg(phi, slices.Index(b.Succs[0].Preds, b)))
			}
		}
	}

	words := len(l.globals)/64 + 1
	l.sets = append(l.sets[:0], make([]uint64, 2*words*len(l.blocks))...)
	for i := range l.blocks {
		l.blocks[i].liveIn, l.blocks[i].liveOut = l.sets[2*i*words:][:words], l.sets[(2*i+1)*words:][:words]
	}
	var work []*ir.Block
	for _, e := range exposed {
		v, word, bit := l.globals[e.bit], e.bit/64, uint64(1)<<(e.bit%64)
		value, definition := &l.values[v], g.At(v).Block
		for work = append(work, g.Order[e.block]); len(work) > 0; {
			b := work[len(work)-1]
			info := &l.blocks[b.Index]
			if work = work[:len(work)-1]; b == definition || info.liveIn[word]&bit != 0 {
				continue
			}
			info.liveIn[word] |= bit
			value.start = min(value.start, info.start)
			for _, p := range b.Preds {
				l.blocks[p.Index].liveOut[word] |= bit
				value.end, work = max(value.end, l.blocks[p.Index].end), append(work, p)
			}
		}
	}
	for _, b := range g.Order { // A phi's slot is written at the end of each predecessor.
		for _, phi := range g.Phis(b) {
			for _, p := range b.Preds {
				value, end := &l.values[phi], l.blocks[p.Index].end
				value.start, value.end = min(value.start, end-2), max(value.end, end)
			}
		}
	}
}

func (l *Lowerer) hintArguments(call ir.Value) {
	slot := 0
	for _, arg := range l.g.Args(call) {
		t := l.g.At(arg).Type
		if slot += t.Kind().Slots(); slot <= len(Arguments) && !t.IsFloat() && l.values[arg].hint == 0 {
			l.values[arg].hint = Arguments[slot-1] + 1
		}
	}
}

func (l *Lowerer) has(set []uint64, v ir.Value) bool {
	bit := l.values[v].global - 1
	return bit >= 0 && set[bit/64]>>(bit%64)&1 != 0
}

func (l *Lowerer) each(set []uint64, visit func(ir.Value)) {
	for w, word := range set {
		for ; word != 0; word &= word - 1 {
			visit(l.globals[w*64+bits.TrailingZeros64(word)])
		}
	}
}

func (l *Lowerer) startLiveness(b *ir.Block) {
	l.eachUse(b, func(_, v ir.Value, position int32) { l.values[v].lastUse = max(l.values[v].lastUse, position) })
	for i, v := range b.Nodes { // An object that is a constant keeps its register within a block.
		for _, arg := range l.g.Args(v) {
			if l.g.At(arg).Op == ir.Object && l.g.At(v).Op != ir.Phi {
				l.values[arg].lastUse = l.blocks[b.Index].start + 2*int32(i+1)
			}
		}
	}
	l.liveRefs = l.liveRefs[:0]
	l.each(l.blocks[b.Index].liveIn, func(v ir.Value) {
		if l.g.At(v).Type == ir.Ref {
			l.liveRefs = append(l.liveRefs, v)
		}
	})
}

// isLiveAfter reports whether a value is needed later than a position in the current block.
func (l *Lowerer) isLiveAfter(v ir.Value, position int32) bool {
	return l.values[v].lastUse > position || l.has(l.blocks[l.block.Index].liveOut, v)
}

// outlasts reports whether a value is needed once the current node has read its arguments.
func (l *Lowerer) outlasts(v ir.Value) bool { return l.isLiveAfter(v, l.position) }

func (l *Lowerer) usesOf(v ir.Value) []int32 {
	uses := l.values[v].uses
	return l.uses[uses.first : uses.first+uses.count]
}

// distance estimates how long it is until a value next needs a register.
func (l *Lowerer) distance(v ir.Value) int32 {
	const leavingLoop = 1 << 20
	uses := l.usesOf(v)
	i, _ := slices.BinarySearch(uses, l.position)
	d := int32(math.MaxInt32)
	if i < len(uses) {
		d = uses[i] - l.position
	}
	if loop := l.block.Loop; loop != nil {
		header := &l.blocks[loop.Header.Index]
		if i < len(uses) && uses[i] <= header.loopEnd {
			return d
		}
		if first, _ := slices.BinarySearch(uses, header.start); first < len(uses) && uses[first] <= header.loopEnd && !loop.Contains(l.g.At(v).Block) {
			return max(header.loopEnd-l.position, 0) + uses[first] - header.start
		}
		return min(d, math.MaxInt32-leavingLoop) + leavingLoop
	}
	return d
}
