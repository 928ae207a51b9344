// Package gc is the Java heap as the rest of the VM sees it. It turns the user's settings into sizes, and picks the plan
// that manages the heap.
//
// It imports only its own subpackages and internal/memory, and calls up through Host. It never stops threads or starts a
// collection by itself: allocation fails, and the caller stops the world and asks for one.
package gc

import (
	"time"

	"github.com/kopi-jvm/kopi/internal/gc/serial"
	"github.com/kopi-jvm/kopi/internal/gc/trace"
	"github.com/kopi-jvm/kopi/internal/gc/usage"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

type (
	// Host is what a collector needs from the VM.
	Host = trace.Host
	// ReferenceFields locates the fields of java.lang.ref.Reference and SoftReference.
	ReferenceFields = trace.ReferenceFields
	// Corruption is the value with which a collection panics when Config.Verify finds a fault.
	Corruption = trace.Corruption
	// Usage is a java.lang.management.MemoryUsage.
	Usage = usage.Usage
	// Pool describes one part of the heap.
	Pool = usage.Pool
	// Event describes one collection.
	Event = usage.Event
	// CollectorStats sums up the collections of one kind.
	CollectorStats = usage.Collector
)

// Plan is what each collector provides. Sizes of objects are multiples of object.Alignment.
//
// For the methods that collect, the caller has stopped the world and dropped all TLABs, without filling them. Allocation
// is safe for concurrent use outside a collection, and the queries are at any time.
type Plan interface {
	// NewTLAB returns between minimum and desired bytes of zeroed memory, or zeros when a collection is needed.
	NewTLAB(minimum, desired int) (start, end raw.Address)
	// MaxTLAB returns the largest object or TLAB that should go through a TLAB. A collection may change it.
	MaxTLAB() int
	// Allocate returns zeroed memory for exactly one object, or 0 when a collection is needed. The object may be old:
	// the caller writes its header and length before the next safepoint, and stores references with barriers.
	Allocate(size int) raw.Address
	// CollectFor is Allocate after as much collection as it takes. Its 0 means OutOfMemoryError.
	CollectFor(size int) raw.Address
	// Collect runs one collection, which may be full even if that is not asked for.
	Collect(full bool, cause string)
	// CollectSoft runs a full collection that clears all soft references, as is due before any OutOfMemoryError.
	CollectSoft(cause string)
	// Collections counts collections, so that racing allocators can see that another thread has collected.
	Collections() uint64

	// Max is Runtime.maxMemory.
	Max() uint64
	// Committed is Runtime.totalMemory.
	Committed() uint64
	// Used counts objects and whole TLABs.
	Used() uint64
	// Pools returns the parts of the heap, under the names that tools know.
	Pools() []Pool
	// ResetPeak makes the present usage of one of Pools its peak.
	ResetPeak(pool int)
	// Collectors returns the figures of each kind of collection, the young one first.
	Collectors() []CollectorStats
	// LastFull returns when the last full collection ended, or the zero Time.
	LastFull() time.Time
	// Contains reports whether a lies in the heap's addresses.
	Contains(a raw.Address) bool
	// IsYoung reports whether an address of the heap lies in the young generation.
	IsYoung(a raw.Address) bool
	// Close unmaps the heap, which nothing may use afterwards.
	Close() error
}

// Heap is the Java heap. Only one can be in use at a time, because object.Barrier is global.
type Heap struct {
	Plan
	host       Host
	references trace.References
}

// NewHeap maps the heap and sets object.Barrier.
func NewHeap(c Config, host Host) (*Heap, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	h := &Heap{host: host}
	plan, err := serial.New(c.options(), host, &h.references)
	if err != nil {
		return nil, err
	}
	h.Plan = plan
	return h, nil
}

// Reachable calls visit once for each object that is strongly reachable. The world must be stopped.
func (h *Heap) Reachable(visit func(object.Ref)) error { return trace.Reachable(h.host, visit) }

// SetReferenceFields must be called before the first Reference object exists.
func (h *Heap) SetReferenceFields(f ReferenceFields) { h.references.Fields = f }

// TakePending empties the list for java.lang.ref.Reference's handler, and returns its head.
// The list is linked through Discovered and ends in null.
func (h *Heap) TakePending() object.Ref { return h.references.TakePending() }

// HasPending reports whether TakePending would return a list. It may be called at any time.
func (h *Heap) HasPending() bool { return h.references.HasPending() }
