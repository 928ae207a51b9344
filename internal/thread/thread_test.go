package thread

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

const objectSize = 16

// newObjects returns objects that have a header and no class.
func newObjects(t *testing.T, n int) (objects []object.Ref) {
	heap, err := raw.MapHeap(raw.PageSize, raw.ReadWrite)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = raw.Unmap(heap, raw.PageSize) })
	for i := range n {
		objects = append(objects, object.RefAt(heap+raw.Address((i+1)*objectSize)))
	}
	return objects
}

// together runs each function on a Java thread of its own, and waits for them all.
func together(t *testing.T, bodies ...func(*Thread)) {
	var running sync.WaitGroup
	for _, body := range bodies {
		running.Go(func() { onThread(t, body) })
	}
	running.Wait()
}

func onThread(t *testing.T, body func(*Thread)) {
	self, err := New(0)
	if err != nil {
		t.Error(err)
		return
	}
	self.Attach()
	defer self.Detach()
	body(self)
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func requireIdle(t *testing.T, r object.Ref) {
	t.Helper()
	if bits := r.Header() & (object.Locked | object.Contended | object.Awaited); bits != 0 {
		t.Errorf("a monitor that no one uses has the bits %#x", bits)
	}
}

func TestLockStackAgainstCounts(t *testing.T) {
	objects := newObjects(t, 3)
	rapid.Check(t, func(r *rapid.T) {
		onThread(t, func(self *Thread) {
			defer self.ExitAll()
			counts := map[object.Ref]int{}
			for range 100 {
				o := rapid.SampledFrom(objects).Draw(r, "object")
				if rapid.IntRange(0, 2).Draw(r, "action") < 2 {
					self.Enter(self.Handle(o))
					counts[o]++
				} else if err := self.Exit(o); (err == nil) != (counts[o] > 0) {
					r.Fatalf("leaving a monitor that was entered %d times: %v", counts[o], err)
				} else if err == nil {
					counts[o]--
				}
				for _, o := range objects {
					views := []bool{self.HoldsLock(o), o.Header()&object.Locked != 0, slices.Contains(self.LockedObjects(), o), self.Notify(o, true) == nil}
					if slices.Contains(views, counts[o] == 0) {
						r.Fatalf("a monitor that was entered %d times looks held: %v", counts[o], views)
					}
				}
			}
		})
	})
	for _, o := range objects {
		requireIdle(t, o)
	}
}

// Threads count under a lock, while a collector keeps moving the object that has both the lock and the count.
func TestMonitorExcludesWhileItsObjectMoves(t *testing.T) {
	const workers, rounds = 4, 2000
	places := newObjects(t, 2)
	var finished atomic.Int32
	work := func(self *Thread) {
		defer finished.Add(1)
		h := self.Handle(places[0])
		for i := range rounds {
			self.Enter(h)
			count := object.Get[int32](h.Ref(), object.HeaderSize)
			if i%16 == 0 {
				self.Block(runtime.Gosched)
			}
			if i%256 == 0 { // a wait that times out holds the lock again
				succeed(t, self.Wait(h, time.Microsecond))
				count = object.Get[int32](h.Ref(), object.HeaderSize)
			}
			self.Poll()
			object.Set(h.Ref(), object.HeaderSize, count+1)
			succeed(t, self.Exit(h.Ref()))
		}
	}
	collect := func(self *Thread) {
		for finished.Load() < workers {
			self.StopTheWorld(func() {
				from, to := places[0], places[1]
				copy(raw.Bytes(to.Address(), objectSize), raw.Bytes(from.Address(), objectSize))
				clear(raw.Bytes(from.Address(), objectSize))
				for _, other := range All() {
					other.VisitRoots(func(slot *object.Ref) {
						if *slot == from {
							*slot = to
						}
					})
				}
				slices.Reverse(places)
			})
			self.Block(func() { time.Sleep(20 * time.Microsecond) })
		}
	}
	together(t, append(slices.Repeat([]func(*Thread){work}, workers), collect)...)
	if got := object.Get[int32](places[0], object.HeaderSize); got != workers*rounds {
		t.Errorf("counted to %d, want %d", got, workers*rounds)
	}
	requireIdle(t, places[0])
}

// Threads take turns in a ring. A lost wake-up makes it hang.
func TestWaitAndNotifyPassTurns(t *testing.T) {
	const rounds = 300
	for players, all := range map[int]bool{2: false, 5: true} {
		lock, turn := newObjects(t, 1)[0], 0
		var bodies []func(*Thread)
		for player := range players {
			bodies = append(bodies, func(self *Thread) {
				h := self.Handle(lock)
				for range rounds {
					self.Enter(h)
					self.Enter(h) // a wait gives up every entry
					for turn%players != player {
						succeed(t, self.Wait(h, raw.Forever))
					}
					turn++
					succeed(t, self.Notify(lock, all))
					succeed(t, self.Exit(lock))
					succeed(t, self.Exit(lock))
				}
			})
		}
		if together(t, bodies...); turn != players*rounds {
			t.Errorf("%d players took %d turns", players, turn)
		}
		requireIdle(t, lock)
	}
}

func TestInterruptEndsAWait(t *testing.T) {
	objects := newObjects(t, 2)
	lock, carrier := handle.To(&objects[0]), objects[1]
	Fields.Status, Fields.Interrupted = object.HeaderSize, object.HeaderSize+4
	var waiter atomic.Pointer[Thread]
	together(t, func(self *Thread) {
		if self.Wait(lock, raw.Forever) != errNotOwner {
			t.Error("waited without the lock")
		}
		self.Carrier = carrier
		self.Enter(lock)
		waiter.Store(self)
		if err := self.Wait(lock, raw.Forever); err == nil || self.Interrupted() || !self.HoldsLock(lock.Ref()) {
			t.Errorf("error %v, flag %v, lock held %v", err, self.Interrupted(), self.HoldsLock(lock.Ref()))
		}
		succeed(t, self.Exit(lock.Ref()))
	}, func(self *Thread) {
		for waiter.Load() == nil {
			self.Block(runtime.Gosched)
		}
		self.Enter(lock)
		if got := object.Get[int32](carrier, Fields.Status); Status(got) != StatusWaiting {
			t.Errorf("the waiter's status is %#x", got)
		}
		object.Set(carrier, Fields.Interrupted, true)
		waiter.Load().Interrupt()
		succeed(t, self.Exit(lock.Ref()))
	})
	requireIdle(t, lock.Ref())
}

func TestNoThreadRunsInAStoppedWorld(t *testing.T) {
	var active atomic.Int32 // threads between two polls
	body := func(self *Thread) {
		alone := func() {
			for range 100 {
				if n := active.Load(); n != 0 {
					t.Errorf("%d threads run while the world is stopped", n)
					return
				}
			}
		}
		for i := range 3000 {
			active.Add(1)
			if i%5 == 0 {
				runtime.Gosched() // lets the others get ahead, while this thread still counts as running
			}
			active.Add(-1)
			switch {
			case i%50 == 0:
				self.StopTheWorld(alone)
			case i%7 == 0:
				self.Block(runtime.Gosched)
			default:
				self.Poll()
			}
		}
	}
	together(t, body, body, body, body)
}
