package trace

import (
	"math"
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// ReferenceFields locates the fields of java.lang.ref.Reference and SoftReference.
type ReferenceFields struct {
	Referent, Next, Discovered, Timestamp object.Offset
	// Clock, if set, publishes SoftReference.clock after each collection. The clock starts at 0.
	Clock func(nowMillis int64)
}

// References finds java.lang.ref.Reference objects during a trace, decides their fate after it, and owns the pending
// list, which is linked through Discovered.
type References struct {
	Fields ReferenceFields

	pending     atomic.Uint32
	head        object.Ref // stands for pending during a collection, as a root
	clock       int64
	softCutoff  int64 // a soft reference that was last used before this is treated as weak
	keptSoft    bool
	discovering bool
	found       [object.PhantomReference - object.SoftReference + 1][]object.Ref
}

// tracer is a trace as reference processing sees it.
type tracer interface {
	// survivor returns the reference by which an object is now known, or null if it has not been reached.
	survivor(r object.Ref) object.Ref
	// keep makes an object live, and returns the reference by which it is now known.
	keep(r object.Ref) object.Ref
	// finish reaches all that the kept objects lead to.
	finish()
}

// TakePending empties the pending list and returns its head.
func (p *References) TakePending() object.Ref { return object.Ref(p.pending.Swap(0)) }

// HasPending reports whether the pending list has any element.
func (p *References) HasPending() bool { return p.pending.Load() != 0 }

// Begin starts a collection, which keeps the referents of soft references that were used in the last softMillis before
// the previous one. With a negative softMillis it keeps none.
func (p *References) Begin(softMillis int64) {
	p.softCutoff = p.clock - softMillis
	if softMillis < 0 {
		p.softCutoff = math.MaxInt64
	}
	p.head = object.Ref(p.pending.Load())
	p.discovering, p.keptSoft = true, false
}

// End finishes a collection, once all objects are in their places.
func (p *References) End(nowMillis int64) {
	p.pending.Store(uint32(p.head))
	p.clock = nowMillis
	if p.Fields.Clock != nil {
		p.Fields.Clock(nowMillis)
	}
}

// KeptSoft reports whether the last collection spared any referent because its soft reference was used recently.
func (p *References) KeptSoft() bool { return p.keptSoft }

func (p *References) referentSlot(a raw.Address) raw.Address {
	return a + raw.Address(p.Fields.Referent)
}

// discover is offered a Reference whose referent has not been reached. If it declines, the referent is a strong field.
func (p *References) discover(r object.Ref, shape object.Shape) bool {
	switch {
	case !p.discovering, shape == object.FinalReference && r.Field(p.Fields.Next) != object.Null:
		return false
	case shape == object.SoftReference && object.Get[int64](r, p.Fields.Timestamp) >= p.softCutoff:
		p.keptSoft = true
		return false
	}
	list := &p.found[shape-object.SoftReference]
	*list = append(*list, r)
	return true
}

// process runs when all strongly reachable objects have been reached. References that are reached only through a
// finalizable object keep their referents until a later collection, as on HotSpot.
func (p *References) process(t tracer) {
	p.discovering = false
	p.clear(t, object.SoftReference)
	p.clear(t, object.WeakReference)
	// All are judged before any is resurrected, so that objects in a cycle are finalized together.
	for _, r := range p.takeDead(t, object.FinalReference) {
		r.SetField(p.Fields.Referent, t.keep(r.Field(p.Fields.Referent)))
		r.SetField(p.Fields.Next, r)
		p.enqueue(r)
	}
	t.finish()
	p.clear(t, object.PhantomReference)
}

func (p *References) clear(t tracer, shape object.Shape) {
	for _, r := range p.takeDead(t, shape) {
		r.SetField(p.Fields.Referent, object.Null)
		p.enqueue(r)
	}
}

// takeDead updates the discovered references of a shape whose referents were reached, and returns the others.
func (p *References) takeDead(t tracer, shape object.Shape) []object.Ref {
	found := p.found[shape-object.SoftReference]
	p.found[shape-object.SoftReference] = nil
	dead := found[:0]
	for _, r := range found {
		if referent := t.survivor(r.Field(p.Fields.Referent)); referent != object.Null {
			r.SetField(p.Fields.Referent, referent)
		} else {
			dead = append(dead, r)
		}
	}
	return dead
}

func (p *References) enqueue(r object.Ref) {
	r.SetField(p.Fields.Discovered, p.head)
	p.head = r
}
