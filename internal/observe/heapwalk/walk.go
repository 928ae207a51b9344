package heapwalk

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Strength says which references a walk follows.
type Strength bool

// The strengths.
const (
	Strong Strength = false
	Any    Strength = true // also the referents of java.lang.ref.Reference, and of JNI's weak references
)

var referent = lang.Field{Class: "java/lang/ref/Reference", Name: "referent"}

// metadata is the offset of a reference that is in no slot: that of an object to its class, and those of a class that
// can be unloaded, or its loader, to their constants.
const metadata object.Offset = 0

type walk struct {
	Strength
	seen    []byte // a bit for each possible reference; only the pages that are used take memory
	domains map[object.Domain]bool
}

func withWalk(s Strength, run func(*walk)) error {
	const bitmapBytes = 1 << 32 / 8
	bitmap, err := raw.Map(bitmapBytes, raw.ReadWrite)
	if err != nil {
		return err
	}
	run(&walk{s, raw.Bytes(bitmap, bitmapBytes), map[object.Domain]bool{}})
	return raw.Unmap(bitmap, bitmapBytes)
}

// isNew reports whether an object is seen for the first time.
func (w *walk) isNew(r object.Ref) bool {
	if r == object.Null || w.seen[r/8]&(1<<(r%8)) != 0 {
		return false
	}
	w.seen[r/8] |= 1 << (r % 8)
	return true
}

// expand calls reach for each new object that r refers to, with the offset of the slot.
func (w *walk) expand(r object.Ref, reach func(object.Ref, object.Offset)) {
	scan := func(first object.Offset, n int) {
		for i, to := range r.Slots(first, n) {
			if w.isNew(to) {
				reach(to, first+object.Offset(i)*object.RefSize)
			}
		}
	}
	hold := func(slot *object.Ref) {
		if w.isNew(*slot) {
			reach(*slot, metadata)
		}
	}
	c := meta.ClassOf(r)
	for _, run := range c.Refs {
		scan(run.Offset, int(run.Count))
	}
	domain := object.Permanent
	switch shape := c.Shape; {
	case shape == object.ReferenceArray:
		scan(object.ElementsOffset, r.Length())
	case shape == object.Mirror:
		scan(object.Offset(c.Size), int(object.Get[uint32](r, object.MirrorStaticsOffset)))
		domain = object.Domain(object.Get[uint32](r, object.MirrorDomainOffset))
	case shape == object.Loader:
		domain = object.Domain(object.Get[uint32](r, object.LoaderDomainOffset))
	case shape >= object.SoftReference && w.Strength == Any:
		scan(referent.In(r), 1)
	}
	if c.Layout.Domain != object.Permanent {
		hold(c.Mirror.Slot())
	}
	if domain != object.Permanent && !w.domains[domain] {
		w.domains[domain] = true
		meta.DomainAt(domain).Roots.Visit(hold)
	}
}

// Objects calls visit once for each object that the roots reach.
func Objects(s Strength, visit func(object.Ref)) error {
	return withWalk(s, func(w *walk) {
		var work []object.Ref
		push := func(r object.Ref, _ object.Offset) { work = append(work, r) }
		for root := range Roots() {
			if w.isNew(root.Object) {
				work = append(work, root.Object)
			}
		}
		handle.Weak.Visit(func(slot *object.Ref) {
			if s == Any && w.isNew(*slot) {
				work = append(work, *slot)
			}
		})
		for len(work) > 0 {
			r := work[len(work)-1]
			work = work[:len(work)-1]
			visit(r)
			w.expand(r, push)
		}
	})
}

// Step is a reference from the previous object of a path. With neither a Field nor an Index, metadata holds it.
type Step struct {
	Object object.Ref
	Field  *meta.Field // nil unless a field holds it, which is static only if the previous object is a class
	Index  int         // -1 unless an array holds it
}

// Path leads from a root to an object. It has no steps if that is the root's own.
type Path struct {
	Root  Root
	Steps []Step
}

// PathTo returns one of the shortest strong paths to an object, or nil if there is none. It takes 12 bytes for each
// object that is nearer to the roots.
func PathTo(target object.Ref) (path *Path, err error) {
	type link struct {
		object object.Ref
		from   uint32 // its place in links, or in roots
		offset object.Offset
	}
	err = withWalk(Strong, func(w *walk) {
		var roots []Root
		var links []link
		for root := range Roots() {
			if w.isNew(root.Object) {
				roots, links = append(roots, root), append(links, link{object: root.Object})
			}
		}
		i := 0
		follow := func(r object.Ref, offset object.Offset) { links = append(links, link{r, uint32(i), offset}) }
		for ; i < len(links) && links[i].object != target; i++ {
			w.expand(links[i].object, follow)
		}
		if i == len(links) {
			return
		}
		path = new(Path)
		for ; i >= len(roots); i = int(links[i].from) {
			path.Steps = append(path.Steps, stepFrom(links[links[i].from].object, links[i].offset, links[i].object))
		}
		path.Root = roots[i]
		slices.Reverse(path.Steps)
	})
	return path, err
}

func stepFrom(from object.Ref, offset object.Offset, to object.Ref) Step {
	step, c := Step{Object: to, Index: -1}, meta.ClassOf(from)
	find := func(c *meta.Class, static bool) {
		for i := range c.Fields {
			if f := &c.Fields[i]; f.Offset == offset && f.IsStatic() == static {
				step.Field = f
			}
		}
	}
	switch {
	case offset == metadata:
	case c.IsArray():
		step.Index = int(offset-object.ElementsOffset) / object.RefSize
	case uint32(offset) >= c.Size:
		find(meta.FromMirror(from), true)
	default:
		for holder := range c.Ancestry() {
			find(holder, false)
		}
	}
	return step
}
