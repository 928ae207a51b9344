package build

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
)

// merge continues at a bytecode index with all the edges that lead to it.
func (b *builder) merge(edges []edge, bci int) {
	if b.block = nil; len(edges) == 0 {
		return
	}
	if b.resume(edges[0]); len(edges) == 1 {
		return
	}
	b.block, b.count = b.NewBlock(0), 0
	for _, e := range edges {
		b.Jump(e.block, b.block)
		b.block.Freq += e.block.Freq
		b.block.Catches = b.block.Catches || e.block.Catches
		b.count += e.count
	}
	inputs := make([]ir.Value, len(edges))
	for slot := range b.slots {
		if b.slots[slot] = 0; b.isLive(slot, bci) {
			for i, e := range edges {
				inputs[i] = e.slots[slot]
			}
			b.slots[slot] = b.join(inputs)
		}
	}
}

func (b *builder) isLive(slot, bci int) bool {
	return slot >= int(b.method.Info.MaxLocals) || b.liveAt(bci).Has(slot)
}

// join returns the value in the current block that is each of the inputs in turn.
func (b *builder) join(inputs []ir.Value) ir.Value {
	if slices.Contains(inputs, 0) {
		return 0
	}
	// If all are one value, keep what every path has learnt of it.
	for common := inputs[0]; common != 0; common = b.Subject(common) {
		if !slices.ContainsFunc(inputs, func(v ir.Value) bool {
			for v != 0 && v != common {
				v = b.Subject(v)
			}
			return v == 0
		}) {
			return b.keepBelow(common, inputs)
		}
	}
	phi := b.NewPhi(b.block, b.At(inputs[0]).Type, inputs...)
	b.Meet(phi, inputs)
	return phi
}

// keepBelow returns a value that all the inputs are. If each has passed a type test of its own, the verifier knows more of
// it than the graph would, so its uses must stay below the merge.
func (b *builder) keepBelow(common ir.Value, inputs []ir.Value) ir.Value {
	n := *b.At(common)
	hidesTests := n.Class != 0 && n.Class.Get().Bottom().IsInterface() // A test may not change such a class.
	if n.Type != ir.Ref || slices.ContainsFunc(inputs, func(v ir.Value) bool { return v == common || b.At(v).Class == n.Class && !hidesTests }) {
		return common
	}
	pi := b.emit(ir.Node{Op: ir.Pi, Type: ir.Ref, Aux: b.block.Anchor()}, common)
	b.Meet(pi, inputs)
	return pi
}

func (b *builder) openLoop(r *region) {
	const unknownTrips, mostTrips = 8, 1000
	trips := float64(unknownTrips)
	if b.profile != nil {
		trips = min(1+r.backCount/max(b.count, 1), mostTrips)
	}
	if b.parent == nil && r.start == b.OSR { // The count of calls says nothing of how often this loop is entered.
		trips = max(trips, unknownTrips)
	}
	b.emit(ir.Node{Op: ir.LoopEntry, State: b.stateAt(r.start)})
	header := b.NewBlock(b.block.Freq * trips)
	b.Jump(b.block, header)
	b.block, b.count, b.loopTest = header, b.count+r.backCount, true
	for slot, v := range b.slots {
		switch {
		case v == 0 || !b.isLive(slot, r.start):
			b.slots[slot] = 0
		case slot >= frame.StackBase(b.method) || slot < int(b.method.Info.MaxLocals) && bytecode.Bits(r.stores).Has(slot):
			b.slots[slot] = b.NewPhi(header, b.At(v).Type, v)
		}
	}
	b.loops = append(b.loops, openLoop{r, header, slices.Clone(b.slots)})
}

func (b *builder) closeLoop(l openLoop) {
	edges := b.pending[l.region.number]
	b.pending[l.region.number] = nil
	if b.merge(edges, l.region.start); b.block != nil {
		b.emit(ir.Node{Op: ir.Poll, State: b.stateAt(l.region.start)})
		b.Jump(b.block, l.header)
	}
	for slot, v := range l.slots {
		if v == 0 || b.At(v).Op != ir.Phi || b.At(v).Block != l.header {
			continue
		}
		if b.block == nil {
			b.Replace(v, b.Arg(v, 0))
		} else {
			b.SetArgs(v, b.Arg(v, 0), b.slots[slot])
		}
	}
	b.block = nil
}
