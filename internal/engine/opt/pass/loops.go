package pass

import (
	"math"
	"slices"

	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
)

// counted is a loop whose header goes on while an int, which changes by a constant, has not passed a limit.
type counted struct {
	*ir.Loop
	counter, first, limit ir.Value
	step                  int64
	inclusive             bool
	body                  *ir.Block
}

// count recognizes a counted loop. Its limit may still vary.
func (o *optimizer) count(l *ir.Loop) (c counted, ok bool) {
	h := l.Header
	test := o.At(h.Last())
	if test.Op != ir.If || !test.Cond.IsInteger() || l.Contains(h.Succs[0]) == l.Contains(h.Succs[1]) {
		return c, false
	}
	cond, args := test.Cond, o.Update(h.Last())
	c = counted{Loop: l, counter: o.Root(args[0]), limit: args[1], body: h.Succs[0]}
	if !l.Contains(c.body) {
		cond, c.body = cond.Not(), h.Succs[1]
	}
	if n := o.At(c.counter); n.Op != ir.Phi || n.Block != h {
		cond, c.counter, c.limit = cond.Mirror(), o.Root(args[1]), args[0]
	}
	if n := o.At(c.counter); n.Op != ir.Phi || n.Block != h || n.Type != ir.Int {
		return c, false
	}
	inputs := o.Update(c.counter)
	var previous ir.Value
	previous, c.step = o.sum(inputs[1])
	c.first, c.inclusive = inputs[0], cond == ir.Le || cond == ir.Ge
	return c, previous == c.counter && (c.step > 0 && (cond == ir.Lt || cond == ir.Le) || c.step < 0 && (cond == ir.Gt || cond == ir.Ge))
}

// reach returns how far from the limit the counter's last value in the body is, at least.
func (c counted) reach() int64 {
	switch {
	case c.inclusive:
		return 0
	case c.step > 0:
		return -1
	default:
		return 1
	}
}

// neverWraps reports whether the counter is sure to pass the limit without overflow.
func (o *optimizer) neverWraps(c counted) bool {
	r := o.Range(c.limit)
	return r.High+c.reach()+c.step <= math.MaxInt32 && r.Low+c.reach()+c.step >= math.MinInt32
}

func (o *optimizer) markCounter(l *ir.Loop) {
	if c, ok := o.count(l); ok && c.step > 0 && o.neverWraps(c) && o.Range(c.first).Low >= 0 {
		o.At(c.counter).Flags |= ir.NonNegative
	}
}

func (o *optimizer) isInvariant(l *ir.Loop, v ir.Value) bool { return !l.Contains(o.At(v).Block) }

// entryState returns the state in which a loop is about to start.
func (o *optimizer) entryState(l *ir.Loop) ir.StateID {
	for _, v := range slices.Backward(l.Preheader().Nodes) {
		if o.At(v).Op == ir.LoopEntry {
			return o.At(v).State
		}
	}
	return 0
}

// earlyTrap returns the trap for making a guard before its loop, or 0. A failure counts against the instruction of the
// loop's own method that the guard is part of, so that it says nothing of other loops that inline the same code.
func (o *optimizer) earlyTrap(entry ir.StateID, guard *ir.Node, reason code.Reason) uint16 {
	s := &o.States[guard.State]
	for s.Parent != o.States[entry].Parent && s.Parent != 0 {
		s = &o.States[s.Parent]
	}
	return o.speculation(s, reason)
}

// mayDivideByZero reports whether nothing ties a division to its place. Its divisor needed no check, because of an earlier
// one, but has since been replaced by an equal value from above that.
func (o *optimizer) mayDivideByZero(v ir.Value) bool {
	if n := o.At(v); n.Op != ir.Div && n.Op != ir.Rem || n.Type.IsFloat() {
		return false
	}
	r := o.Range(o.Arg(v, 1))
	return o.Subject(o.Arg(v, 1)) == 0 && r.Low <= 0 && r.High >= 0
}

// likelyShare is how often, for each iteration, a guard must run to be worth checking before the loop.
const likelyShare = 0.3

