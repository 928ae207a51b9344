package space

import (
	"errors"
	"fmt"

	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Padding bounds the address space that Generations needs beyond the sizes of its spaces.
const Padding = 16 * raw.MiB

// Generations is a heap of an old space and three young ones, with their side tables.
//
// The order in memory is old, survivor, Eden, survivor. So one comparison tells young from old or null, and Eden with
// either survivor space is one range.
type Generations struct {
	Old, Eden, From, To *Bump
	// Cell is a slot above all spaces that has a card, through which a root can be traced like a field.
	Cell    raw.Address
	Cards   Cards
	Offsets Offsets // covers Old
	// These are all zero, and take no memory, outside a collection.
	Marks      Bitmap
	Forwarding Forwarding
	Stack      Stack

	heap     Range
	mappings []Range
}

// NewGenerations maps spaces of at most the given sizes, which start with no capacity.
// With poison set, they fill the memory that they free with Poison.
func NewGenerations(old, eden, survivor int, poison bool) (*Generations, error) {
	g := new(Generations)
	var err error
	reserve := func(mapper func(int, raw.Protection) (raw.Address, error), size int) raw.Address {
		var a raw.Address
		if err == nil {
			if a, err = mapper(size, raw.ReadWrite); err == nil {
				g.mappings = append(g.mappings, Range{a, a + raw.Address(size)})
			}
		}
		return a
	}
	padded := func(size int) int { return raw.AlignUp(size+Overrun, hugePage) }
	young := padded(eden) + 2*padded(survivor)
	size := padded(old) + young + raw.PageSize
	// Marking stacks a Ref for each object, and copying an address for each slot.
	stackSize := max(size/object.Alignment*object.RefSize, young/object.RefSize*raw.SizeOf[raw.Address]())

	start := reserve(raw.MapHeap, size)
	cards := reserve(raw.MapNear, (int(start)+size)/CardSize)
	offsets := reserve(raw.Map, padded(old)/CardSize)
	marks := reserve(raw.Map, size/bitmapSpan*8)
	forwarding := reserve(raw.Map, size/bitmapSpan*object.RefSize)
	stack := reserve(raw.Map, stackSize)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("could not reserve enough space for the object heap: %w", err), g.Close())
	}

	next := start
	carve := func(size int) *Bump {
		at := next
		next += raw.Address(padded(size))
		return newBump(Range{at, next}, poison)
	}
	g.Old, g.From, g.Eden, g.To = carve(old), carve(survivor), carve(eden), carve(survivor)
	g.heap, g.Cell = Range{start, next}, next
	g.Cards = Cards{cards}
	g.Offsets = Offsets{offsets - start/CardSize}
	g.Marks = Bitmap{marks - start/bitmapSpan*8}
	g.Forwarding = Forwarding{g.Marks, forwarding - start/bitmapSpan*object.RefSize}
	g.Stack = Stack{Range{stack, stack + raw.Address(stackSize)}}
	return g, nil
}

// Close unmaps everything.
func (g *Generations) Close() error {
	var err error
	for _, m := range g.mappings {
		err = errors.Join(err, raw.Unmap(m.Start, m.Size()))
	}
	g.mappings = nil
	return err
}

// Contains reports whether a lies in the addresses that are reserved for the spaces.
func (g *Generations) Contains(a raw.Address) bool { return g.heap.Contains(a) }

// FirstYoung returns the lowest young reference.
func (g *Generations) FirstYoung() object.Ref { return object.RefAt(g.Old.reserved.End) }

// Occupied returns the parts that hold objects between collections: those of Old, From and Eden.
func (g *Generations) Occupied() [3]Range {
	return [...]Range{g.Old.Filled(), g.From.Filled(), g.Eden.Filled()}
}

// AllocateOld returns zeroed memory in Old for exactly one object, or 0.
func (g *Generations) AllocateOld(size int) raw.Address {
	r := g.Old.Allocate(size, size)
	if r.Start != 0 {
		g.Offsets.Record(r.Start, r.End)
	}
	return r.Start
}

// Stack is room for a tracer's work that no graph can overflow. Its entries are never zero.
type Stack struct{ Range }

// Release gives back the pages that an unusually deep stack has touched.
func (s Stack) Release() {
	const keep = 32 * raw.KiB
	if *raw.At[uint64](s.Start + keep) != 0 {
		raw.Discard(s.Start+keep, s.Size()-keep)
	}
}
