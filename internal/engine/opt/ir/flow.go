package ir

import (
	"cmp"
	"slices"
)

// Loop is a natural loop.
type Loop struct {
	Header *Block
	Parent *Loop
	Blocks []*Block // in Graph.Order, with those of inner loops
	Depth  int
	Inner  bool // it holds no other loop
}

// Preheader returns the block through which the loop is entered.
func (l *Loop) Preheader() *Block { return l.Header.Preds[0] }

// Latch returns the block that jumps back.
func (l *Loop) Latch() *Block { return l.Header.Preds[1] }

// Contains reports whether a block is in the loop. A constant's block, which is nil, isn't.
func (l *Loop) Contains(b *Block) bool {
	if b == nil {
		return false
	}
	inner := b.Loop
	for inner != nil && inner.Depth > l.Depth {
		inner = inner.Parent
	}
	return inner == l
}

// Trips estimates how often the loop runs each time that it is entered.
func (l *Loop) Trips() float64 { return l.Header.Freq / max(l.Preheader().Freq, 1e-9) }

// IsHeader reports whether the block starts a loop.
func (b *Block) IsHeader() bool { return b.Loop != nil && b.Loop.Header == b }

// Depth returns how many loops the block is in.
func (b *Block) Depth() int {
	if b.Loop == nil {
		return 0
	}
	return b.Loop.Depth
}

// Dominates reports whether every path to other passes b.
func (b *Block) Dominates(other *Block) bool { return b.first <= other.first && other.first <= b.last }

// NewBlock makes an empty block.
func (g *Graph) NewBlock(freq float64) *Block {
	id := len(g.blocks)
	if id < cap(g.blocks) && g.blocks[:id+1][id] != nil {
		g.blocks = g.blocks[:id+1]
	} else {
		g.blocks = append(g.blocks, new(Block))
	}
	b := g.blocks[id]
	*b = Block{ID: id, Freq: freq, Nodes: b.Nodes[:0], Preds: b.Preds[:0], Succs: b.Succs[:0]}
	return b
}

// Link adds an edge.
func Link(from, to *Block) { from.Succs, to.Preds = append(from.Succs, to), append(to.Preds, from) }

// Jump ends a block with a Goto.
func (g *Graph) Jump(from, to *Block) {
	g.Append(from, g.New(Node{Op: Goto}))
	Link(from, to)
}

// Unlink removes an edge from its target's predecessors and phis.
func (g *Graph) Unlink(from, to *Block) {
	i := slices.Index(to.Preds, from)
	to.Preds = slices.Delete(to.Preds, i, i+1)
	for _, phi := range g.Phis(to) {
		g.SetArgs(phi, slices.Delete(g.Args(phi), i, i+1)...)
	}
}

// Only replaces a block's terminator with a Goto to one of its successors.
func (g *Graph) Only(b *Block, succ int) {
	kept := b.Succs[succ]
	for _, other := range b.Succs {
		if other != kept {
			g.Unlink(b, other)
		}
	}
	b.Succs = append(b.Succs[:0], kept)
	kept.Freq = max(kept.Freq, b.Freq)
	*g.At(b.Last()) = Node{Op: Goto, Block: b}
}

// Analyze drops the blocks that can't be reached, and finds the order, the dominators and the loops.
func (g *Graph) Analyze() {
	g.order()
	g.dominators()
	g.findLoops()
}

// order puts a block's likeliest successor right after it, and a loop's exits after the loop.
func (g *Graph) order() {
	for _, b := range g.blocks {
		b.Index = -1
	}
	g.Order = g.Order[:0]
	var visit func(b *Block)
	visit = func(b *Block) {
		b.Index = 0
		succs := b.Succs
		if len(succs) > 1 {
			var buffer [2]*Block
			succs = append(buffer[:0], succs...)
			slices.Reverse(succs)
			slices.SortStableFunc(succs, func(x, y *Block) int { return cmp.Or(x.Depth()-y.Depth(), cmp.Compare(x.Freq, y.Freq)) })
		}
		for _, s := range succs {
			if s.Index < 0 {
				visit(s)
			}
		}
		g.Order = append(g.Order, b)
	}
	visit(g.Entry)
	slices.Reverse(g.Order)
	for i, b := range g.Order {
		b.Index = i
	}
	for _, b := range g.blocks {
		if b.Index < 0 {
			for _, s := range b.Succs {
				if s.Index >= 0 && slices.Contains(s.Preds, b) {
					g.Unlink(b, s)
				}
			}
			b.Nodes, b.Succs = b.Nodes[:0], b.Succs[:0]
		}
	}
}

// dominators needs one pass, since the graph is reducible.
func (g *Graph) dominators() {
	for _, b := range g.Order {
		b.Dominator, b.Loop, b.last = nil, nil, 0
		for _, p := range b.Preds {
			if p.Index >= b.Index {
				continue
			}
			for d := b.Dominator; d != nil && d != p; {
				if d.Index > p.Index {
					d = d.Dominator
				} else {
					p = p.Dominator
				}
			}
			b.Dominator = p
		}
	}
	for _, b := range slices.Backward(g.Order[1:]) { // last counts descendants for now
		b.Dominator.last += b.last + 1
	}
	next := make([]int, len(g.Order)) // the next free number in each block's subtree
	g.Entry.first, next[0] = 0, 1
	for _, b := range g.Order[1:] {
		b.first = next[b.Dominator.Index]
		next[b.Dominator.Index] += b.last + 1
		next[b.Index], b.last = b.first+1, b.first+b.last
	}
}

func (g *Graph) findLoops() {
	g.Loops = g.Loops[:0]
	var work []*Block
	for _, header := range g.Order {
		if !slices.ContainsFunc(header.Preds, func(p *Block) bool { return p.Index >= header.Index }) {
			continue
		}
		if len(header.Preds) != 2 || !header.Dominates(header.Preds[1]) {
			panic(Bailout("irreducible loop"))
		}
		l := &Loop{Header: header, Parent: header.Loop, Depth: header.Depth() + 1, Inner: true}
		if l.Parent != nil {
			l.Parent.Inner = false
		}
		header.Loop = l
		for work = append(work, l.Latch()); len(work) > 0; {
			b := work[len(work)-1]
			if work = work[:len(work)-1]; b.Loop != l {
				b.Loop, work = l, append(work, b.Preds...)
			}
		}
		g.Loops = append(g.Loops, l)
	}
	for _, b := range g.Order {
		for l := b.Loop; l != nil; l = l.Parent {
			l.Blocks = append(l.Blocks, b)
		}
	}
}
