package trace

import (
	"sort"
	"sync"

	"github.com/kopi-jvm/kopi/internal/gc/gang"
	"github.com/kopi-jvm/kopi/internal/gc/space"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// pieceSize is about how many bytes are updated and then moved, while they are still in the cache.
const pieceSize = 128 * raw.KiB

// compactor updates and moves each object in one pass. That works because the new place of an object follows from the
// bitmap alone, which also leaves headers as they are.
type compactor struct {
	firstMoved object.Ref // null and the dense prefix of Old lie below
	marks      space.Bitmap
	forwarding space.Forwarding
	offsets    space.Offsets
	references *References
	pieces     []*piece // in the order of their destinations
	oldPieces  int
	release    bool
}

// piece is whole objects that one worker moves. Only the move has to wait for the pieces that are in its way.
type piece struct {
	from  space.Range // starts with a live object
	to    raw.Address
	moved sync.WaitGroup
}

// Compact slides all marked objects to the bottom of Old, whose reservation must have room for them, and empties the
// young spaces. It leaves no dead object, no dirty card and no mark. If Old's objects and the young ones that are being
// moved would take more than budget bytes, it gives young pages back as it goes.
func Compact(g *space.Generations, m *Marking, budget int) {
	occupied := g.Occupied()
	old := occupied[0]
	dense := g.Marks.NextClear(old.Start, old.End)
	c := &compactor{firstMoved: object.RefAt(dense), marks: g.Marks, forwarding: g.Forwarding, offsets: g.Offsets, references: m.references}
	moving := occupied
	moving[0].Start = dense
	top := dense
	for _, from := range moving {
		top = c.forwarding.Plan(from, top)
	}
	c.release = int(top-old.Start)+g.Eden.Capacity()+g.From.Capacity() > budget
	c.divide(old, c.offsets.Covering)
	c.oldPieces = len(c.pieces)
	for _, young := range occupied[1:] {
		c.divide(young, func(a raw.Address) raw.Address { return c.marks.NextClear(a, young.End) })
	}

	for _, r := range m.roots {
		*r.slot = r.value
		c.update(r.slot)
	}
	gang.Each(len(m.workers), len(c.pieces), c.slide)

	for _, r := range occupied {
		g.Marks.Discard(r)
		g.Forwarding.Discard(r)
	}
	g.Cards.Clean(old)
	g.Old.SetTop(top)
	g.Eden.Empty()
	g.From.Empty()
}

// divide makes pieces of a space. boundary gives an address near that of a card which is not inside a live object.
func (c *compactor) divide(filled space.Range, boundary func(raw.Address) raw.Address) {
	for a, card := filled.Start, filled.Start; ; {
		if a = c.marks.NextSet(a, filled.End); a == filled.End {
			return
		}
		end := a
		for end <= a {
			if card = raw.AlignUp(max(a, card)+1, pieceSize); card < filled.End {
				end = boundary(card)
			} else {
				end = filled.End
			}
		}
		first := object.RefAt(a)
		c.update(&first)
		p := &piece{from: space.Range{Start: a, End: end}, to: first.Address()}
		p.moved.Add(1)
		c.pieces, a = append(c.pieces, p), end
	}
}

// slide updates and moves a piece.
func (c *compactor) slide(index int) {
	p := c.pieces[index]
	defer p.moved.Done()
	to, end := p.to, p.from.End
	for a := p.from.Start; a < end; a = c.marks.NextSet(a, end) {
		size := c.updateObjects(a, c.marks.NextClear(a, end), to) - a
		a, to = a+size, to+size
	}

	earlier := c.pieces[:min(index, c.oldPieces)]
	for i := sort.Search(len(earlier), func(i int) bool { return earlier[i].from.End > p.to }); i < len(earlier) && earlier[i].from.Start < to; i++ {
		earlier[i].moved.Wait()
	}
	to = p.to
	for a := p.from.Start; a < end; a = c.marks.NextSet(a, end) {
		size := c.marks.NextClear(a, end) - a
		if to != a {
			copy(raw.Bytes(to, int(size)), raw.Bytes(a, int(size)))
		}
		a, to = a+size, to+size
	}
	if c.release && index >= c.oldPieces {
		raw.Discard(p.from.Start, p.from.Size())
	}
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
