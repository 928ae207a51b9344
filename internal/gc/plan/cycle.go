package plan

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/kopi-jvm/kopi/internal/gc/gang"
	"github.com/kopi-jvm/kopi/internal/gc/sizing"
	"github.com/kopi-jvm/kopi/internal/gc/space"
	"github.com/kopi-jvm/kopi/internal/gc/trace"
	"github.com/kopi-jvm/kopi/internal/gc/usage"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

const (
	// A final mark that finds more than remarkTime of work leaves it to the concurrent marker, but only so many times.
	remarkTime, mostRemarks = 5 * time.Millisecond, 8
	// sweepStep is how much of the old generation is swept before a pause may come.
	sweepStep = 256 * raw.KiB
	// quickCompaction is about what a full collection gets through in the time of a young one.
	quickCompaction = 32 * raw.MiB
)

// cycles is what CMS and G1 share: they mark the old generation and then sweep it, on threads of their own.
//
// The initial mark is a young collection, each young collection during the marking cleans the cards for it, and the final
// mark follows one more. Objects that are promoted meanwhile are live for this cycle. The initial mark empties the young
// generation: its survivors would be roots, though many are kept only by dead objects and classes, which would then never die.
type cycles struct {
	*Plan
	reclaimer reclaimer
	regions   *space.Regions
	current   *cycle
	threshold atomic.Int64 // the use of the old generation at which the next cycle starts

	live    int           // by the last marking
	work    time.Duration // that the last cycle took
	lastEnd time.Time
	resting bool // the program is idle, so holes go back to the system
}

// reclaimer is what a concurrent collector does with a marking.
type reclaimer interface {
	// run calls mark and sweep, on a thread of their own.
	run(y *cycle)
	// marked runs in the final mark, with the live bytes of each region.
	marked(live []int)
	// sweepSome sweeps one step of Unswept, and swept follows the last.
	sweepSome()
	swept()
	// drop gives up what is left to reclaim after the sweep.
	drop()
	// capacity is what the user's percentage of occupancy refers to.
	capacity() int
}

// cycle is one marking and its sweep. It is called off when it stops being the current one.
type cycle struct {
	id      uint64
	start   time.Time
	marking *trace.Marking // until the final mark
	marked  space.Range
	done    chan struct{}
}

func (c *cycles) init(p *Plan, r reclaimer) {
	c.Plan, c.reclaimer, c.lastEnd = p, r, time.Now()
	c.compacted()
}

func (c *cycles) admits(size int) bool { return int64(c.spaces.OldUsed()+size) <= c.threshold.Load() }

func (c *cycles) wantsFull() bool {
	return c.policy.FellBehind(c.spaces.Old.Used(), c.spaces.Free.Size(), c.youngUsed())
}

func (c *cycles) compacted() {
	threshold := c.policy.CycleThreshold(c.spaces.OldUsed())
	if percent := c.options.OccupancyPercent; percent >= 0 {
		threshold = c.reclaimer.capacity() / 100 * percent
	}
	c.threshold.Store(int64(threshold))
}

func (c *cycles) abandon() {
	g := c.spaces
	c.reclaimer.drop()
	if c.current != nil {
		g.Marks.Discard(g.Old.Filled())
	}
	c.current, c.resting, g.Unswept = nil, false, space.Range{}
	g.Free.Clear()
}

// isDue reports whether the young collection for a request should be an initial mark.
func (c *cycles) isDue(r request) bool {
	size := 1
	if c.startsOld(r.size) {
		size = r.size
	}
	return !c.admits(size)
}

// collect runs a young collection, which starts a cycle if initial is set.
func (c *cycles) collect(name string, initial bool, r request, o trace.Order, then func(time.Duration)) {
	if initial {
		c.threshold.Store(math.MaxInt64)
		c.references.Begin(c.softMillis(r))
		marking := trace.NewMarking(c.spaces, c.host, c.references, c.youngWorkers, c.options.ConcurrentWorkers, c.regions)
		c.current, o.TenuringAge = &cycle{marking: marking, start: time.Now(), done: make(chan struct{})}, 0
	} else if c.current != nil {
		o.Marking = c.current.marking
	}
	c.scavenge(usage.Event{Name: name}, r, o, func(pause time.Duration) {
		if initial {
			c.current.marking.VisitRoots()
		}
		if then != nil {
			then(pause)
		}
		if r.size > 0 && c.startsOld(r.size) && !c.spaces.Free.Has(r.size) {
			c.policy.GrowOld(c.spaces.Old.Used()+r.size, c.spaces.From.Used())
		}
	})
	if initial {
		c.current.id = c.NextID()
		y := c.current
		gang.Go(func() {
			c.reclaimer.run(y)
			close(y.done)
		})
	}
}

