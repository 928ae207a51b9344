package pass

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
)

// New objects of one class may meet in a phi, as a box or a vector does that a loop replaces each time round. If the phi
// is all that knows each of them from there on, a copy made at the merge can't be told from it. Then only fields meet, and
// escape analysis can remove both the copy and the originals.

// splitMerges replaces such phis by copies, and reports whether there were any.
func (o *optimizer) splitMerges() bool {
	var phis []ir.Value
	for _, b := range o.Order {
		for _, phi := range o.Phis(b) {
			if o.At(phi).Type == ir.Ref && !b.Catches {
				phis = append(phis, phi)
			}
		}
	}
	for len(phis) > 0 {
		e, count := escaper{optimizer: o}, len(phis)
		if phis = e.findMerges(phis); len(phis) < count {
			continue
		}
		e.analyze(e.sharedAt)
		if phis = slices.DeleteFunc(phis, func(phi ir.Value) bool { return !e.takesOver(phi) }); len(phis) == count {
			for _, phi := range phis {
				e.split(phi)
			}
			return true
		}
	}
	return false
}

// findMerges makes candidates of the phis that choose among new objects of one class, and of those objects. It returns the phis.
func (e *escaper) findMerges(phis []ir.Value) []ir.Value {
	e.number = make([]int32, len(e.Nodes))
	models := map[ir.Value]ir.Value{} // for each candidate, an allocation of its class
	add := func(v, model ir.Value) {
		shape := e.shapeOf(model)
		e.candidates = append(e.candidates, candidate{value: v, node: *e.At(v), model: model, shape: shape, writers: make([][]*ir.Block, len(shape.Slots))})
		e.number[v], models[v] = int32(len(e.candidates)), model
	}
	for _, phi := range phis {
		for _, arg := range e.Args(phi) {
			// The copy has no state with which to reach a handler, so the originals must need none.
			if v := e.Root(arg); models[v] == 0 && e.At(v).Op != ir.NewArray && e.shapeOf(v) != nil && e.States[e.At(v).State].Bare {
				add(v, v)
			}
		}
		if model := models[e.Root(e.Arg(phi, 0))]; model != 0 { // The first input is defined earlier.
			add(phi, model)
		}
	}
	return slices.DeleteFunc(phis, func(phi ir.Value) bool {
		model := e.At(models[phi])
		return models[phi] == 0 || slices.ContainsFunc(e.Args(phi), func(arg ir.Value) bool {
			other := e.At(models[e.Root(arg)])
			return other.Op != model.Op || other.Class != model.Class
		})
	})
}

// sharedAt reports whether a node may leave something else that knows its ith argument, which is a candidate.
func (e *escaper) sharedAt(v ir.Value, i, id int) bool {
	switch op := e.At(v).Op; {
	case op == ir.Phi:
		return e.candidateOf(v) < 0
	case op == ir.ClassOf || op.IsTest() && i < 2:
		return false
	default:
		return op == ir.Lock || op == ir.Unlock || e.escapesAt(v, i, id)
	}
}

// takesOver reports whether each input of a phi is known only through it, once they have met.
func (e *escaper) takesOver(phi ir.Value) bool {
	b := e.At(phi).Block
	for edge, arg := range e.Args(phi) {
		id := e.candidateOf(e.Root(arg))
		if e.escaped[b.Index].has(id) || e.live[b.Index].has(id) ||
			slices.ContainsFunc(e.Phis(b), func(other ir.Value) bool { return other != phi && e.Root(e.Arg(other, edge)) == e.Root(arg) }) {
			return false
		}
	}
	return true
}

// writtenSlots returns those that any candidate of a class has.
func (e *escaper) writtenSlots(class *meta.Class) (slots []ir.Node) {
	for _, c := range e.candidates {
		for _, slot := range c.shape.Slots {
			if c.shape.Class == class && !slices.ContainsFunc(slots, func(s ir.Node) bool { return s.Aux == slot.Aux }) {
				slots = append(slots, slot)
			}
		}
	}
	return slots
}

func (e *escaper) split(phi ir.Value) {
	b, c := e.At(phi).Block, &e.candidates[e.candidateOf(phi)]
	made := e.New(*e.At(c.model), e.Args(c.model)...)
	nodes := []ir.Value{made}
	e.noteCopy(made, phi)
	for _, store := range e.writtenSlots(c.shape.Class) {
		load := store
		load.Op, load.Type = ir.Load, ir.TypeOf(store.Kind)
		var inputs []ir.Value
		for edge, arg := range e.Args(phi) {
			inputs = append(inputs, e.Emit(b.Preds[edge], load, e.Root(arg)))
		}
		if field := e.NewPhi(b, load.Type, inputs...); c.shape.Boxed {
			e.Args(made)[0] = field
		} else {
			nodes = append(nodes, e.New(store, made, field))
		}
	}
	for _, v := range nodes {
		e.At(v).Block = b
	}
	b.Nodes = slices.Insert(b.Nodes, len(e.Phis(b)), nodes...)
	e.Replace(phi, made)
}