// hoist moves what doesn't change out of loops, inner ones first.
func (o *optimizer) hoist() (moved bool) {
	for _, l := range slices.Backward(o.Loops) {
		preheader, entry := l.Preheader(), o.entryState(l)
		writes, stores := o.loopWrites(l)
		for _, b := range l.Blocks {
			if b.Loop != l || b.Freq < preheader.Freq {
				continue
			}
			b.Nodes = slices.DeleteFunc(b.Nodes, func(v ir.Value) bool {
				n := o.At(v)
				if slices.ContainsFunc(o.Args(v), func(arg ir.Value) bool { return !o.isInvariant(l, arg) }) {
					return false
				}
				switch n.Op {
				case ir.Pi:
					if anchor := o.AnchorOf(n); anchor != nil && l.Contains(anchor) {
						return false
					}
				case ir.Load, ir.LoadElement, ir.LoadThread:
					if set := n.Alias.Set(); n.Is(ir.Ordered) || set&stores != 0 || set&writes != 0 && !n.Is(ir.Immutable) {
						return false
					}
				case ir.Guard:
					if entry == 0 || b.Freq < likelyShare*l.Header.Freq {
						return false
					}
					trap := o.earlyTrap(entry, n, code.Hoisted)
					if trap == 0 {
						return false
					}
					n.State, n.Trap = entry, trap
				default:
					if !n.Op.IsPure() || o.mayDivideByZero(v) {
						return false
					}
				}
				o.Append(preheader, v)
				moved = true
				return true
			})
		}
	}
	return moved
}

// predicate replaces the range checks of a counted loop with checks of the first and last index before it, and drops the
// polls of inner counted loops that soon end by themselves.
func (o *optimizer) predicate() (changed bool) {
	const leastTrips = 5
	for _, l := range o.Loops {
		c, ok := o.count(l)
		if entry := o.entryState(l); ok && entry != 0 && o.isInvariant(l, c.limit) {
			p := predicator{optimizer: o, counted: c, entry: entry}
			ends := o.neverWraps(c) || l.Trips() >= leastTrips && p.checkWrap()
			if ends && l.Trips() >= leastTrips {
				changed = p.checkRanges() || changed
			}
			if latch := l.Latch(); ends && l.Inner && p.isShort() {
				latch.Nodes = slices.DeleteFunc(latch.Nodes, func(v ir.Value) bool { return o.At(v).Op == ir.Poll })
			}
		}
	}
	return changed
}

// predicator works in 64 bits, where nothing overflows. A term fails if it is negative.
type predicator struct {
	*optimizer
	counted
	entry ir.StateID
}

// isShort reports whether the loop's length is bounded by a constant, or by that of an array that it goes through.
func (p *predicator) isShort() bool {
	const longest = 1 << 20
	if p.Range(p.first).Within(-longest, longest) && p.Range(p.limit).Within(-longest, longest) {
		return true
	}
	for _, b := range p.Blocks {
		for _, v := range b.Nodes {
			if op := p.At(v).Op; (op == ir.LoadElement || op == ir.StoreElement) && b.Dominates(p.Latch()) && p.degree(p.Arg(v, 1), indexDepth, true) == 1 {
				return true
			}
		}
	}
	return false
}

// indexDepth is how many operations deep an index is followed.
const indexDepth = 4

func (p *predicator) op(op ir.Op, x, y ir.Value) ir.Value { return p.binary(p.Preheader(), op, x, y) }
func (p *predicator) long(v ir.Value) ir.Value            { return p.convert(p.Preheader(), ir.Long, v) }
func (p *predicator) constant(c int64) ir.Value           { return p.Const(ir.Long, c) }

