package lower

import (
	"bytes"
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

func resumeOf(g *ir.Graph, deopt *ir.Node) code.Resume {
	if g.Traps[deopt.Trap-1].Reason == code.Exception {
		return code.Rethrow
	}
	return code.Reexecute
}

// stop records a stop here.
func (l *Lowerer) stop(s code.Stop) {
	s.PC = uint32(l.Here())
	l.stops = append(l.stops, s)
}

// stopFor describes a node's state, with the values where some registers say that they are.
func (l *Lowerer) stopFor(n *ir.Node, in *registers, resume code.Resume) code.Stop {
	stop := code.Stop{Place: l.placeOf(n.State), Trap: n.Trap, Resume: resume}
	if l.g.States[n.State].Bare {
		return stop
	}
	start := len(l.data.Bytes)
	l.writeState(n.State, in)
	if all := l.data.Bytes; bytes.Equal(all[start:], all[l.previous.start:l.previous.end]) {
		l.data.Bytes = all[:start]
	} else {
		l.previous.start, l.previous.end = start, len(all)
	}
	stop.State = uint32(l.previous.start)
	return stop
}

func (l *Lowerer) placeOf(id ir.StateID) int32 {
	if id == 0 {
		return -1
	}
	place, ok := l.placed[id]
	if !ok {
		s := &l.g.States[id]
		p := code.Place{Method: meta.NearTo(s.Method), BCI: uint16(s.BCI), Caller: l.placeOf(s.Parent)}
		if n := len(l.places); n == 0 || l.places[n-1] != p {
			l.places = append(l.places, p)
		}
		place = int32(len(l.places) - 1)
		l.placed[id] = place
	}
	return place
}

func (l *Lowerer) writeState(id ir.StateID, in *registers) {
	g, w := l.g, &l.data
	objects, arrays := g.States[id].Objects, l.frameArraysOf(id)
	var write func(v ir.Value)
	write = func(v ir.Value) {
		n, isRef := g.At(v), code.Where(0)
		if n.Type == ir.Ref {
			isRef = code.IsRef
		}
		switch {
		case v == 0 || n.Op == ir.Const && n.Aux == 0:
			w.Value(code.Dead, 0)
		case n.Op == ir.Virtual:
			i := slices.IndexFunc(objects, func(o ir.ObjectState) bool { return o.Object == v })
			if objects[i].Shape == nil {
				write(g.Values(objects[i].Fields)[0])
			} else {
				w.Value(code.Rebuilt, count(objects[:i]))
			}
		case n.Op == ir.FrameArray:
			w.Value(code.Rebuilt, count(objects)+slices.Index(arrays, v))
		case n.Op.IsConstant():
			w.Value(code.Constant|isRef, int(n.Aux))
		case in.find(v) != None:
			w.Value(code.InRegister|isRef, int(in.find(v)))
		default:
			w.Value(code.InSlot|isRef, int(l.slot(v).Value()))
		}
	}

	w.Int(count(objects) + len(arrays))
	var locked []ir.Value
	for _, o := range objects {
		if o.Shape == nil {
			locked = append(locked, slices.Repeat(g.Values(o.Fields), o.Locks)...)
			continue
		}
		w.Rebuild(code.Rebuild{Class: o.Shape.Class, Length: o.Shape.Length, Boxed: o.Shape.Boxed, Locks: o.Locks, Fields: len(o.Shape.Slots)})
		for i, slot := range o.Shape.Slots {
			offset := int(slot.Aux)
			if slot.Op == ir.StoreElement {
				offset = object.ElementsOffset + offset*slot.Kind.Size()
			}
			w.Field(offset, slot.Kind)
			write(g.Values(o.Fields)[i])
		}
	}
	for _, v := range arrays {
		w.Rebuild(code.Rebuild{Class: g.At(v).Class.Get(), Length: int(g.At(v).Aux), Elements: int(l.firstElement(v).Value())})
	}
	writeAll := func(values []ir.Value) {
		w.Int(len(values))
		for _, v := range values {
			write(v)
		}
	}
	for writeAll(locked); id != 0; id = g.States[id].Parent {
		writeAll(g.Values(g.States[id].Values))
	}
}

// count returns how many of some objects must be rebuilt.
func count(objects []ir.ObjectState) (n int) {
	for _, o := range objects {
		if o.Shape != nil {
			n++
		}
	}
	return n
}

// refs records the slots of the references that outlast the current node, and returns their place in the data.
func (l *Lowerer) refs() uint32 {
	l.liveRefs = slices.DeleteFunc(l.liveRefs, func(v ir.Value) bool { return !l.outlasts(v) })
	offsets := make([]int, 0, 32)
	for _, v := range l.liveRefs {
		offsets = l.appendRoots(offsets, v)
	}
	if len(offsets) == 0 {
		return 0
	}
	start := len(l.data.Bytes)
	l.data.Int(len(offsets))
	for _, offset := range offsets {
		l.data.Int(offset)
	}
	return uint32(start)
}
