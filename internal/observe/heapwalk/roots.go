// Package heapwalk walks the graph of live objects for people and their tools: it says why each root is one, and which
// field leads from one object to the next.
//
// It imports load, frame and thread. All of it needs the world stopped, and it moves and changes nothing. It follows
// references from the roots, since Eden can't be walked in address order, so it never sees a dead object.
package heapwalk

import (
	"iter"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Kind says why an object is a root.
type Kind uint8

// The kinds of root, in the order in which Roots yields them.
const (
	Static    Kind = iota // a static field of a class that is never unloaded
	Local                 // a local variable or an operand of a frame
	Thread                // a thread that is alive
	Monitor               // a thread has locked it
	JNILocal              // a local reference of native code, or of the VM's own code on a thread
	JNIGlobal             // a global reference of native code
	Class                 // a class that is never unloaded, or has a frame
	Constant              // the metadata of such a class holds it: a string, a call site, a module, a loader
	VM                    // the VM holds it, such as a spare OutOfMemoryError
)

func (k Kind) String() string {
	return [...]string{"static", "local", "thread", "monitor", "JNI local", "JNI global", "class", "constant", "VM"}[k]
}

// Root is one reason for an object to be alive. An object may have many.
type Root struct {
	Kind   Kind
	Object object.Ref
	Field  *meta.Field    // of a Static
	Thread *thread.Thread // of a Local, Thread, Monitor or JNILocal
	Method *meta.Method   // of a Local
	Depth  int            // of a Local: its frame's place in frame.Walk
}

// Roots yields the strong roots that are not null.
func Roots() iter.Seq[Root] {
	return func(yield func(Root) bool) {
		more := true
		eachRoot(func(r Root) { more = more && (r.Object == object.Null || yield(r)) })
	}
}

func eachRoot(visit func(Root)) {
	slotsOf := func(r Root) func(*object.Ref) {
		return func(slot *object.Ref) { r.Object = *slot; visit(r) }
	}
	for _, c := range load.Classes() {
		if c.Domain().Permanent {
			eachStatic(c, func(f *meta.Field, r object.Ref) { visit(Root{Kind: Static, Object: r, Field: f}) })
		}
	}
	var running []object.Ref
	for _, t := range thread.All() {
		depth := 0
		for f := range frame.Walk(t) {
			f.VisitRefs(slotsOf(Root{Kind: Local, Thread: t, Method: f.Method(), Depth: depth}))
			for c := range f.Classes() {
				if c.Layout.Domain != object.Permanent {
					running = append(running, c.Mirror.Ref())
				}
			}
			depth++
		}
	}
	for _, t := range thread.All() {
		visit(Root{Kind: Thread, Object: t.Carrier, Thread: t})
		for _, r := range t.LockedObjects() {
			visit(Root{Kind: Monitor, Object: r, Thread: t})
		}
		t.VisitRoots(func(slot *object.Ref) {
			if t.IsLocal(handle.To(slot)) {
				visit(Root{Kind: JNILocal, Object: *slot, Thread: t})
			}
		})
	}
	handle.Native.Visit(slotsOf(Root{Kind: JNIGlobal}))
	for _, mirror := range running {
		visit(Root{Kind: Class, Object: mirror})
	}
	metadata := func(slot *object.Ref) {
		if (*slot).Layout().Shape == object.Mirror {
			visit(Root{Kind: Class, Object: *slot})
		} else {
			visit(Root{Kind: Constant, Object: *slot})
		}
	}
	meta.DomainAt(object.Permanent).Roots.Visit(metadata)
	load.VisitPinned(func(id object.Domain) {
		if id != object.Permanent {
			meta.DomainAt(id).Roots.Visit(metadata)
		}
	})
	handle.Global.Visit(slotsOf(Root{Kind: VM}))
	for _, t := range thread.All() {
		t.VisitRoots(func(slot *object.Ref) {
			if !t.IsLocal(handle.To(slot)) && *slot != t.Carrier {
				visit(Root{Kind: VM, Object: *slot})
			}
		})
	}
}

// eachStatic visits a class's static references.
func eachStatic(c *meta.Class, visit func(*meta.Field, object.Ref)) {
	mirror := c.Mirror.Ref()
	for i := range c.Fields {
		if f := &c.Fields[i]; mirror != object.Null && f.IsStatic() && f.Kind() == classfile.Reference {
			visit(f, mirror.Field(f.Offset))
		}
	}
}
