package pass

import (
	"maps"
	"slices"
	"unique"

	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
)

// For a graph that keeps notes, the allocations and locks that were parsed are compared with those that the passes leave.
// Nothing here changes the code.

// parsed has the nodes of the graph's notes, in the same order.
type parsed struct {
	allocations, locks []ir.Value
	runs               []float64 // of each allocation
	// copies leads from an object to the nodes that escape analysis has put in its place.
	copies map[ir.Value][]ir.Value
}

func (o *optimizer) className(v ir.Value) string {
	if c := o.At(v).Class.Get(); c != nil {
		return unique.Make(c.TypeName()).Value()
	}
	return "unknown"
}

func (o *optimizer) noteParsed() {
	if o.Notes == nil {
		return
	}
	p := &parsed{copies: map[ir.Value][]ir.Value{}}
	o.parsed = p
	o.eachNode(func(v ir.Value) {
		switch n := o.At(v); n.Op {
		case ir.New, ir.NewArray, ir.Box:
			s := &o.States[n.State]
			p.allocations, p.runs = append(p.allocations, v), append(p.runs, n.Block.Freq)
			o.Notes.Allocations = append(o.Notes.Allocations, ir.AllocationNote{Site: ir.SiteAt(s.Method, int(s.BCI)), Class: o.className(v)})
		case ir.Lock:
			s := &o.States[n.State] // which is after a monitorenter
			p.locks = append(p.locks, v)
			o.Notes.Locks = append(o.Notes.Locks, ir.LockNote{Site: ir.SiteAt(s.Method, max(int(s.BCI)-1, 0)), Class: o.className(o.Arg(v, 0))})
		}
	})
}

// noteCopy records that a node stands for an object, or for all that meet in a phi.
func (o *optimizer) noteCopy(made, original ir.Value) {
	if o.parsed == nil {
		return
	}
	copies := o.parsed.copies
	copies[original] = append(copies[original], made)
	if o.At(original).Op == ir.Phi {
		for _, arg := range o.Args(original) {
			copies[o.Root(arg)] = append(copies[o.Root(arg)], original)
		}
	}
}

// closure returns a value and all that next leads to from it.
func closure(v ir.Value, next func(ir.Value) []ir.Value) []ir.Value {
	all, seen := []ir.Value{v}, map[ir.Value]bool{v: true}
	for i := 0; i < len(all); i++ {
		for _, other := range next(all[i]) {
			if !seen[other] {
				all, seen[other] = append(all, other), true
			}
		}
	}
	return all
}

type use struct {
	user  ir.Value
	index int
}

type explainer struct {
	*optimizer
	blocks map[ir.Value]*ir.Block // of the nodes that are left
	uses   map[ir.Value][]use     // of references
}

func (o *optimizer) noteOutcomes() {
	if o.parsed == nil || len(o.parsed.allocations)+len(o.parsed.locks) == 0 {
		return
	}
	scratch := *o // so that what it learns of callees is not among the code's dependencies
	scratch.fates, scratch.dependencies = maps.Clone(o.fates), nil
	e := explainer{&scratch, map[ir.Value]*ir.Block{}, map[ir.Value][]use{}}
	for _, b := range o.Order {
		for _, v := range b.Nodes {
			if op := o.At(v).Op; op.IsAllocation() || op == ir.Lock || op == ir.FrameArray {
				e.blocks[v] = b
			}
			for i, arg := range o.Args(v) {
				if o.At(arg).Type == ir.Ref {
					e.uses[arg] = append(e.uses[arg], use{v, i})
				}
			}
		}
	}
	for i, v := range o.parsed.locks {
		o.Notes.Locks[i].Removed = e.blocks[v] == nil
	}
	for i, v := range o.parsed.allocations {
		o.Notes.Allocations[i].Escape, o.Notes.Allocations[i].Outcome = e.outcome(v, o.parsed.runs[i])
	}
}

func (e *explainer) outcome(v ir.Value, parsedRuns float64) (ir.Escape, ir.Outcome) {
	const mostly = 0.9
	made := closure(v, func(v ir.Value) []ir.Value { return e.parsed.copies[v] })
	made = slices.DeleteFunc(made, func(v ir.Value) bool { return e.blocks[v] == nil })
	if len(made) == 0 {
		return ir.NoEscape, ir.Removed
	}
	if e.At(made[0]).Op == ir.FrameArray {
		return ir.NoEscape, ir.InFrame
	}
	escape, runs := ir.NoEscape, 0.0
	for _, v := range made {
		if runs += e.blocks[v].Freq; escape != ir.GlobalEscape {
			escape = e.escapeOf(v, escape)
		}
	}
	if made[0] != v && runs < mostly*parsedRuns {
		return escape, ir.Deferred
	}
	return escape, ir.InHeap
}

// escapeOf widens a state by the uses of an object. One that is stored in another new object goes where that one does, and
// anywhere once it may have been read back.
func (e *explainer) escapeOf(object ir.Value, escape ir.Escape) ir.Escape {
	holders := map[ir.Value]bool{}
	closure(object, func(v ir.Value) (next []ir.Value) {
		for _, u := range e.uses[v] {
			n := e.At(u.user)
			switch {
			case escape == ir.GlobalEscape:
				return nil
			case n.Op == ir.Phi || (n.Op == ir.Select || n.Op == ir.Guard) && u.index >= 2:
				next, holders[u.user] = append(next, u.user), holders[v]
			case n.Op == ir.Call:
				if escape = ir.ArgEscape; holders[v] || e.At(v).Class == 0 || !e.At(v).Is(ir.Exact) || !e.onlyBorrows(u.user, u.index, len(e.uses[u.user]) > 0) {
					escape = ir.GlobalEscape
				}
			case (n.Op.IsStore() || n.Op.IsAtomic()) && u.index > 0:
				if holder := e.Arg(u.user, 0); e.At(holder).Op == ir.New || e.At(holder).Op == ir.NewArray {
					next, holders[holder] = append(next, holder), true
				} else {
					escape = ir.GlobalEscape
				}
			case n.Op == ir.Return || n.Op == ir.Throw || holders[v] && n.Type == ir.Ref:
				escape = ir.GlobalEscape
			}
		}
		return next
	})
	return escape
}
