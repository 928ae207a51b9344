package space

import (
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// MostRegions is how many regions can be told apart by their ranks, which leave a 16-bit entry's top bit clear.
const MostRegions = math.MaxInt16

// Regions divides the old generation into equal parts, of which some are candidates for evacuation. A region owns the
// objects that start in it, so an object may reach into the next region or, if it is humongous, across many.
//
// Each candidate has a rank above 0, and the highest go first. That makes the remembered set two bytes for each card:
// the highest rank that the card refers to. Evacuating that rank scans the card, which finds the next highest.
type Regions struct {
	// Shift is the logarithm of a region's size. A region's number is its address shifted by it.
	Shift uint

	g                 *Generations
	ranks, remembered raw.Address
}

// NewRegions maps the tables for regions whose size is a power of two.
func (g *Generations) NewRegions(size int) (*Regions, error) {
	r := &Regions{Shift: uint(bits.Len(uint(size)) - 1), g: g}
	var err error
	if r.ranks, err = g.reserve(raw.Map, 2*int(raw.HeapLimit>>r.Shift)); err == nil {
		r.remembered, err = g.reserve(raw.Map, 2*int(g.Old.reserved.End/CardSize))
	}
	return r, err
}

func (r *Regions) rank(a raw.Address) *uint16 { return raw.At[uint16](r.ranks + a>>(r.Shift%64)*2) }

// Rank returns the rank of the region at any address of the heap. It is 0 for null and young objects too.
func (r *Regions) Rank(a raw.Address) int { return int(*r.rank(a)) }

// SetRank ranks the region at an address. A candidate must hold no hole that is in the free list.
func (r *Regions) SetRank(a raw.Address, rank int) { *r.rank(a) = uint16(rank) }

// Remember notes that an old slot refers into a candidate. It is safe for concurrent use.
func (r *Regions) Remember(slot raw.Address, rank int) {
	entry := r.remembered + slot/CardSize*2
	pair, shift := raw.At[atomic.Uint32](entry&^3), entry&2*8
	for {
		old := pair.Load()
		if int(uint16(old>>shift)) >= rank || pair.CompareAndSwap(old, old&^(math.MaxUint16<<shift)|uint32(rank)<<shift) {
			return
		}
	}
}

// Recall forgets and dirties the cards in a range that refer to a rank of at least lowest. The range starts on a page.
func (r *Regions) Recall(within Range, lowest int) {
	// One addition compares four entries, by carrying into the top bits.
	const ones, tops = 0x0001_0001_0001_0001, 0x8000_8000_8000_8000
	bias := uint64(MostRegions+1-lowest) * ones
	fours := raw.Slice[uint64](r.remembered+within.Start/CardSize*2, (within.Size()+4*CardSize-1)/(4*CardSize))
	for i, four := range fours {
		for due := (four + bias) & tops; due != 0; due &= due - 1 {
			place := bits.TrailingZeros64(due) / 16
			fours[i] &^= math.MaxUint16 << (16 * place)
			r.g.Cards.Dirty(within.Start + raw.Address(4*i+place)*CardSize)
		}
	}
}

// Clear leaves no candidate, and gives the tables' pages back.
func (r *Regions) Clear() {
	raw.Discard(r.ranks, 2*int(raw.HeapLimit>>r.Shift))
	raw.Discard(r.remembered, 2*int(r.g.Old.reserved.End/CardSize))
}

// Owned returns the addresses of the objects of the region at start, which is swept and ends below Old's top.
func (r *Regions) Owned(start raw.Address) Range {
	firstFrom := func(boundary raw.Address) raw.Address {
		a := r.g.Offsets.Covering(boundary)
		if a < boundary {
			a += raw.Address(object.RefAt(a).Size())
		}
		return a
	}
	return Range{firstFrom(start), firstFrom(start + 1<<r.Shift)}
}

// Free frees a dead range. What lies in a candidate, which can only be either end, waits for that one's evacuation.
func (r *Regions) Free(dead Range) {
	mask := raw.Address(1)<<r.Shift - 1
	if r.Rank(dead.Start) != 0 {
		cut := min(dead.End, dead.Start|mask+1)
		r.g.Free.Fill(Range{dead.Start, cut})
		dead.Start = cut
	}
	if dead.Size() > 0 && r.Rank(dead.End-1) != 0 {
		cut := max(dead.Start, (dead.End-1)&^mask)
		r.g.Free.Fill(Range{cut, dead.End})
		dead.End = cut
	}
	if dead.Size() > 0 {
		r.g.Free.Add(dead)
	}
}
