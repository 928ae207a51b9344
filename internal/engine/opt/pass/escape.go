package pass

import (
	"math/bits"
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

// Partial escape analysis. An object is virtual from its allocation until some path lets it escape, and is made just
// there. A round first finds, for each block, which objects may have escaped and which are still needed, and then
// replaces the virtual ones by their fields. An object that is stored in another waits for the next round, by when
// that store is gone or has moved.

const (
	escapeRounds = 4
	longestArray = 32
)

// candidate is an allocation that may become virtual.
type candidate struct {
	value ir.Value
	node  ir.Node // as it was
	shape *ir.Shape
	// writers holds, for each slot, the blocks that store to it.
	writers [][]*ir.Block
	// confined says that it escapes only to callees that don't keep it, so that its locks stay elided once it is made.
	confined bool
	// early says that a confined one is made where the bytecode makes it, and loses only its locks.
	early bool
	model ir.Value // of a phi: one of the allocations that meet in it
}

type set []uint64

func (s set) has(i int) bool { return s[i/64]>>(i%64)&1 != 0 }
func (s set) add(i int)      { s[i/64] |= 1 << (i % 64) }
func (s set) remove(i int)   { s[i/64] &^= 1 << (i % 64) }

// union adds the members of other that aren't in except, and reports whether any are new.
func (s set) union(other, except set) (grew bool) {
	for w := range s {
		word := other[w]
		if except != nil {
			word &^= except[w]
		}
		grew = grew || word&^s[w] != 0
		s[w] |= word
	}
	return grew
}

func (s set) each(visit func(int)) {
	for w, word := range s {
		for ; word != 0; word &= word - 1 {
			visit(w*64 + bits.TrailingZeros64(word))
		}
	}
}

type escaper struct {
	*optimizer
	candidates []candidate
	number     []int32 // by value: its candidate plus one
	// By block: the candidates that may have escaped at its start, and those that are used from there on.
	escaped, live []set
}

func (o *optimizer) escapeAnalysis() bool {
	mayWait := true
	for round := 1; o.EliminateAllocations || o.EliminateLocks; round++ {
		if o.EliminateAllocations && o.splitMerges() {
			o.simplify()
		}
		e := escaper{optimizer: o}
		waiting := e.findCandidates(mayWait && round < escapeRounds)
		if mayWait = len(e.candidates) > 0; mayWait {
			e.findConfined()
			if e.analyze(e.escapesAt); e.keepInPlace() {
				e.analyze(e.escapesAt)
			}
			e.replace()
			o.simplify()
		}
		if !waiting {
			break
		}
	}
	return false
}

func (e *escaper) candidateOf(v ir.Value) int {
	if int(v) >= len(e.number) {
		return -1
	}
	return int(e.number[v]) - 1
}

func (e *escaper) shapeOf(v ir.Value) *ir.Shape {
	n := e.At(v)
	c := n.Class.Get()
	switch {
	case n.Is(ir.Sunk):
	case n.Op == ir.New && c.Shape == object.Instance && !c.Is(meta.Finalizable):
		return &ir.Shape{Class: c}
	case n.Op == ir.Box:
		return &ir.Shape{Class: c, Boxed: true, Slots: []ir.Node{{Op: ir.Store, Kind: n.Kind, Aux: object.HeaderSize}}}
	case n.Op == ir.NewArray && c != nil:
		if length, ok := e.ConstOf(e.Arg(v, 1)); ok && length >= 0 && length <= longestArray {
			return &ir.Shape{Class: c, Length: int(length)}
		}
	}
	return nil
}

// findCandidates reports whether any were left for a later round.
func (e *escaper) findCandidates(mayWait bool) (waiting bool) {
	e.number = make([]int32, len(e.Nodes))
	var found []candidate
	for _, b := range e.Order {
		for _, v := range b.Nodes {
			if e.At(v).Op.IsAllocation() {
				if shape := e.shapeOf(v); shape != nil {
					found = append(found, candidate{value: v, node: *e.At(v), shape: shape, writers: make([][]*ir.Block, len(shape.Slots))})
					e.number[v] = int32(len(found))
				}
			}
		}
	}
	if e.candidates = found; len(found) == 0 {
		return false
	}

	excluded := make([]bool, len(found))
	indexed, escapes := slices.Clone(excluded), slices.Clone(excluded)
	for _, b := range e.Order {
		for _, v := range b.Nodes {
			n, args := e.At(v), e.Args(v)
			for i, arg := range args {
				id := e.candidateOf(e.Root(arg))
				if id < 0 || !e.escapesAt(v, i, id) {
					continue
				}
				if worksInFrame(n, i) {
					indexed[id] = true
				} else {
					escapes[id] = true
				}
				if container := e.candidateOf(e.Root(args[0])); mayWait && (n.Op == ir.Store || n.Op == ir.StoreElement) && container >= 0 && container != id {
					excluded[id], waiting = true, true
				}
			}
		}
	}
	// An array that can live in the frame stays as it is. Made on several paths, it would meet itself in a phi.
	e.exclude(func(id int) bool { return excluded[id] || indexed[id] && !escapes[id] && !found[id].shape.Boxed })
	return waiting
}

func (e *escaper) exclude(drops func(id int) bool) {
	var rest []candidate
	for id := range e.candidates {
		c := &e.candidates[id]
		if e.number[c.value] = 0; !drops(id) {
			rest = append(rest, *c)
			e.number[c.value] = int32(len(rest))
		}
	}
	e.candidates = rest
}

// needsState reports whether a candidate that is made in a block must be able to throw into handlers there.
func (e *escaper) needsState(c *candidate, b *ir.Block) bool {
	return b.Catches || !e.States[c.node.State].Bare
}

// keepInPlace stops the allocations from moving that would go where they lack a state that they need, which only a call
// can lend. It reports whether there were any.
func (e *escaper) keepInPlace() (found bool) {
	stateless, made := make([]bool, len(e.candidates)), make(set, len(e.candidates)/64+1)
	for _, b := range e.Order {
		copy(made, e.escaped[b.Index])
		need := func(id int, hasState bool) {
			stateless[id] = stateless[id] || !made.has(id) && !hasState && e.needsState(&e.candidates[id], b)
			made.add(id)
		}
		for _, v := range b.Nodes[len(e.Phis(b)):] {
			if id := e.candidateOf(v); id >= 0 {
				made.remove(id)
			}
			for i, arg := range e.Args(v) {
				if id := e.candidateOf(e.Root(arg)); id >= 0 && e.escapesAt(v, i, id) {
					need(id, e.At(v).Op == ir.Call)
				}
			}
		}
		if len(b.Succs) == 1 {
			e.eachNeededAfter(b, func(id int) { need(id, false) })
		}
	}
	e.exclude(func(id int) bool {
		c := &e.candidates[id]
		c.early = stateless[id] || !e.EliminateAllocations
		found = found || c.early
		return c.early && !c.confined
	})
	return found
}

// eachNeededAfter visits the candidates that must exist when a block goes on to its one successor.
func (e *escaper) eachNeededAfter(b *ir.Block, visit func(id int)) {
	succ := b.Succs[0]
	edge := slices.Index(succ.Preds, b)
	for _, phi := range e.Phis(succ) {
		if id := e.candidateOf(e.Root(e.Arg(phi, edge))); id >= 0 {
			visit(id)
		}
	}
	e.live[succ.Index].each(func(id int) {
		if e.escaped[succ.Index].has(id) {
			visit(id)
		}
	})
}

// findConfined looks at the callees of the candidates that are locked.
func (e *escaper) findConfined() {
	if !e.EliminateLocks {
		return
	}
	var uses []int32
	e.eachNode(func(v ir.Value) {
		if e.At(v).Op != ir.Lock {
			return
		}
		if id := e.candidateOf(e.Root(e.Arg(v, 0))); id >= 0 {
			if e.candidates[id].confined = true; uses == nil {
				uses = e.CountUses(nil)
			}
		}
	})
	if uses == nil {
		return
	}
	e.eachNode(func(v ir.Value) {
		for i, arg := range e.Args(v) {
			if id := e.candidateOf(e.Root(arg)); id >= 0 && e.candidates[id].confined && e.escapesAt(v, i, id) {
				e.candidates[id].confined = e.At(v).Op == ir.Call && e.onlyBorrows(v, i, uses[v] > 0)
			}
		}
	})
}

// escapesAt reports whether a node needs its ith argument, which is a candidate, to exist.
func (e *escaper) escapesAt(v ir.Value, i, id int) bool {
	n, shape := e.At(v), e.candidates[id].shape
	switch n.Op {
	case ir.Pi:
		return false
	case ir.Load, ir.Store:
		return i != 0 || shape.Class.IsArray() || shape.Boxed && n.Op == ir.Store || n.Aux >= int64(shape.Class.Size)
	case ir.LoadElement, ir.StoreElement:
		index, ok := e.ConstOf(e.Arg(v, 1))
		return i != 0 || !ok || index < 0 || index >= int64(shape.Length)
	case ir.Lock, ir.Unlock:
		return !e.EliminateLocks || shape.Boxed
	case ir.Guard, ir.If, ir.Select:
		if i == 2 && n.Op == ir.Guard {
			return false
		}
		return !comparesIdentity(n, i) || shape.Boxed
	default:
		return true
	}
}

// slotOf returns the slot that an access is to, or -1 if nothing is ever stored there.
func (e *escaper) slotOf(c *candidate, v ir.Value) (slot int, place int64) {
	n := e.At(v)
	if place = n.Aux; n.Op == ir.LoadElement || n.Op == ir.StoreElement {
		place, _ = e.ConstOf(e.Arg(v, 1))
	}
	return slices.IndexFunc(c.shape.Slots, func(s ir.Node) bool { return s.Aux == place }), place
}

func (e *escaper) analyze(escapesAt func(v ir.Value, i, id int) bool) {
	words := len(e.candidates)/64 + 1
	sets := func() []set {
		all, bits := make([]set, len(e.Order)), make(set, words*len(e.Order))
		for i := range all {
			all[i] = bits[i*words : (i+1)*words]
		}
		return all
	}
	e.escaped, e.live = sets(), sets()
	defined, escapes := sets(), sets()
	for _, b := range e.Order {
		for _, v := range b.Nodes {
			n := e.At(v)
			use := func(at *ir.Block, id int) {
				if id >= 0 && e.candidates[id].node.Block != at {
					e.live[at.Index].add(id)
				}
			}
			for i, arg := range e.Args(v) {
				id, at := e.candidateOf(e.Root(arg)), b
				if id < 0 || n.Op == ir.Pi {
					continue
				}
				if n.Op == ir.Phi {
					at = b.Preds[i]
				}
				if use(at, id); escapesAt(v, i, id) {
					escapes[at.Index].add(id)
				} else if n.Op == ir.Store || n.Op == ir.StoreElement {
					e.noteStore(&e.candidates[id], v)
				}
			}
			if n.State != 0 {
				e.EachStateValue(n.State, func(v ir.Value) { use(b, e.candidateOf(e.Root(v))) })
			}
			if id := e.candidateOf(v); id >= 0 {
				if defined[b.Index].add(id); e.candidates[id].early {
					escapes[b.Index].add(id)
				}
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for i, b := range e.Order {
			back := e.Order[len(e.Order)-1-i]
			for _, s := range back.Succs {
				changed = e.live[back.Index].union(e.live[s.Index], defined[back.Index]) || changed
			}
			for _, p := range b.Preds {
				changed = e.escaped[i].union(e.escaped[p.Index], defined[p.Index]) || changed
				changed = e.escaped[i].union(escapes[p.Index], nil) || changed
			}
		}
	}
}

func (e *escaper) noteStore(c *candidate, store ir.Value) {
	n := e.At(store)
	slot, place := e.slotOf(c, store)
	if slot < 0 {
		slot = len(c.shape.Slots)
		c.shape.Slots = append(c.shape.Slots, ir.Node{Op: n.Op, Kind: n.Kind, Alias: n.Alias, Aux: place})
		c.writers = append(c.writers, nil)
	}
	c.writers[slot] = append(c.writers[slot], n.Block)
}
