package meta

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

// Domain owns the metadata of classes that are unloaded together: those of a loader, or one hidden class.
type Domain struct {
	ID        object.Domain
	Permanent bool
	Arena     metaspace.Arena
	// Roots holds the references in the metadata. They keep objects alive only while the domain is.
	Roots handle.Table
	// Constants, if it is set, takes the metadata that never changes. An image keeps that apart, to share its pages.
	Constants *metaspace.Arena

	mu    sync.Mutex
	state map[any]any
}

// ConstantArena returns the arena for metadata that never changes.
func (d *Domain) ConstantArena() *metaspace.Arena { return cmp.Or(d.Constants, &d.Arena) }

// Attached returns the Go value that is kept under a key for as long as the domain lives, making it if needed.
// Metadata can't point to Go's heap, so this is where side tables go. create must not reach a safepoint.
func Attached[V any](d *Domain, key any, create func() V) V {
	d.mu.Lock()
	defer d.mu.Unlock()
	v, ok := d.state[key].(V)
	if !ok && create != nil {
		if d.state == nil {
			d.state = map[any]any{}
		}
		v = create()
		d.state[key] = v
	}
	return v
}

var domains struct {
	sync.Mutex
	// all is by number, with nil for an unused one. It is read without the lock.
	all  atomic.Pointer[[]atomic.Pointer[Domain]]
	used int
	free []object.Domain
}

// NewDomain makes a domain. The first has the number object.Permanent.
func NewDomain(permanent bool) *Domain {
	d := &Domain{Permanent: permanent}
	d.Roots.Arena = &d.Arena
	domains.Lock()
	defer domains.Unlock()
	if n := len(domains.free); n > 0 {
		d.ID, domains.free = domains.free[n-1], domains.free[:n-1]
	} else {
		d.ID = object.Domain(domains.used)
		if old := domains.all.Load(); old == nil || domains.used == len(*old) {
			grown := make([]atomic.Pointer[Domain], 2*domains.used+64)
			for i := range domains.used {
				grown[i].Store((*old)[i].Load())
			}
			domains.all.Store(&grown)
		}
		domains.used++
	}
	(*domains.all.Load())[d.ID].Store(d)
	return d
}

// DomainAt returns the domain with a number, or nil.
func DomainAt(id object.Domain) *Domain { return (*domains.all.Load())[id].Load() }

// Domains returns all domains by number. Unused numbers hold nil.
func Domains() []*Domain {
	domains.Lock()
	defer domains.Unlock()
	all := make([]*Domain, domains.used)
	for i := range all {
		all[i] = DomainAt(object.Domain(i))
	}
	return all
}

// Domain returns the domain that holds the class.
func (c *Class) Domain() *Domain { return DomainAt(c.Home) }

// Free releases a dead domain's metadata and its number.
func (d *Domain) Free() {
	d.Arena.Release()
	d.Forget()
}

// Forget releases a domain's number.
func (d *Domain) Forget() {
	domains.Lock()
	defer domains.Unlock()
	(*domains.all.Load())[d.ID].Store(nil)
	domains.free = append(domains.free, d.ID)
}

// Keep makes the domain keep a class alive, because its metadata now points there.
func (d *Domain) Keep(c *Class) {
	if c.Layout.Domain != object.Permanent && c.Home != d.ID {
		Attached(d, c.Home, func() handle.Handle { return d.Roots.New(c.Mirror.Ref()) })
	}
}
