package trace

import (
	"github.com/kopi-jvm/kopi/internal/gc/space"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

const (
	cacheLine = 64
	// cardBatch is how many runs of dirty cards are fetched from memory together.
	cardBatch = 16
	// slotBatch is how many slots from cards are stacked before their objects are copied.
	slotBatch = 64
)

// scanCards treats the slots on old's dirty cards as roots. Only cards that still refer to young objects end up dirty.
func (s *scavenger) scanCards(old space.Range) {
	var buffer [cardBatch]space.Range
	for old.Size() > 0 {
		runs := buffer[:0]
		for len(runs) < cardBatch {
			run := s.cards.TakeDirty(old)
			if old.Start = run.End; run.Size() == 0 {
				break
			}
			runs = append(runs, run)
		}
		s.warmCards(runs)
		for _, run := range runs {
			s.scanRun(run)
		}
	}
}

// warmCards loads the first card of each run, so that the cache misses overlap. A walk would take them one by one.
func (s *scavenger) warmCards(runs []space.Range) {
	var warmed object.Header
	for _, run := range runs {
		for line := raw.Address(0); line < space.CardSize; line += cacheLine {
			warmed |= headerAt(run.Start + line)
		}
		warmed |= headerAt(s.offsets.Covering(run.Start))
	}
	s.warmed = warmed
}

// scanRun scans exactly the slots in a run of cards, so none is stacked twice.
func (s *scavenger) scanRun(run space.Range) {
	for a := s.offsets.Covering(run.Start); a < run.End; {
		l := headerAt(a).Layout()
		for _, refs := range l.Refs {
			first, end := fields(a, refs)
			s.push(max(first, run.Start), min(end, run.End))
		}
		if l.Shape > object.PrimitiveArray {
			s.pushOthers(a, l, run)
		}
		a += sizeOf(a, l)
		if s.sp-s.bottom >= slotBatch*stackEntry {
			s.finish()
		}
	}
}