// ends returns the counter's first and last value in the body, and a term that is negative only if there are any.
func (p *predicator) ends() (first, last, runs ir.Value) {
	first, last = p.long(p.first), p.op(ir.Add, p.long(p.limit), p.constant(p.reach()))
	distance := p.op(ir.Sub, last, first)
	if p.step < 0 {
		distance = p.op(ir.Sub, first, last)
	}
	if step := p.constant(p.step); p.step != 1 && p.step != -1 {
		last = p.op(ir.Add, first, p.op(ir.Mul, p.op(ir.Div, p.op(ir.Sub, last, first), step), step))
	}
	return first, last, p.op(ir.Xor, distance, p.constant(-1))
}

func (p *predicator) require(term ir.Value, trap uint16) {
	p.Append(p.Preheader(), p.New(ir.Node{Op: ir.Guard, Type: ir.Long, Cond: ir.Ge, State: p.entry, Trap: trap}, term, p.constant(0), term))
}

func (p *predicator) checkWrap() bool {
	trap := p.speculation(&p.States[p.entry], code.Predicated)
	if trap == 0 {
		return false
	}
	beyond := p.op(ir.Add, p.long(p.limit), p.constant(p.reach()+p.step))
	if p.step > 0 {
		p.require(p.op(ir.Sub, p.constant(math.MaxInt32), beyond), trap)
	} else {
		p.require(p.op(ir.Sub, beyond, p.constant(math.MinInt32)), trap)
	}
	return true
}

// degree returns 1 if an int is a linear function of the counter, 0 if it is invariant, and more otherwise. It allows one
// multiplication, so that 64 bits hold the result.
func (p *predicator) degree(v ir.Value, depth int, mayScale bool) int {
	const other = 2
	v = p.Root(v)
	switch op := p.At(v).Op; {
	case v == p.counter:
		return 1
	case p.isInvariant(p.Loop, v):
		return 0
	case depth == 0:
		return other
	case op == ir.Add || op == ir.Sub:
		return max(p.degree(p.Arg(v, 0), depth-1, mayScale), p.degree(p.Arg(v, 1), depth-1, false))
	case op == ir.Mul && mayScale && depth > 1:
		return p.degree(p.Arg(v, 0), 0, false) + p.degree(p.Arg(v, 1), 0, false)
	case op == ir.Shl && p.Range(p.Arg(v, 1)).Within(0, 8) && p.At(p.Arg(v, 1)).Op == ir.Const:
		return p.degree(p.Arg(v, 0), depth-1, false)
	default:
		return other
	}
}

func (p *predicator) at(v, counter ir.Value) ir.Value {
	switch v = p.Root(v); {
	case v == p.counter:
		return counter
	case p.isInvariant(p.Loop, v):
		return p.long(v)
	case p.At(v).Op == ir.Shl:
		return p.op(ir.Shl, p.at(p.Arg(v, 0), counter), p.Arg(v, 1))
	default:
		return p.op(p.At(v).Op, p.at(p.Arg(v, 0), counter), p.at(p.Arg(v, 1), counter))
	}
}

func (p *predicator) checkRanges() (changed bool) {
	for _, b := range p.Blocks {
		if !p.body.Dominates(b) || b.Freq < likelyShare*p.Header.Freq {
			continue
		}
		for _, v := range b.Nodes {
			n, args := p.At(v), p.Args(v)
			if n.Op != ir.Guard || n.Cond != ir.Below || p.At(args[0]).Type != ir.Int || !p.isInvariant(p.Loop, args[1]) || p.degree(args[0], indexDepth, true) != 1 {
				continue
			}
			trap := p.earlyTrap(p.entry, n, code.Predicated)
			if trap == 0 {
				continue
			}
			first, last, runs := p.ends()
			highest, terms := p.op(ir.Add, p.long(args[1]), p.constant(-1)), p.constant(0)
			for _, counter := range [...]ir.Value{first, last} {
				index := p.at(args[0], counter)
				terms = p.op(ir.Or, terms, p.op(ir.Or, index, p.op(ir.Sub, highest, index)))
			}
			p.require(p.op(ir.And, terms, runs), trap)
			n.Op, n.State, n.Aux, changed = ir.Pi, 0, b.Anchor(), true
			p.SetArgs(v, args[2])
		}
	}
	return changed
}
