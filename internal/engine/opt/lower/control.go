package lower

import (
	"cmp"
	"slices"

	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
)

func (l *Lowerer) terminate(n *ir.Node, args []ir.Value) {
	b := l.block
	switch n.Op {
	case ir.Goto:
		l.moveAll(l.edge(b))
		if to := &l.blocks[b.Succs[0].Index]; to.repeatTest != nil {
			to.repeatTest()
		} else {
			l.jump(b.Succs[0])
		}
	case ir.If:
		l.branch(n, args)
	case ir.Switch:
		key := l.use(args[0])
		labels := l.successors()
		l.search(key, l.g.CasesOf(n), labels)
	case ir.Try:
		l.blocks[b.Succs[0].Index].enter(l.registers)
		l.blocks[b.Succs[1].Index].enter(registers{})
		l.landed = append(l.landed, landing{len(l.stops) - 1, l.blocks[b.Succs[1].Index].label})
		l.jump(b.Succs[0])
	case ir.Deopt:
		l.deopt(l.stopFor(n, &l.registers, resumeOf(l.g, n)))
	default:
		if len(args) > 0 {
			l.copy(args[0], Result, l.any(args[0]))
		}
		l.Leave()
		if n.Op == ir.Throw {
			l.JumpOut(stub.Throw.Address())
		} else {
			l.Return()
		}
	}
}

func (l *Lowerer) jump(to *ir.Block) {
	if to == l.next {
		l.fallsInto = to
	} else {
		l.Jump(l.blocks[to.Index].label)
	}
}

// successors passes the registers on to the blocks after a branch, and returns their labels.
func (l *Lowerer) successors() (labels []Label) {
	for _, s := range l.block.Succs {
		l.blocks[s.Index].enter(l.registers)
		labels = append(labels, l.blocks[s.Index].label)
	}
	return labels
}

// thread reports whether a block does nothing but lead to its successor, with the registers as they are.
func (l *Lowerer) thread(b *ir.Block) bool {
	if len(b.Nodes) != 1 || l.g.At(b.Last()).Op != ir.Goto || len(b.Preds) != 1 || len(b.Preds[0].Succs) == 1 {
		return false
	}
	return l.blocks[b.Succs[0].Index].repeatTest == nil && len(l.edge(b)) == 0
}

func (l *Lowerer) branch(n *ir.Node, args []ir.Value) {
	b, info := l.block, &l.blocks[l.block.Index]
	jumpIf := l.test(n, args)
	isPlain := b.IsHeader() && l.Here() == l.OffsetOf(info.label) && l.registers == info.entry && !n.Cond.IsTypeTest()
	l.successors()
	targets := [2]*ir.Block(b.Succs)
	for i, s := range targets {
		if !l.blocks[s.Index].isCold && l.thread(s) {
			l.blocks[s.Index].isThreaded, targets[i] = true, s.Succs[0]
			if l.next == s {
				l.next = l.following(s)
			}
		}
	}
	emit := func() {
		taken := 0
		if targets[0] == l.next || targets[1] != l.next && targets[1].Freq > targets[0].Freq {
			taken = 1
		}
		jumpIf(n.Cond.NotIf(taken == 1), l.blocks[targets[taken].Index].label)
		l.jump(targets[1-taken])
	}
	if emit(); isPlain {
		info.repeatTest = emit
	}
}

// following returns the block that comes after another in the code.
func (l *Lowerer) following(b *ir.Block) *ir.Block {
	for _, next := range l.layout[slices.Index(l.layout, b)+1:] {
		if !l.blocks[next.Index].isThreaded {
			return next
		}
	}
	return nil
}

// edge returns the moves from the current registers to those with which a block's one successor starts. The first
// edge to get there chooses them.
func (l *Lowerer) edge(from *ir.Block) (moves []move) {
	g, to := l.g, from.Succs[0]
	info, index := &l.blocks[to.Index], slices.Index(to.Preds, from)
	if !info.hasEntry {
		if to.IsHeader() {
			info.enter(l.planLoop(to))
		} else {
			info.enter(l.planMerge(to, index))
		}
	}
	add := func(v ir.Value, to Operand, source ir.Value) {
		if from := l.where(&l.registers, source); from != to {
			moves = append(moves, move{v, to, from})
		}
	}
	for r, v := range l.holds {
		if wanted := info.entry.find(v); v != 0 && l.isDirty(Operand(r)) && l.has(info.liveIn, v) && (wanted == None || !info.entry.isDirty(wanted)) {
			add(v, l.slot(v), v)
		}
	}
	for r, v := range info.entry.holds {
		if v != 0 && l.has(info.liveIn, v) {
			add(v, Operand(r), v)
		}
	}
	for _, phi := range g.Phis(to) {
		add(phi, l.where(&info.entry, phi), g.Arg(phi, index))
	}
	return moves
}

