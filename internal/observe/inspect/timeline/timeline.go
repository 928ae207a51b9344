// Package timeline remembers the heap's recent sizes and collections, and draws them.
//
// It imports gc, and a chart library. It keeps a bounded number of each, and any goroutine may use it, even in a pause.
// Times are seconds since the VM started, and durations are milliseconds.
package timeline

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kopi-jvm/kopi/internal/gc"
)

// SampleInterval is how often Sample should be called, to cover Longest.
const SampleInterval = 200 * time.Millisecond

// Longest is the most that a chart covers.
const Longest = 5 * time.Minute

const mostCollections = 4096

// Kind classes a collection by what it works on.
type Kind string

// The kinds of collection.
const (
	Minor      Kind = "minor"      // a pause for the young generation alone
	Major      Kind = "major"      // a pause that marks or evacuates a part of the old generation
	Full       Kind = "full"       // a pause that compacts the whole heap
	Concurrent Kind = "concurrent" // a phase that runs beside the program
)

// sizes are the used bytes of Eden, the survivor space and the old generation.
type sizes [3]uint64

func sizesOf(pools []gc.Usage) sizes { return sizes{pools[0].Used, pools[1].Used, pools[2].Used} }

func (s sizes) total() uint64 { return s[0] + s[1] + s[2] }

type sample struct {
	at float64
	sizes
	committed uint64
}

// Step is a part of a pause.
type Step struct {
	Name string  `json:"name"`
	Took float64 `json:"took"`
}

// Collection is a pause or a concurrent phase.
type Collection struct {
	ID     uint64  `json:"id"`
	Kind   Kind    `json:"kind"`
	Name   string  `json:"name"`
	Cause  string  `json:"cause"`
	At     float64 `json:"at"`
	Took   float64 `json:"took"`
	Before sizes   `json:"before"`
	After  sizes   `json:"after"`
	Steps  []Step  `json:"steps"`
}

func (c *Collection) end() float64 { return c.At + c.Took/1000 }

// Total sums all the collections of one kind since the start.
type Total struct {
	Count   int     `json:"count"`
	Took    float64 `json:"took"`
	Longest float64 `json:"longest"`
}

// Timeline is the recent past of one heap.
type Timeline struct {
	start time.Time

	mu          sync.Mutex
	samples     []sample
	collections map[Kind][]Collection // so that many minor ones don't push out a rare kind
	totals      map[Kind]Total
}

// New makes a timeline whose times count from start.
func New(start time.Time) *Timeline {
	return &Timeline{start: start, collections: map[Kind][]Collection{}, totals: map[Kind]Total{}}
}

// Milliseconds converts a duration to the page's unit.
func Milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func (l *Timeline) seconds(t time.Time) float64 { return t.Sub(l.start).Seconds() }

// keepLast appends to a slice of bounded length. It never changes an element, so readers may share the old slice.
func keepLast[T any](all []T, next T, most int) []T {
	return append(all[max(len(all)+1-most, 0):], next)
}

// Sample records the pools' sizes.
func (l *Timeline) Sample(now time.Time, pools []gc.Pool) {
	s := sample{at: l.seconds(now)}
	for i, p := range pools {
		s.sizes[i], s.committed = p.Used, s.committed+p.Committed
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.samples = keepLast(l.samples, s, int(Longest/SampleInterval))
}

// Pause records a pause.
func (l *Timeline) Pause(e gc.Event) {
	c := Collection{ID: e.ID, Kind: Major, Name: e.Name, Cause: e.Cause, At: l.seconds(e.Start), Took: Milliseconds(e.Duration),
		Before: sizesOf(e.Before), After: sizesOf(e.After)}
	if e.Full {
		c.Kind = Full
	} else if strings.TrimSuffix(e.Name, " (Normal)") == "Pause Young" {
		c.Kind = Minor
	}
	last := e.Start
	for _, s := range e.Steps {
		c.Steps, last = append(c.Steps, Step{s.Name, Milliseconds(s.End.Sub(last))}), s.End
	}
	l.add(c)
}

// Phase records a concurrent phase that has ended, unless it only sums up others.
func (l *Timeline) Phase(p gc.Phase) {
	if p.Ended && !strings.HasSuffix(p.Name, "Cycle") {
		c := Collection{ID: p.ID, Kind: Concurrent, Name: p.Name, At: l.seconds(p.Start), Took: Milliseconds(p.Duration)}
		if p.Aborted {
			c.Cause = "called off"
		}
		l.add(c)
	}
}

func (l *Timeline) add(c Collection) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.collections[c.Kind] = keepLast(l.collections[c.Kind], c, mostCollections)
	t := l.totals[c.Kind]
	l.totals[c.Kind] = Total{t.Count + 1, t.Took + c.Took, max(t.Longest, c.Took)}
}

// Recent returns the last n collections of a kind, or with "" of any kind, newest first, and the totals of all kinds.
func (l *Timeline) Recent(only Kind, n int) (recent []Collection, totals map[Kind]Total) {
	l.mu.Lock()
	defer l.mu.Unlock()
	totals = map[Kind]Total{}
	for kind, all := range l.collections {
		if totals[kind] = l.totals[kind]; only == "" || only == kind {
			recent = append(recent, all[max(len(all)-n, 0):]...)
		}
	}
	slices.SortFunc(recent, func(a, b Collection) int { return cmp.Compare(b.At, a.At) })
	return recent[:min(len(recent), n)], totals
}
