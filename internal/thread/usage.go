package thread

import (
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kopi-jvm/kopi/internal/memory/object"
)

// TimeStalls says whether threads measure how long they are blocked or waiting. They always count how often.
var TimeStalls atomic.Bool

// Stalls sums up the times that a thread was in one kind of state.
type Stalls struct {
	Count int64
	total time.Duration
	since time.Time // zero unless one is being timed
}

// Time returns how long the stalls took, with the one that is under way.
func (s *Stalls) Time() time.Duration {
	if s.since.IsZero() {
		return s.total
	}
	return s.total + time.Since(s.since)
}

// ResetTime forgets the time so far.
func (s *Stalls) ResetTime() {
	if s.total = 0; !s.since.IsZero() {
		s.since = time.Now()
	}
}

// Contention records a thread's waits. Another thread may use it while this one is stopped.
type Contention struct {
	Blocked, Waited Stalls
	current         *Stalls
}

func (c *Contention) note(s Status) {
	const waitingBit = 0x80
	var next *Stalls
	if s == StatusBlocked {
		next = &c.Blocked
	} else if s&waitingBit != 0 {
		next = &c.Waited
	}
	if next == c.current {
		return
	}
	if ended := c.current; ended != nil {
		ended.total, ended.since = ended.Time(), time.Time{}
	}
	if c.current = next; next != nil {
		if next.Count++; TimeStalls.Load() {
			next.since = time.Now()
		}
	}
}

// CPUClock is a way to count a thread's processor time, with the kernel's number for it.
type CPUClock int32

// The clocks of a thread.
const (
	UserTime  CPUClock = 1
	TotalTime CPUClock = 2
)

func (c CPUClock) id(osThread int) int32 {
	const perThread = 4
	return int32(^osThread<<3) | perThread | int32(c)
}

func (c CPUClock) read(osThread int) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(c.id(osThread), &now) // a thread that has just ended reads as 0
	return time.Duration(now.Nano())
}

// startClocks leaves out what the OS thread did for Go before it ran this thread.
func (t *Thread) startClocks() {
	for _, c := range [...]CPUClock{UserTime, TotalTime} {
		t.cpuStart[c] = c.read(t.OSThread)
	}
}

// CPUTime returns the processor time that the thread has used. Any thread may ask.
func (t *Thread) CPUTime(c CPUClock) time.Duration {
	if t.OSThread == 0 {
		return 0
	}
	used := max(c.read(t.OSThread)-t.cpuStart[c], 0)
	if c == UserTime { // which advances in whole ticks
		return min(used, t.CPUTime(TotalTime))
	}
	return used
}

// AllocatedBytes returns the size of all objects that the thread has made. Another thread may ask while this one is stopped.
func (t *Thread) AllocatedBytes() uint64 { return t.Allocated - uint64(t.TLABEnd-t.TLABTop) }

// MonitorEntries returns an object for each monitorenter that the thread has not undone, oldest first. That includes a
// monitor that it has released to wait on. Another thread may ask while this one is stopped.
func (t *Thread) MonitorEntries() []object.Ref {
	var objects []object.Ref
	for _, e := range t.heldLocks() {
		if e.object == object.Null { // the rest are a virtual thread's
			break
		}
		objects = append(objects, e.object)
	}
	return objects
}
