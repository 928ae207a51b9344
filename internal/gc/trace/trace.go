// Package trace owns the walks over the object graph from which collectors are put together: copying the young
// generation, marking, sliding compaction, reference processing and verification.
//
// It imports only space and internal/memory. Everything here runs with the world stopped, and never recurses. Eden is
// never walked in address order, because dropped TLABs leave holes in it. The loops that see every object work on raw
// words and call nothing for a plain instance.
package trace

import (
	"github.com/kopi-jvm/kopi/internal/gc/space"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Host is what a collector needs from the VM. It is called with the world stopped, and a slot may hold null.
type Host interface {
	// Roots visits the strong roots, the permanent domain's too. Their addresses are stable during a pause.
	Roots(visit func(*object.Ref))
	// WeakRoots visits slots that are updated, or set to null if their object has died, with phantom strength.
	WeakRoots(visit func(*object.Ref))
	// Domains returns a number above all domains in use.
	Domains() int
	// DomainRoots visits the references of a domain's metadata, and nothing for an unused number.
	// It is not called for the permanent domain.
	DomainRoots(d object.Domain, visit func(*object.Ref))
	// ActiveDomains visits the domains that have running frames or are being defined.
	ActiveDomains(visit func(object.Domain))
	// Unload ends a full collection. It must drop each domain that is not live, whose roots are stale by then.
	Unload(live func(object.Domain) bool)
}

// eachDomain calls visit for all numbers but the permanent domain's.
func eachDomain(host Host, visit func(object.Domain)) {
	for d, end := object.Permanent+1, object.Domain(host.Domains()); d < end; d++ {
		visit(d)
	}
}

func slotAt(a raw.Address) *object.Ref { return raw.At[object.Ref](a) }

func headerAt(a raw.Address) object.Header { return *raw.At[object.Header](a) }

// sizeOf is Layout.SizeOf with the common case inlined.
func sizeOf(a raw.Address, l *object.Layout) raw.Address {
	if l.Shape == object.Instance {
		return raw.Address(l.Size)
	}
	return sizeOfAny(a, l)
}

//go:noinline
func sizeOfAny(a raw.Address, l *object.Layout) raw.Address {
	return raw.Address(l.SizeOf(object.RefAt(a)))
}

// fields returns the slots of one of Layout.Refs.
func fields(a raw.Address, run object.Run) (first, end raw.Address) {
	first = a + raw.Address(run.Offset)
	return first, first + raw.Address(run.Count)*object.RefSize
}

// tail returns the slots that follow an object's fields: an array's elements, or a mirror's static references.
func tail(a raw.Address, l *object.Layout) space.Range {
	var first raw.Address
	var count uint32
	switch l.Shape {
	case object.ReferenceArray:
		first, count = a+object.ElementsOffset, *raw.At[uint32](a + object.LengthOffset)
	case object.Mirror:
		first, count = a+raw.Address(l.Size), *raw.At[uint32](a + raw.Address(object.MirrorStaticsOffset))
	default:
	}
	return space.Range{Start: first, End: first + raw.Address(count)*object.RefSize}
}

func isReference(l *object.Layout) bool { return l.Shape >= object.SoftReference }

// sliceSize bounds the bytes of an array that are scanned at once, which keeps the stack shallow on wide graphs.
const sliceSize = 1024

// backlog holds the slots of large arrays that are yet to be scanned.
type backlog []space.Range

// slice returns the first slice of slots, and keeps the rest for later.
func (b *backlog) slice(slots space.Range) space.Range {
	if slots.Size() > sliceSize {
		*b = append(*b, space.Range{Start: slots.Start + sliceSize, End: slots.End})
		slots.End = slots.Start + sliceSize
	}
	return slots
}

// next takes a slice from a backlog that is not empty.
func (b *backlog) next() space.Range {
	last := len(*b) - 1
	slots := (*b)[last]
	*b = (*b)[:last]
	return b.slice(slots)
}
