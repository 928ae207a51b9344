// Package usage keeps the figures that the memory beans and the logs report: pools, collectors and their events.
//
// It imports nothing of Kopi. Its readers are safe for concurrent use, and never wait for a collection.
package usage

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Usage is a java.lang.management.MemoryUsage. Used <= Committed <= Max.
type Usage struct{ Init, Used, Committed, Max uint64 }

// Pool describes one part of the heap.
type Pool struct {
	Name string
	Usage
	Peak            Usage
	AfterCollection Usage // after the last collection that managed this pool
}

// Event describes one collection.
type Event struct {
	ID            uint64 // counts all collections, from 0
	Full          bool
	Cause         string
	Start         time.Time
	Duration      time.Duration
	Before, After []Usage // in the order of the pools
}

// Collector sums up the collections of one kind.
type Collector struct {
	Name  string
	Pools []string // those that it manages
	Count uint64
	Time  time.Duration
	Last  Event
}

// Recorder keeps the figures of a heap with one young and one full collector.
type Recorder struct {
	measure func() []Usage
	log     func(Event)
	count   atomic.Uint64

	mu          sync.Mutex
	pools       []Pool
	young, full Collector
}

// NewRecorder makes a recorder for the pools of the full collector. measure returns their usage in that order, and may be
// called at any time. log, if set, sees each event.
func NewRecorder(young, full Collector, measure func() []Usage, log func(Event)) *Recorder {
	r := &Recorder{measure: measure, log: log, young: young, full: full}
	for i, u := range measure() {
		r.pools = append(r.pools, Pool{Name: full.Pools[i], AfterCollection: Usage{Init: u.Init, Max: u.Max}})
	}
	return r
}

// Record runs a collection and accounts for it.
func (r *Recorder) Record(full bool, cause string, collect func()) {
	e := Event{ID: r.count.Load(), Full: full, Cause: cause, Start: time.Now(), Before: r.measure()}
	collect()
	e.Duration, e.After = time.Since(e.Start), r.measure()

	r.mu.Lock()
	r.observe(e.Before)
	r.observe(e.After)
	c := &r.young
	if full {
		c = &r.full
	}
	c.Count, c.Time, c.Last = c.Count+1, c.Time+e.Duration, e
	for i := range r.pools {
		if slices.Contains(c.Pools, r.pools[i].Name) {
			r.pools[i].AfterCollection = e.After[i]
		}
	}
	r.mu.Unlock()

	r.count.Add(1)
	if r.log != nil {
		r.log(e)
	}
}

func (r *Recorder) observe(now []Usage) {
	for i, u := range now {
		p := &r.pools[i]
		p.Usage = u
		p.Peak = Usage{u.Init, max(p.Peak.Used, u.Used), max(p.Peak.Committed, u.Committed), max(p.Peak.Max, u.Max)}
	}
}

// Collections returns the number of collections that have ended.
func (r *Recorder) Collections() uint64 { return r.count.Load() }

// Pools returns the present state of the pools.
func (r *Recorder) Pools() []Pool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.observe(r.measure())
	return slices.Clone(r.pools)
}

// ResetPeak makes the present usage of a pool its peak. The index is one of Pools.
func (r *Recorder) ResetPeak(pool int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pools[pool].Peak = r.measure()[pool]
}

// Collectors returns the young collector and the full one.
func (r *Recorder) Collectors() []Collector {
	r.mu.Lock()
	defer r.mu.Unlock()
	return []Collector{r.young, r.full}
}

// LastFull returns when the last full collection ended, or the zero Time if there was none.
func (r *Recorder) LastFull() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.full.Last.Start.Add(r.full.Last.Duration)
}
