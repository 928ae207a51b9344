package trace

import (
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Reachable calls visit once for each object that the roots, or the metadata of any class, strongly reach. It moves
// and changes nothing.
func Reachable(host Host, visit func(object.Ref)) error {
	const bitmapBytes = 1 << 32 / 8 // a bit for each possible reference; only the pages that are used take memory
	bitmap, err := raw.Map(bitmapBytes, raw.ReadWrite)
	if err != nil {
		return err
	}
	seen := raw.Bytes(bitmap, bitmapBytes)
	var work []object.Ref
	reach := func(slot *object.Ref) {
		if r := *slot; r != object.Null && seen[r/8]&(1<<(r%8)) == 0 {
			seen[r/8] |= 1 << (r % 8)
			work = append(work, r)
		}
	}
	scan := func(first, end raw.Address) {
		for slot := first; slot < end; slot += object.RefSize {
			reach(slotAt(slot))
		}
	}
	host.Roots(reach)
	eachDomain(host, func(d object.Domain) { host.DomainRoots(d, reach) })
	for len(work) > 0 {
		r := work[len(work)-1]
		work = work[:len(work)-1]
		visit(r)
		for _, run := range r.Layout().Refs {
			scan(fields(r.Address(), run))
		}
		slots := tail(r.Address(), r.Layout())
		scan(slots.Start, slots.End)
	}
	return raw.Unmap(bitmap, bitmapBytes)
}