func (c *cycles) cycle(r request) (<-chan struct{}, bool) {
	if c.current != nil {
		return c.current.done, false
	}
	c.reclaimer.drop()
	c.threshold.Store(0)
	c.strategy.young(r)
	return c.current.done, true
}

// idle compacts only a heap for which that is quick, since the program may wake at any moment.
func (c *cycles) idle(r request) {
	if c.spaces.OldUsed() <= quickCompaction {
		c.full(r)
		return
	}
	if c.resting = true; c.current == nil {
		c.cycle(r)
		return
	}
	c.strategy.young(r)
}

// guard lets a cycle work between pauses.
func (c *cycles) guard(y *cycle) trace.Guard {
	return func(step func()) bool {
		c.pausing.RLock()
		defer c.pausing.RUnlock()
		if c.current != y {
			return false
		}
		step()
		return true
	}
}

// phase logs a part of a cycle that runs with the Java threads. It reports whether the cycle goes on.
func (c *cycles) phase(y *cycle, p usage.Phase, run func() bool) bool {
	p.ID, p.Start = y.id, time.Now()
	c.options.LogPhase(p)
	p.Aborted = !run()
	p.Ended, p.Duration = true, time.Since(p.Start)
	c.options.LogPhase(p)
	return !p.Aborted
}

// mark runs the concurrent mark and the final mark, and reports whether the cycle goes on.
func (c *cycles) mark(y *cycle, p usage.Phase, cause string) bool {
	guard := c.guard(y)
	for attempt := 1; ; attempt++ {
		var marking *trace.Marking
		if goesOn := guard(func() { marking = y.marking }); !goesOn || marking == nil {
			return goesOn
		}
		if !c.phase(y, p, func() bool { marking.Concurrently(guard); return guard(func() {}) }) {
			return false
		}
		c.options.StopTheWorld(func() { c.remark(y, request{cause: cause}, attempt == mostRemarks) })
	}
}

// remark is the final mark. It unloads classes, so from here on the dead objects can't be read.
func (c *cycles) remark(y *cycle, r request, last bool) {
	c.pausing.Lock()
	defer c.pausing.Unlock()
	if c.current != y {
		return
	}
	if c.copyRoom() < 0 {
		c.full(r)
		return
	}
	c.strategy.young(r)
	e := usage.Event{ID: y.id, Name: "Pause Remark", Collector: len(c.collector.beans) - 1, Workers: c.youngWorkers}
	c.pause(e, r, func(time.Time) {
		g, m := c.spaces, y.marking
		if !last && !m.Advance(remarkTime) {
			return
		}
		m.Finish()
		c.EndStep("mark")
		g.StartSweep()
		y.marking, y.marked = nil, g.Unswept
		live := m.Live()
		c.live = 0
		for _, size := range live {
			c.live += size
		}
		c.reclaimer.marked(live)
		c.host.Unload(m.IsLive)
		c.EndStep("unload")
	})
	// A sweep frees only whole pages, and an idle program has no mixed collections.
	if c.resting && y.marking == nil && c.live <= quickCompaction {
		c.full(request{cause: "Idle"})
		c.releaseFreePages()
	}
}

// sweep frees the dead objects, and reports whether it came to the end.
func (c *cycles) sweep(y *cycle, p usage.Phase) bool {
	guard, more := c.guard(y), true
	return c.phase(y, p, func() bool {
		for more && guard(func() {
			c.reclaimer.sweepSome()
			more = c.spaces.Unswept.Size() > 0
		}) {
			continue
		}
		return guard(func() { c.release(y) }) && c.endSweep(y)
	})
}

// release gives back the pages of the bitmap and, if the program is idle, those of the holes.
func (c *cycles) release(y *cycle) {
	c.spaces.Marks.Discard(y.marked)
	if old, _, _ := c.options.Kept(); c.resting {
		c.spaces.Free.Release(y.marked.Start + raw.Address(old))
	}
}

func (c *cycles) endSweep(y *cycle) bool {
	c.pausing.Lock()
	defer c.pausing.Unlock()
	if c.current != y {
		return false
	}
	c.current, c.resting, c.work = nil, false, time.Since(y.start)
	c.reclaimer.swept()
	return true
}

// end sizes the old generation by the cycle that has reclaimed all it will, and lets the next one start.
func (c *cycles) end() {
	c.policy.AdaptOld(sizing.Cost{Pause: c.work, Period: time.Since(c.lastEnd)})
	c.policy.ResizeOld(min(c.live, c.options.Usable()), 0)
	c.lastEnd = time.Now()
	c.Reclaimed()
	c.compacted()
}
