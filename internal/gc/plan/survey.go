package plan

import (
	"github.com/kopi-jvm/kopi/internal/gc/space"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Survey is a picture of the heap between two pauses.
type Survey struct {
	Ages        []int // the bytes of each age that the last collection left in the survivor space
	TenuringAge int
	// Cells divide the old generation, in address order. G1's are its regions, or runs of them if there are too many.
	Cells              []Cell
	CellSize           int
	Holes, LargestHole int
}

// Cell is a part of the old generation.
type Cell struct {
	Used      int
	Candidate bool // a mixed collection is to evacuate it
	Unswept   bool // Used still counts its dead objects and its holes
}

// Survey divides the old generation into about so many cells. The caller must not hold up a pause.
func (p *Plan) Survey(cells int) Survey {
	p.pausing.Lock()
	defer p.pausing.Unlock()
	g, ages := p.spaces, p.survival.ByAge
	if g.From.Used() == 0 {
		clear(ages[:])
	}
	s := Survey{Ages: ages[:], TenuringAge: p.tenuringAge, CellSize: raw.PageSize}
	regional, _ := p.strategy.(*g1)
	if regional != nil {
		s.CellSize = p.RegionSize()
	}
	for g.Old.Capacity()/s.CellSize > cells {
		s.CellSize *= 2
	}
	size, filled := raw.Address(s.CellSize), g.Old.Filled()
	base := filled.Start &^ (size - 1)
	s.Cells = make([]Cell, (max(g.Old.End(), filled.End)-base+size-1)/size)
	each := func(r space.Range, visit func(c *Cell, bytes int)) {
		for a := r.Start; a < r.End && int((a-base)/size) < len(s.Cells); a = a&^(size-1) + size {
			visit(&s.Cells[(a-base)/size], int(min(r.End, a&^(size-1)+size)-a))
		}
	}
	each(filled, func(c *Cell, bytes int) { c.Used = bytes })
	each(g.Unswept, func(c *Cell, _ int) { c.Unswept = true })
	g.Free.EachHole(func(hole space.Range) {
		s.Holes, s.LargestHole = s.Holes+1, max(s.LargestHole, hole.Size())
		each(hole, func(c *Cell, bytes int) { c.Used -= bytes })
	})
	if regional != nil {
		for _, r := range regional.candidates {
			each(space.Range{Start: r.start, End: r.start + 1}, func(c *Cell, _ int) { c.Candidate = true })
		}
	}
	return s
}

// PoolOf returns the index in Pools of the one that holds an address of the heap.
func (p *Plan) PoolOf(a raw.Address) int {
	switch {
	case p.spaces.Eden.Reserved().Contains(a):
		return 0
	case p.IsYoung(a):
		return 1
	default:
		return 2
	}
}
