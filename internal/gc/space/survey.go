package space

import (
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// EachHole visits the holes that can be reused. No collection or sweep may run meanwhile.
func (f *FreeList) EachHole(visit func(Range)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, bin := range f.bins {
		for _, hole := range bin {
			visit(hole)
		}
	}
	for _, c := range f.chains {
		for r := c.head; r != object.Null; r = *raw.At[object.Ref](r.Address() + linkOffset) {
			visit(Range{r.Address(), r.Address() + raw.Address(r.Size())})
		}
	}
}
