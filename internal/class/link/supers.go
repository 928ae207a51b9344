package link

import (
	"math/bits"
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// setSupers builds c's subtype tables from its nearest primary-or-deep supertype and its other supertypes.
func setSupers(arena *metaspace.Arena, c, parent *meta.Class, mayBePrimary bool, others []*meta.Class) {
	entrySize := uint32(raw.SizeOf[meta.Secondary]())
	c.Hash = uint32(raw.AddressOf(c)/object.ClassAlignment) * 0x9e3779b1 >> 12 * entrySize
	secondaries := slices.Clip(others)
	if parent != nil {
		c.Display = parent.Display
		if c.Depth = parent.Depth + 1; parent.Depth < 0 {
			mayBePrimary = false
			secondaries = append(secondaries, Secondaries(parent)...)
		}
	}
	if mayBePrimary && c.Depth < meta.DisplaySize {
		c.Display[c.Depth] = meta.NearTo(c)
	} else {
		c.Depth = -1
		secondaries = append(secondaries, c)
	}

	size := 1 << bits.Len(uint(len(secondaries)*3/2))
	c.Mask = uint32(size-1) * entrySize
	table := make([]meta.Secondary, size+len(secondaries)+1)
	used := size
	for _, super := range secondaries {
		i := int(super.Hash & c.Mask / entrySize)
		for table[i].Class != 0 && table[i].Class != meta.NearTo(super) {
			i++
		}
		table[i] = meta.Secondary{Class: meta.NearTo(super), Itable: super.EmptyItable}
		used = max(used, i+1)
	}
	c.Table = meta.NearTo(&metaspace.Clone(arena, table[:used+1])[0])
}

// Secondaries returns the supertypes of c that are not in its display. c itself may be one.
func Secondaries(c *meta.Class) (all []*meta.Class) {
	size := raw.Address(raw.SizeOf[meta.Secondary]())
	for offset := raw.Address(0); ; offset += size {
		if entry := raw.At[meta.Secondary](raw.Address(c.Table) + offset); entry.Class != 0 {
			all = append(all, entry.Class.Get())
		} else if offset >= raw.Address(c.Mask) {
			return all
		}
	}
}

// Array makes the array class of an element type (JVMS 5.3.3). parent is the array class of the element's nearest
// supertype, or Object. others are its remaining supertypes, starting with Cloneable and Serializable.
func Array(element, root, parent *meta.Class, others []*meta.Class) *meta.Class {
	d := element.Domain()
	c := newClass(d, root.Vtable())
	c.Name = metaspace.String(&d.Arena, "["+element.Descriptor())
	c.Element, c.Super, c.Loader, c.Package = element, root, element.Loader, element.Package
	c.Flags = element.Flags&classfile.Public | classfile.Abstract | classfile.Final
	c.Traits = meta.Cloneable
	c.Interfaces = metaspace.Clone(&d.Arena, others[:2])
	c.AllInterfaces = c.Interfaces
	c.Shape, c.ElementShift = object.ReferenceArray, uint8(bits.TrailingZeros(uint(element.Kind().Size())))
	if element.IsPrimitive() {
		c.Shape = object.PrimitiveArray
	}
	c.State.Store(meta.Initialized)
	setSupers(&d.Arena, c, parent, element.Depth >= 0, others)
	return c
}
