// Package gc owns the Java heap.
package gc

import (
	"sync/atomic"
	"time"

	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Config holds the user's choices. Zero means "choose" everywhere.
type Config struct {
	Memory                                                                    uint64 // of the machine or container
	InitialHeapSize, MaxHeapSize, NewSize, MaxNewSize, PretenureSizeThreshold uint64
	MaxRAMPercentage, InitialRAMPercentage                                    float64
	SurvivorRatio, NewRatio                                                   int
	MaxTenuringThreshold, SoftRefLRUPolicyMSPerMB                             int // pass ExplicitZero for a user's 0
	Verify                                                                    bool
	Log                                                                       func(Event)
}

// ExplicitZero stands for 0 in the two settings where 0 is a valid choice.
const ExplicitZero = -1

// Host is what the collector needs from the VM.
type Host interface {
	Roots(visit func(*object.Ref))
	WeakRoots(visit func(*object.Ref))
	Domains() int
	DomainRoots(d object.Domain, visit func(*object.Ref))
	ActiveDomains(visit func(object.Domain))
	Unload(live func(object.Domain) bool)
}

// ReferenceFields locates the fields of java.lang.ref.Reference and SoftReference.
type ReferenceFields struct {
	Referent, Next, Discovered, Timestamp object.Offset
	Clock                                 func(nowMillis int64)
}

// Usage is java.lang.management.MemoryUsage.
type Usage struct{ Init, Used, Committed, Max uint64 }

// Pool describes one part of the heap.
type Pool struct {
	Name string
	Usage
	Peak, AfterCollection Usage
}

// Event describes one collection.
type Event struct {
	ID            uint64
	Full          bool
	Cause         string
	Start         time.Time
	Duration      time.Duration
	Before, After []Usage // in the order of Pools
}

// CollectorStats sums up the collections of one kind.
type CollectorStats struct {
	Name  string
	Pools []string
	Count uint64
	Time  time.Duration
	Last  Event
}

// Heap is the Java heap.
type Heap struct {
	start, end raw.Address
	top        atomic.Uintptr
}

// NewHeap maps the heap.
func NewHeap(Config, Host) (*Heap, error) {
	start, err := raw.MapHeap(raw.GiB, raw.ReadWrite)
	if err != nil {
		return nil, err
	}
	h := &Heap{start: start, end: start + raw.GiB}
	h.top.Store(uintptr(start))
	object.Barrier.CardTable, err = raw.MapNear(int(h.end>>object.CardShift), raw.ReadWrite)
	return h, err
}

func (h *Heap) SetReferenceFields(ReferenceFields) {}
func (h *Heap) NewTLAB(_, desired int) (start, end raw.Address) {
	if start = h.Allocate(desired); start == 0 {
		return 0, 0
	}
	return start, start + raw.Address(desired)
}
func (h *Heap) Allocate(size int) raw.Address {
	if end := raw.Address(h.top.Add(uintptr(size))); end <= h.end {
		return end - raw.Address(size)
	}
	return 0
}
func (h *Heap) MaxTLAB() int                 { return 64 * raw.KiB }
func (h *Heap) CollectFor(int) raw.Address   { return 0 }
func (h *Heap) Collect(bool, string)         {}
func (h *Heap) Collections() uint64          { return 0 }
func (h *Heap) TakePending() object.Ref      { return object.Null }
func (h *Heap) HasPending() bool             { return false }
func (h *Heap) Max() uint64                  { return raw.GiB }
func (h *Heap) Committed() uint64            { return raw.GiB }
func (h *Heap) Used() uint64                 { return uint64(h.top.Load()) - uint64(h.start) }
func (h *Heap) Pools() []Pool                { return nil }
func (h *Heap) Collectors() []CollectorStats { return nil }
func (h *Heap) LastFull() time.Time          { return time.Time{} }
func (h *Heap) Contains(a raw.Address) bool  { return a >= h.start && a < h.end }
