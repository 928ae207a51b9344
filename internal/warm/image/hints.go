package image

import (
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// addHints says how each site was linked: in this run if it was, and else in the last one that did.
func (b *builder) addHints(k *code.Kept, running *meta.Body, old *code.Kept) {
	sites := k.Body.Sites()
	for i := range sites {
		var h meta.Hint
		if running != nil {
			h = hintOf(running.Method.Pool, running.Sites()[i].Snapshot())
		}
		if h.Kind == meta.NoHint && old != nil && len(old.Hints) > 0 {
			h = old.Hints[i]
		}
		if pool := k.Body.Method.Pool; h.Kind == meta.StringHint && pool.Class.Summary() != nil {
			text := metaspace.Clone(b.arenas[Once], []byte(pool.StringAt(sites[i].Index)))
			h.Target, h.Extra = uint32(raw.AddressOfSlice(text)), uint32(len(text))
		} else if !b.translateHint(&h) {
			continue
		}
		if k.Hints == nil {
			k.Hints = metaspace.Make[meta.Hint](b.arenas[Once], len(sites))
		}
		k.Hints[i] = h
		if pool := k.Body.Method.Pool; alwaysHolds(pool, &h) {
			pool.Resolved[h.ClassIndex].Store(uint32(h.Referenced))
			if h.Member != 0 {
				pool.Resolved[sites[i].Index].Store(h.Member)
			}
			sites[i].Target, sites[i].Extra, sites[i].Holder, sites[i].State = h.Target, h.Extra, h.Holder, h.State
		}
	}
}

// alwaysHolds reports whether adopting a class proves a hint of its own.
func alwaysHolds(pool *meta.Pool, h *meta.Hint) bool {
	switch {
	case h.Kind == meta.StringHint || h.ClassIndex != pool.This && h.ClassIndex != pool.Super || h.Needs&^meta.SameLoader != 0 || h.Kind == meta.MirrorHint:
		return false
	case h.Kind == meta.ClassHint:
		return h.Target == uint32(h.Referenced)
	default:
		return h.Needs == 0 || !h.Declarer().IsInterface()
	}
}

// hintOf describes a site of a live class. One that waits for a class to be initialized counts as linked.
func hintOf(pool *meta.Pool, site meta.Site) meta.Hint {
	if site.State == meta.Unlinked && (site.Holder == 0 || site.Target == 0) {
		return meta.Hint{}
	}
	h := meta.Hint{Target: site.Target, Extra: site.Extra, Holder: site.Holder, ClassIndex: site.Index, State: max(site.State, meta.Plain)}
	var flags classfile.Flags
	var descriptor string
	switch resolved := pool.Resolved[site.Index].Load(); pool.Tag(site.Index) {
	case classfile.TagString:
		return meta.Hint{Kind: meta.StringHint}
	case classfile.TagClass:
		if h.Kind, h.Referenced = meta.ClassHint, meta.Near[meta.Class](resolved); site.Target == uint32(h.Referenced.Get().Mirror) {
			h.Kind, h.Target = meta.MirrorHint, 0
		} else if site.Holder != 0 {
			h.Needs = meta.Initialization
		}
		return h
	case classfile.TagFieldref:
		f := meta.Near[meta.Field](resolved).Get()
		h.Kind, h.Member, h.Extra, flags, descriptor = meta.FieldHint, resolved, 0, f.Flags, f.Descriptor
		if flags.Has(classfile.Volatile) {
			h.State = meta.Volatile
		}
	case classfile.TagMethodref, classfile.TagInterfaceMethodref:
		m := meta.Near[meta.Method](resolved).Get()
		if m.Is(meta.Polymorphic) || site.State == meta.Unlinked && !m.IsStatic() {
			return meta.Hint{}
		}
		h.Kind, h.Member, flags, descriptor = meta.MethodHint, resolved, m.Flags, m.Descriptor()
	default:
		return meta.Hint{}
	}
	h.ClassIndex = pool.MemberClass(site.Index)
	h.Referenced = meta.NearTo(load.ResolvedClass(pool, h.ClassIndex))
	if flags.Has(classfile.Static) {
		h.Needs = meta.Initialization
	}
	switch from, declarer := pool.Class, h.Declarer(); {
	case declarer == from:
	case declarer.Loader != from.Loader:
		if load.NeedsConstraint(descriptor) {
			return meta.Hint{}
		}
	case flags.Has(classfile.Private):
		h.Needs |= meta.SameLoader | meta.SameNest
	default:
		h.Needs |= meta.SameLoader
	}
	return h
}

// translateHint reports whether all that a hint names has a twin.
func (b *builder) translateHint(h *meta.Hint) bool {
	if h.Kind == meta.NoHint || h.Kind == meta.StringHint {
		return false
	}
	t := translator{builder: b}
	h.Referenced, h.Holder = translate(t.class, h.Referenced), translate(t.class, h.Holder)
	switch h.Kind {
	case meta.ClassHint:
		h.Target = t.class(h.Target)
	case meta.MethodHint:
		h.Target, h.Member = t.method(h.Target), t.method(h.Member)
	case meta.FieldHint:
		f := meta.Near[meta.Field](h.Member).Get()
		twin := b.twins[f.Class]
		if twin == nil {
			return false
		}
		h.Member = uint32(meta.NearTo(&twin.Fields[f.Ordinal]))
	}
	return !t.failed
}

// translator turns near addresses into those of twins, and notes if one is missing.
type translator struct {
	*builder
	failed bool
}

func translate[T any](by func(uint32) uint32, n meta.Near[T]) meta.Near[T] {
	return meta.Near[T](by(uint32(n)))
}

func (t *translator) class(near uint32) uint32 {
	twin := t.twins[meta.Near[meta.Class](near).Get()]
	t.failed = t.failed || twin == nil && near != 0
	return uint32(meta.NearTo(twin))
}

func (t *translator) method(near uint32) uint32 {
	m := meta.Near[meta.Method](near).Get()
	if m == meta.Stubs.Unselected {
		return near
	}
	twin := t.builder.method(m)
	t.failed = t.failed || twin == nil
	return uint32(meta.NearTo(twin))
}
