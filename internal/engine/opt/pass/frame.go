package pass

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
)

// Stack allocation. A small array that never escapes, but that a variable indexes, can't be replaced by its elements.
// It lives in slots of the frame instead. No phi names it, so one run of its allocation is dead when the next comes.

const (
	longestFrameArray = 64
	// The bytes that all such arrays may add to a frame. A method that calls itself gets few, to keep its depth.
	frameArrayBytes, recursiveFrameArrayBytes = 1024, 64
)

// smallArray returns the length and the size of the array that a node makes, if that could live in the frame.
func (o *optimizer) smallArray(v ir.Value) (length, bytes int, ok bool) {
	n := o.At(v)
	if n.Op != ir.NewArray || n.Class == 0 {
		return 0, 0, false
	}
	c, isConst := o.ConstOf(o.Arg(v, 1))
	return int(c), int(c) << n.Class.Get().ElementShift, isConst && c > 0 && c <= longestFrameArray
}

// comparesIdentity reports whether a node's ith argument is one side of == or !=.
func comparesIdentity(n *ir.Node, i int) bool { return n.Op.IsTest() && n.Cond.IsEquality() && i < 2 }

// worksInFrame reports whether a node's ith argument may be an array in the frame.
func worksInFrame(n *ir.Node, i int) bool {
	switch n.Op {
	case ir.LoadElement, ir.StoreElement, ir.VectorLoad, ir.VectorStore:
		return i == 0
	default:
		return comparesIdentity(n, i)
	}
}

// allocateInFrame runs when no Pi is left, and after the passes that know only arrays in the heap.
func (o *optimizer) allocateInFrame() bool {
	if !o.EliminateAllocations {
		return false
	}
	var arrays []ir.Value
	o.eachNode(func(v ir.Value) {
		if _, _, ok := o.smallArray(v); ok {
			arrays = append(arrays, v)
		}
	})
	if len(arrays) == 0 {
		return false
	}
	escapes := make([]bool, len(o.Nodes))
	o.eachNode(func(v ir.Value) {
		for i, arg := range o.Args(v) {
			escapes[arg] = escapes[arg] || !worksInFrame(o.At(v), i)
		}
	})
	room := frameArrayBytes
	if slices.ContainsFunc(o.Calls, func(c ir.CallInfo) bool { return c.Method == o.Method }) {
		room = recursiveFrameArrayBytes
	}
	for _, v := range arrays {
		if length, bytes, _ := o.smallArray(v); !escapes[v] && bytes <= room {
			n := o.At(v)
			n.Op, n.Aux, n.State, room = ir.FrameArray, int64(length), 0, room-bytes
			o.SetArgs(v)
		}
	}
	o.eachNode(func(v ir.Value) { // Nothing else can be the same array.
		if args := o.Args(v); comparesIdentity(o.At(v), 0) && (o.At(args[0]).Op == ir.FrameArray || o.At(args[1]).Op == ir.FrameArray) {
			args[0], args[1] = o.Int(int(args[0])), o.Int(int(args[1]))
		}
	})
	return false
}
