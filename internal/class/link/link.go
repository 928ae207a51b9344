// Package link builds a class's run-time form from its class file and its supertypes: field layout, subtype tables
// and dispatch tables. It also looks members up and selects methods, as JVMS 5.4 has it.
//
// It imports classfile, config, meta, throw and the memory packages. It never loads a class, allocates an object or runs Java.
package link

import (
	"slices"
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Source is all that a new class is made from.
type Source struct {
	File       *classfile.File // its bytes must live as long as the domain
	Super      *meta.Class
	Interfaces []*meta.Class
	Domain     *meta.Domain
	Loader     object.Domain
	Package    uint32
	Traits     meta.ClassTraits // HiddenClass and Privileged
}

// Derive makes a class (JVMS 5.3.5).
func Derive(s *Source) *meta.Class {
	arena := &s.Domain.Arena
	pool := NewPool(s.Domain, arena, s.File)
	// The vtable is part of the class's block, so it is worked out on a draft.
	draft := meta.Class{Flags: pool.Flags, Traits: s.Traits, Super: s.Super, Loader: s.Loader, Package: s.Package}
	draft.Methods, draft.MethodKeys = NewMethods(s.Domain, pool, s.Traits)
	vtable := buildVtable(&draft)

	c := newClass(s.Domain, vtable)
	c.Name, c.Pool, pool.Class = pool.Name(), pool, c
	c.Flags, c.Traits, c.Super, c.Loader, c.Package = draft.Flags, draft.Traits, draft.Super, draft.Loader, draft.Package
	c.Methods, c.MethodKeys = draft.Methods, draft.MethodKeys
	for _, m := range c.Methods {
		m.Class = c
	}
	c.Interfaces = metaspace.Clone(arena, s.Interfaces)
	c.AllInterfaces = allInterfaces(arena, c)
	c.Traits |= inferTraits(c)
	layOutFields(arena, c)
	if c.IsInterface() {
		c.EmptyItable = EmptyItable(arena, c)
	}
	setSupers(arena, c, c.Super, !c.IsInterface(), c.AllInterfaces)
	return c
}

// Adopt gives a dormant class of the warm cache's image what Derive would have had from its Source.
func Adopt(c *meta.Class, d *meta.Domain, loader object.Domain, pkg uint32) {
	if c.Home, c.Loader, c.Package = d.ID, loader, pkg; !d.Permanent {
		c.Layout.Domain = d.ID
	}
	if c.Shape == object.Mirror {
		staticsStart = c.Size
	}
	d.Arena.Charge(int(c.Kept.Size))
}

// NewPool copies a class file's index into a domain. The parts that lead only into its bytes go in an arena beside those.
func NewPool(d *meta.Domain, beside *metaspace.Arena, file *classfile.File) *meta.Pool {
	pool, constants := metaspace.New[meta.Pool](&d.Arena), d.ConstantArena()
	pool.File, pool.Original, pool.First = *file, file.Bytes, pool
	pool.Pool = metaspace.Clone(beside, file.Pool)
	pool.Fields = metaspace.Clone(beside, file.Fields)
	pool.Methods = metaspace.Clone(constants, file.Methods)
	pool.Resolved = metaspace.Make[atomic.Uint32](&d.Arena, len(file.Pool))
	return pool
}

// NewClass makes a class that has only its domain, and room for its vtable.
func NewClass(d *meta.Domain, vtableLen int) *meta.Class {
	c := raw.At[meta.Class](d.Arena.Alloc(raw.SizeOf[meta.Class]()+4*vtableLen, object.ClassAlignment))
	c.Home, c.VtableLen = d.ID, uint32(vtableLen)
	if !d.Permanent {
		c.Layout.Domain = d.ID
	}
	return c
}

func newClass(d *meta.Domain, vtable []meta.Near[meta.Method]) *meta.Class {
	c := NewClass(d, len(vtable))
	copy(c.Vtable(), vtable)
	return c
}

func allInterfaces(arena *metaspace.Arena, c *meta.Class) []*meta.Class {
	var inherited []*meta.Class
	if c.Super != nil {
		inherited = c.Super.AllInterfaces
	}
	all := slices.Clip(inherited)
	for _, direct := range c.Interfaces {
		for _, i := range append([]*meta.Class{direct}, direct.AllInterfaces...) {
			if !slices.Contains(all, i) {
				all = append(all, i)
			}
		}
	}
	if len(all) == len(inherited) {
		return inherited
	}
	return metaspace.Clone(arena, all)
}

func inferTraits(c *meta.Class) (traits meta.ClassTraits) {
	if c.Super != nil {
		traits = c.Super.Traits & (meta.Finalizable | meta.Cloneable)
	}
	if c.Name == "java/lang/Cloneable" || slices.ContainsFunc(c.Interfaces, func(i *meta.Class) bool { return i.Is(meta.Cloneable) }) {
		traits |= meta.Cloneable
	}
	for _, m := range c.Methods {
		switch {
		case m.IsStatic():
		case c.IsInterface():
			if !m.Flags.Has(classfile.Abstract) {
				traits |= meta.HasDefaults
			}
		case m.ArgSlots == 1 && m.Name() == "finalize" && m.Descriptor() == "()V":
			traits |= meta.Finalizable
			if len(m.Code()) == 1 { // only a return
				traits &^= meta.Finalizable
			}
		}
	}
	return traits
}

// Primitive makes a primitive type, or void.
func Primitive(d *meta.Domain, kind classfile.Kind) *meta.Class {
	c := newClass(d, nil)
	c.Name, c.Primitive = kind.String(), kind
	c.Flags = classfile.Public | classfile.Abstract | classfile.Final
	c.State.Store(meta.Initialized)
	setSupers(&d.Arena, c, nil, true, nil)
	return c
}
