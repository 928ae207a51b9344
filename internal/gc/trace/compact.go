package trace

import (
	"github.com/kopi-jvm/kopi/internal/gc/space"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

const (
	// moveSize is about how many bytes are updated and then moved, while they are still in the cache.
	moveSize = 16 * raw.KiB
	// releaseSize is how many bytes of a young space are evacuated before their pages may be given back.
	releaseSize = 4 * raw.MiB
)

// compactor updates and moves each object in one pass. That works because the new place of an object follows from the
// bitmap alone, which also leaves headers as they are.
type compactor struct {
	firstMoved object.Ref // null and the dense prefix of Old lie below
	marks      space.Bitmap
	forwarding space.Forwarding
	offsets    space.Offsets
	references *References
}

// Compact slides all marked objects to the bottom of Old, whose reservation must have room for them, and empties the
// young spaces. It leaves no dead object, no dirty card and no mark. If Old's objects and the young ones that are being
// moved would take more than budget bytes, it gives young pages back as it goes.
func Compact(g *space.Generations, m *Marking, budget int) {
	occupied := g.Occupied()
	old := occupied[0]
	dense := g.Marks.NextClear(old.Start, old.End)
	c := &compactor{object.RefAt(dense), g.Marks, g.Forwarding, g.Offsets, m.references}
	moving := occupied
	moving[0].Start = dense
	top := dense
	for _, from := range moving {
		top = c.forwarding.Plan(from, top)
	}

	for _, r := range m.roots {
		*r.slot = r.value
		c.update(r.slot)
	}
	c.updateObjects(old.Start, dense, old.Start)
	release := int(top-old.Start)+g.Eden.Capacity()+g.From.Capacity() > budget
	to := c.slide(moving[0], dense, false)
	for _, young := range moving[1:] {
		to = c.slide(young, to, release)
	}

	for _, r := range occupied {
		g.Marks.Discard(r)
		g.Forwarding.Discard(r)
	}
	g.Cards.Clean(old)
	g.Old.SetTop(top)
	g.Eden.Empty()
	g.From.Empty()
}

// slide moves the live objects of from to the addresses that start at to, and returns their end there.
func (c *compactor) slide(from space.Range, to raw.Address, release bool) raw.Address {
	released := from.Start
	for a := c.marks.NextSet(from.Start, from.End); a < from.End; a = c.marks.NextSet(a, from.End) {
		size := c.updateObjects(a, c.marks.NextClear(a, min(a+moveSize, from.End)), to) - a
		copy(raw.Bytes(to, int(size)), raw.Bytes(a, int(size)))
		a, to = a+size, to+size
		if release && a-released >= releaseSize {
			raw.Discard(released, int(a-released))
			released = a
		}
	}
	return to
}

// updateObjects updates the adjacent live objects that start from a up to end and will be moved to to.
// It returns the end of the last one.
func (c *compactor) updateObjects(a, end, to raw.Address) raw.Address {
	for a < end {
		l := headerAt(a).Layout()
		for _, run := range l.Refs {
			for slot, end := fields(a, run); slot < end; slot += object.RefSize {
				c.update(slotAt(slot))
			}
		}
		if l.Shape > object.PrimitiveArray {
			c.updateOthers(a, l)
		}
		size := sizeOf(a, l)
		c.offsets.Record(to, to+size)
		a, to = a+size, to+size
	}
	return a
}

func (c *compactor) updateOthers(a raw.Address, l *object.Layout) {
	if isReference(l) {
		c.update(slotAt(c.references.referentSlot(a)))
	}
	slots := tail(a, l)
	for slot := slots.Start; slot < slots.End; slot += object.RefSize {
		c.update(slotAt(slot))
	}
}

func (c *compactor) update(slot *object.Ref) {
	if *slot >= c.firstMoved {
		*slot = c.forwarding.Of(*slot)
	}
}