// placeIn gives a value a free register of a plan, the wanted one if it can.
func (l *Lowerer) placeIn(plan *registers, v ir.Value, wanted Operand) Operand {
	if all := registersFor(l.g.At(v).Type); wanted == None || plan.holds[wanted] != 0 {
		i := slices.IndexFunc(all, func(r Operand) bool { return plan.holds[r] == 0 })
		if i < 0 {
			return None
		}
		wanted = all[i]
	}
	plan.define(v, wanted)
	return wanted
}

func (l *Lowerer) planMerge(b *ir.Block, edge int) registers {
	plan := l.registers
	for r, v := range plan.holds {
		if v != 0 && !l.has(l.blocks[b.Index].liveIn, v) {
			plan.clear(Operand(r))
		}
	}
	var rest []ir.Value
	for _, phi := range l.g.Phis(b) {
		if r := l.find(l.g.Arg(phi, edge)); r != None && plan.holds[r] == 0 {
			plan.define(phi, r)
		} else {
			rest = append(rest, phi)
		}
	}
	for _, phi := range rest {
		l.placeIn(&plan, phi, l.preferred(phi))
	}
	return plan
}

// planLoop gives registers to the values that a loop uses most. Those that it doesn't change are stored before it, so
// that giving up their registers inside it costs nothing.
func (l *Lowerer) planLoop(header *ir.Block) (plan registers) {
	const spare, oftenShare = 2, 0.4
	g, info := l.g, &l.blocks[header.Index]
	weights, calls := map[ir.Value]float64{}, 0.0
	for _, b := range header.Loop.Blocks {
		for _, v := range b.Nodes {
			if op := g.At(v).Op; op.IsCall() {
				calls += b.Freq
			} else if op != ir.Phi && b.Loop == header.Loop {
				for _, arg := range g.Args(v) {
					weights[arg] += b.Freq
				}
			}
		}
	}
	candidates := slices.Clone(g.Phis(header))
	for _, phi := range candidates {
		weights[phi] += header.Freq // It is written too.
	}
	if calls < oftenShare*header.Freq {
		l.each(info.liveIn, func(v ir.Value) {
			if weights[v] > 0 && !l.isFrameArray(v) {
				candidates = append(candidates, v)
			}
		})
	}
	slices.SortStableFunc(candidates, func(a, b ir.Value) int { return cmp.Compare(weights[b], weights[a]) })
	room := map[Operand]int{integers[0]: len(integers) - spare, floats[0]: len(floats) - spare}
	candidates = slices.DeleteFunc(candidates, func(v ir.Value) bool {
		class := registersFor(g.At(v).Type)[0]
		room[class]--
		return room[class] < 0 && g.At(v).Type != ir.Vector
	})
	current := func(v ir.Value) Operand {
		if g.At(v).Block == header {
			v = g.Arg(v, 0)
		}
		return l.find(v)
	}
	for _, isInRegister := range [...]bool{true, false} {
		for _, v := range candidates {
			if (current(v) != None) == isInRegister {
				if r := l.placeIn(&plan, v, current(v)); r != None && g.At(v).Block != header && g.At(v).Type != ir.Vector {
					plan.dirty &^= 1 << r
				}
			}
		}
	}
	return plan
}

// search emits a switch over some cases: a table where they are dense, and otherwise comparisons.
func (l *Lowerer) search(key Operand, cases []ir.Case, labels []Label) {
	const fewest, sparsest = 5, 4
	otherwise := labels[len(labels)-1]
	if len(cases) < fewest {
		succs := l.block.Succs
		for _, c := range slices.SortedStableFunc(slices.Values(cases), func(a, b ir.Case) int { return cmp.Compare(succs[b.Succ].Freq, succs[a.Succ].Freq) }) {
			l.Compare(W32, key, Imm(c.Key))
			l.Branch(Equal, labels[c.Succ])
		}
		l.Jump(otherwise)
		return
	}
	low := cases[0].Key
	if span := int(cases[len(cases)-1].Key) - int(low) + 1; span <= sparsest*len(cases) {
		targets := slices.Repeat([]Label{otherwise}, span)
		for _, c := range cases {
			targets[c.Key-low] = labels[c.Succ]
		}
		l.Lea32(Scratch, Mem(key, -low))
		l.Compare(W32, Scratch, Imm(span))
		l.Branch(AboveOrEqual, otherwise)
		l.JumpTable(Scratch, targets)
		return
	}
	middle, above := len(cases)/2, l.NewLabel()
	l.Compare(W32, key, Imm(cases[middle].Key))
	l.Branch(GreaterOrEqual, above)
	l.search(key, cases[:middle], labels)
	l.Bind(above)
	l.search(key, cases[middle:], labels)
}
