package ir

import (
	"github.com/kopi-jvm/kopi/internal/class/meta"
)

// StateID numbers a state. 0 is none.
type StateID int32

// State is an interpreter's frame at one place, and through Parent those of the methods that it is inlined in. It never changes.
type State struct {
	Method *meta.Method
	BCI    int32
	Parent StateID
	// Values has the frame's slots, up to the top of its operand stack. A dead one is 0.
	Values Span
	// Bare says that only the place is needed: nothing in any of the frames would catch an exception, or release a lock.
	Bare bool
	// Objects describes the removed objects that the frames can reach. Only the innermost state has them.
	Objects []ObjectState
}

// ObjectState is a removed object at one place.
type ObjectState struct {
	Object Value // a Virtual
	// Fields has a value, or 0 for the default, for each of Shape's slots. If Shape is nil the object has been made by
	// then, and this is the one value that holds it.
	Fields Span
	Shape  *Shape
	Locks  int // how often it is locked without the monitor knowing
}

// Shape describes an object that is removed.
type Shape struct {
	Class  *meta.Class
	Length int    // of an array
	Boxed  bool   // made by valueOf, and so may come from a cache
	Slots  []Node // a Store or StoreElement for each field or element that is written, with Aux as its offset or index
}

// NewState adds a state.
func (g *Graph) NewState(s State) StateID {
	g.States = append(g.States, s)
	return StateID(len(g.States) - 1)
}

// EachStateValue calls visit for each value that a state needs.
func (g *Graph) EachStateValue(id StateID, visit func(Value)) {
	each := func(span Span) {
		for _, v := range g.Values(span) {
			if v != 0 {
				visit(v)
			}
		}
	}
	if g.States[id].Bare {
		return
	}
	for _, o := range g.States[id].Objects {
		each(o.Fields)
	}
	for ; id != 0; id = g.States[id].Parent {
		each(g.States[id].Values)
	}
}

// EachUse calls visit for each argument of a node, and each value of its state.
func (g *Graph) EachUse(v Value, visit func(Value)) {
	for _, arg := range g.Args(v) {
		if arg != 0 {
			visit(arg)
		}
	}
	if id := g.At(v).State; id != 0 {
		g.EachStateValue(id, visit)
	}
}

// CountUses returns how often each value is used.
func (g *Graph) CountUses(counts []int32) []int32 {
	counts = append(counts[:0], make([]int32, len(g.Nodes))...)
	count := func(v Value) { counts[v]++ }
	for _, b := range g.Order {
		for _, v := range b.Nodes {
			g.EachUse(v, count)
		}
	}
	return counts
}
