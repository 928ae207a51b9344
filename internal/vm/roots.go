package vm

import (
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/native/management"
	"github.com/kopi-jvm/kopi/internal/observe/profile"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// roots is the collector's gc.Host. It visits each slot once, as compaction needs. So of the domains that are never
// unloaded only the first is in Roots: those of the platform and application loaders are always active instead.
type roots struct{}

func (r roots) Roots(visit func(*object.Ref)) {
	for _, t := range thread.All() {
		t.VisitRoots(visit)
		for f := range frame.Walk(t) {
			f.VisitRefs(visit)
		}
	}
	handle.Global.Visit(visit)
	handle.Native.Visit(visit)
	r.DomainRoots(object.Permanent, visit)
}

func (roots) WeakRoots(visit func(*object.Ref)) {
	handle.Weak.Visit(visit)
	lang.VisitStringPool(visit)
}

func (roots) Domains() int { return len(meta.Domains()) }

func (roots) DomainRoots(id object.Domain, visit func(*object.Ref)) {
	if d := meta.DomainAt(id); d != nil {
		d.Roots.Visit(visit)
	}
}

func (roots) ActiveDomains(visit func(object.Domain)) {
	load.VisitPinned(visit)
	for _, t := range thread.All() {
		for f := range frame.Walk(t) {
			for c := range f.Classes() {
				visit(c.Layout.Domain)
			}
		}
	}
}

func (roots) Unload(live func(object.Domain) bool) {
	management.BeforeUnloading()
	profile.WhileUnloading(func() { load.Unload(live, engine.Forget) })
}
