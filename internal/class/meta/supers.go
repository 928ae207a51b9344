package meta

import "github.com/kopi-jvm/kopi/internal/memory/raw"

// DisplaySize is how many levels of superclasses a subtype check finds with one load.
const DisplaySize = 8

// Supers answers subtype checks and interface calls in constant time. A primary type, which is a class or array class
// near the top of the hierarchy, is found at its depth in Display. The others, interfaces above all, are in a hash table.
type Supers struct {
	Display [DisplaySize]Near[Class]
	// Table is probed from Hash&Mask upward, without wrapping, to the first empty entry. Both count bytes.
	Table Near[Secondary]
	Mask  uint32
	Hash  uint32
	Depth int32 // this type's place in a Display, or -1 if it is secondary
}

// Secondary is an entry in a table of supertypes.
type Secondary struct {
	Class  Near[Class]
	Itable Near[Near[Method]] // for an interface: the methods that calls through it select
}

// FindSecondary returns c's entry for a secondary supertype, or nil.
func (c *Class) FindSecondary(super *Class) *Secondary {
	for at := raw.Address(c.Table) + raw.Address(super.Hash&c.Mask); ; at += raw.Address(raw.SizeOf[Secondary]()) {
		switch entry := raw.At[Secondary](at); entry.Class {
		case NearTo(super):
			return entry
		case 0:
			return nil
		}
	}
}

// IsSubtypeOf reports whether a value of type c can be assigned to super (JVMS 6.5, checkcast).
func (c *Class) IsSubtypeOf(super *Class) bool {
	if super.Depth >= 0 {
		return c.Display[super.Depth] == NearTo(super)
	}
	return c.FindSecondary(super) != nil
}
