package trace

import (
	"github.com/kopi-jvm/kopi/internal/gc/space"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Survival is the outcome of a young collection, in bytes.
type Survival struct {
	ByAge    [object.MaxAge + 1]int // what is in the survivor space
	Promoted int
}

// scavenger copies depth first, which puts an object next to its children. Its stack holds the addresses of slots that
// refer to condemned objects, each slot once. A copied object's header is Forwarded, with the copy in the upper half.
type scavenger struct {
	condemned, condemnedSpan object.Ref
	firstYoung               object.Ref
	tenuringAge              object.Header // in place, as in a header
	bottom, sp               raw.Address
	toTop, toEnd, oldTop     raw.Address
	cell                     raw.Address
	cards                    space.Cards
	offsets                  space.Offsets
	backlog                  backlog
	references               *References
	warmed                   object.Header // keeps the loads that only fill the cache from being optimized away
	survival                 Survival
}

const (
	stackEntry = 8
	// largestInlineCopy is the size up to which a loop beats a call to memmove.
	largestInlineCopy = 128
)

// Scavenge copies the live objects of Eden and From to To, or to Old if they have reached tenuringAge or To is full.
// It then empties the first two and swaps the survivor spaces. Old's reservation must have room for all young objects;
// its capacity is ignored.
func Scavenge(g *space.Generations, host Host, references *References, tenuringAge int) Survival {
	eden, from, old := g.Eden.Reserved(), g.From.Reserved(), g.Old.Filled()
	first := object.RefAt(min(eden.Start, from.Start))
	s := &scavenger{
		condemned: first, condemnedSpan: object.RefAt(max(eden.End, from.End)) - first,
		firstYoung: g.FirstYoung(), tenuringAge: object.Header(tenuringAge) << object.AgeShift,
		bottom: g.Stack.Start, sp: g.Stack.Start,
		toTop: g.To.Top(), toEnd: g.To.End(), oldTop: old.End,
		cell: g.Cell, cards: g.Cards, offsets: g.Offsets, references: references,
	}
	root := func(slot *object.Ref) {
		if s.isCondemned(*slot) {
			*slot = s.keep(*slot)
		}
	}
	root(&references.head)
	host.Roots(root)
	eachDomain(host, func(d object.Domain) { host.DomainRoots(d, root) })
	s.scanCards(old)
	s.finish()
	references.process(s)
	host.WeakRoots(func(slot *object.Ref) { *slot = s.survivor(*slot) })

	g.Old.SetTop(s.oldTop)
	g.To.SetTop(s.toTop)
	g.Eden.Empty()
	g.From.Empty()
	g.From, g.To = g.To, g.From
	g.Stack.Release()
	s.survival.Promoted = int(s.oldTop - old.End)
	return s.survival
}

func (s *scavenger) isCondemned(r object.Ref) bool { return r-s.condemned < s.condemnedSpan }

func (s *scavenger) survivor(r object.Ref) object.Ref {
	if !s.isCondemned(r) {
		return r
	}
	if h := r.Header(); h&object.Forwarded != 0 {
		return object.Ref(h >> 32)
	}
	return object.Null
}

func (s *scavenger) keep(r object.Ref) object.Ref {
	*slotAt(s.cell) = r
	s.push(s.cell, s.cell+object.RefSize)
	s.drain()
	return *slotAt(s.cell)
}

func (s *scavenger) finish() {
	for s.drainBatch(); len(s.backlog) > 0; s.drainBatch() {
		slots := s.backlog.next()
		s.push(slots.Start, slots.End)
	}
}

// push stacks the slots in a range that refer to condemned objects, so that the first is on top.
func (s *scavenger) push(first, end raw.Address) {
	for end > first {
		end -= object.RefSize
		if s.isCondemned(*slotAt(end)) {
			*raw.At[raw.Address](s.sp) = end
			s.sp += stackEntry
		}
	}
}

// pushOthers is push for the slots within a range that Layout.Refs leaves out.
func (s *scavenger) pushOthers(a raw.Address, l *object.Layout, within space.Range) {
	if isReference(l) {
		slot := s.references.referentSlot(a)
		if within.Contains(slot) && s.isCondemned(*slotAt(slot)) &&
			(s.survivor(*slotAt(slot)) != object.Null || !s.references.discover(object.RefAt(a), l.Shape)) {
			s.push(slot, slot+object.RefSize)
		}
		return
	}
	slots := tail(a, l)
	slots = s.backlog.slice(space.Range{Start: max(slots.Start, within.Start), End: min(slots.End, within.End)})
	s.push(slots.Start, slots.End)
}

// drainBatch is drain for unrelated slots. It first loads their objects in a tight loop, so that the cache misses overlap.
func (s *scavenger) drainBatch() {
	var warmed object.Header
	for entry := s.bottom; entry < s.sp; entry += stackEntry {
		warmed |= slotAt(*raw.At[raw.Address](entry)).Header()
	}
	s.warmed = warmed
	s.drain()
}

// drain updates all stacked slots, and copies what they lead to, except through the backlog.
func (s *scavenger) drain() {
	for s.sp != s.bottom {
		s.sp -= stackEntry
		slot := *raw.At[raw.Address](s.sp)
		from := slotAt(slot).Address()
		h := headerAt(from)
		if h&object.Forwarded != 0 {
			copied := object.Ref(h >> 32)
			*slotAt(slot) = copied
			if copied >= s.firstYoung {
				s.cards.Dirty(slot)
			}
			continue
		}

		l := h.Layout()
		size := sizeOf(from, l)
		to := s.toTop
		if h&object.AgeMask < s.tenuringAge && to+size <= s.toEnd {
			s.toTop = to + size
			h += 1 << object.AgeShift
			s.survival.ByAge[h.Age()] += int(size)
			s.cards.Dirty(slot)
		} else {
			to = s.oldTop
			s.oldTop = to + size
			s.offsets.Record(to, to+size)
		}
		if size <= largestInlineCopy {
			copyBlocks(to, from, size)
		} else {
			copy(raw.Bytes(to, int(size)), raw.Bytes(from, int(size)))
		}
		*raw.At[object.Header](to) = h
		*raw.At[object.Header](from) = object.Header(object.RefAt(to))<<32 | object.Forwarded
		*slotAt(slot) = object.RefAt(to)

		for _, run := range l.Refs {
			s.push(fields(to, run))
		}
		if l.Shape > object.PrimitiveArray {
			s.pushOthers(to, l, space.Range{Start: to, End: to + size})
		}
	}
}

// copyBlocks copies an object, and up to space.Overrun bytes beyond it.
func copyBlocks(to, from, size raw.Address) {
	for i := raw.Address(0); i < size; i += space.Overrun {
		target, source := raw.At[[2][16]byte](to+i), raw.At[[2][16]byte](from+i)
		target[0] = source[0]
		target[1] = source[1]
	}
}
