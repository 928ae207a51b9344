package native

import (
	"iter"
	"structs"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// linkMap is the start of C's struct link_map.
type linkMap struct {
	_                         structs.HostLayout
	base, name, dynamic, next raw.Address
}

// entries yields the library's dynamic section.
func (link *linkMap) entries() iter.Seq[*elfDynamic] {
	return func(yield func(*elfDynamic) bool) {
		for at := link.dynamic; raw.At[elfDynamic](at).tag != 0 && yield(raw.At[elfDynamic](at)); {
			at += raw.Address(raw.SizeOf[elfDynamic]())
		}
	}
}

// tags returns the value of each of the first tags, or 0.
func (link *linkMap) tags() (tags [dtFiniArraySize + 1]uint64) {
	for entry := range link.entries() {
		if entry.tag < uint64(len(tags)) {
			tags[entry.tag] = entry.value
		}
	}
	return tags
}

// address returns what an entry points to. The dynamic linker relocates only some entries, and only if it can write them.
func (link *linkMap) address(value uint64) raw.Address {
	if a := raw.Address(value); a >= link.base {
		return a
	}
	return link.base + raw.Address(value)
}

// symbolInfo is C's Dl_info.
type symbolInfo struct{ file, header, name, address raw.Address }
