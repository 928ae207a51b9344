package thread

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// A monitor is the Locked bit of an object's header and an entry on its owner's lock stack. It is never inflated:
// threads that wait for it queue in a side table, found by identity hash, and header bits say that they are there.
// An unlock that sees Contended clears it and wakes one thread, which sets it again if others remain. So only one
// wake-up is in flight, and the unlocks in between stay in generated code.

type waiter struct {
	thread *Thread
	object handle.Handle
	next   *waiter
	state  atomic.Uint32
}

const (
	free     = iota
	entering // in the queue of threads that want the lock
	waiting  // in the wait set
)

type queue struct{ first, last *waiter }

func (q *queue) add(w *waiter) {
	if w.next = nil; q.last == nil {
		q.first = w
	} else {
		q.last.next = w
	}
	q.last = w
}

// remove takes out and returns the first waiter that matches, or nil.
func (q *queue) remove(matches func(*waiter) bool) *waiter {
	var previous *waiter
	for link := &q.first; *link != nil; previous, link = *link, &(*link).next {
		if w := *link; matches(w) {
			if *link = w.next; q.last == w {
				q.last = previous
			}
			return w
		}
	}
	return nil
}

func (q *queue) take(r object.Ref) *waiter {
	return q.remove(func(w *waiter) bool { return w.object.Ref() == r })
}

func (q *queue) has(r object.Ref) bool {
	w := q.first
	for w != nil && w.object.Ref() != r {
		w = w.next
	}
	return w != nil
}

// A bucket's lock is never held across a safepoint.
type bucket struct {
	sync.Mutex
	entering, waiting queue
}

var buckets [512]bucket

func (t *Thread) lockBucket(r object.Ref) *bucket {
	b := &buckets[int(t.IdentityHash(r))%len(buckets)]
	b.Lock()
	return b
}

func setBits(r object.Ref, bits object.Header) object.Header {
	return object.Header(r.HeaderWord().Or(uint64(bits)))
}

func clearBits(r object.Ref, bits object.Header) object.Header {
	return object.Header(r.HeaderWord().And(^uint64(bits)))
}

func tryLock(r object.Ref) bool {
	return object.Header(r.HeaderWord().Load())&object.Locked == 0 && setBits(r, object.Locked)&object.Locked == 0
}

var errNotOwner = throw.IllegalMonitorState.New("current thread is not owner")

// Enter implements monitorenter.
func (t *Thread) Enter(h handle.Handle) {
	switch {
	case tryLock(h.Ref()):
	case t.findLock(h.Ref()) != 0:
		t.pushLock(lockEntry{h.Ref(), 1})
		return
	default:
		t.monitor.thread, t.monitor.object = t, h
		t.acquire(false)
	}
	t.pushLock(lockEntry{h.Ref(), 0})
}

// acquire waits for the lock of t.monitor. A thread that was woken has the duty to pass the wake-up on.
func (t *Thread) acquire(woken bool) {
	w := &t.monitor
	t.SetStatus(StatusBlocked)
	for ; w.state.Load() == entering || !t.lockOrQueue(woken); woken = true {
		t.await(raw.Forever, func() bool { return w.state.Load() == free })
	}
	t.SetStatus(StatusRunnable)
	w.object = handle.Null
}

func (t *Thread) lockOrQueue(woken bool) bool {
	w, r := &t.monitor, t.monitor.object.Ref()
	b := t.lockBucket(r)
	defer b.Unlock()
	for {
		header := object.Header(r.HeaderWord().Load())
		if header&object.Locked == 0 {
			if tryLock(r) {
				if woken && b.entering.has(r) {
					setBits(r, object.Contended)
				}
				return true
			}
		} else if r.HeaderWord().CompareAndSwap(uint64(header), uint64(header|object.Contended)) {
			w.state.Store(entering)
			b.entering.add(w)
			return false
		}
	}
}

// Exit implements monitorexit.
func (t *Thread) Exit(r object.Ref) error {
	i := t.findLock(r)
	if i == 0 {
		return errNotOwner
	}
	recursive := t.locks[i].recursive != 0
	t.setLocks(slices.Delete(t.lockStack(), i, i+1))
	if !recursive {
		t.release(r)
	}
	return nil
}

// ExitAll releases the monitors that a thread still holds when it ends.
func (t *Thread) ExitAll() {
	for locks := t.heldLocks(); len(locks) > 0; locks = t.heldLocks() {
		_ = t.Exit(locks[len(locks)-1].object) // it is the owner
	}
}

func (t *Thread) release(r object.Ref) {
	if clearBits(r, object.Locked)&object.Contended != 0 {
		t.WakeContender(r)
	}
}

// WakeContender follows an unlock that found the Contended bit set.
func (t *Thread) WakeContender(r object.Ref) {
	b := t.lockBucket(r)
	clearBits(r, object.Contended)
	var next *Thread
	if w := b.entering.take(r); w != nil {
		next = w.thread
		w.state.Store(free)
	}
	b.Unlock()
	if next != nil {
		next.event.give()
	}
}

// Wait implements Object.wait. The timeout may be raw.Forever. The monitor's entries stay on the lock stack.
func (t *Thread) Wait(h handle.Handle, timeout time.Duration) error {
	if t.findLock(h.Ref()) == 0 {
		return errNotOwner
	}
	if t.takeInterrupt() {
		return throw.Interrupted.Bare()
	}
	w := &t.monitor
	w.thread, w.object = t, h
	t.SetStatus(timed(timeout, StatusWaiting, StatusTimedWaiting))
	b := t.lockBucket(h.Ref())
	w.state.Store(waiting)
	b.waiting.add(w)
	setBits(h.Ref(), object.Awaited)
	b.Unlock()
	t.release(h.Ref())

	t.await(timeout, func() bool { return w.state.Load() == free || t.Interrupted() })

	b.Lock()
	notified := w.state.Load() != waiting
	if !notified {
		b.waiting.remove(func(other *waiter) bool { return other == w })
		w.state.Store(free)
		b.updateAwaited(h.Ref())
	}
	b.Unlock()
	t.acquire(notified)
	if !notified && t.takeInterrupt() { // JLS 17.2.4: a notification is never lost to an interrupt
		return throw.Interrupted.Bare()
	}
	return nil
}

func (b *bucket) updateAwaited(r object.Ref) {
	if !b.waiting.has(r) {
		clearBits(r, object.Awaited)
	}
}

// Notify implements Object.notify and notifyAll. The waiters move to the lock's queue, and wake when it is released.
func (t *Thread) Notify(r object.Ref, all bool) error {
	if t.findLock(r) == 0 {
		return errNotOwner
	}
	if r.Header()&object.Awaited == 0 {
		return nil
	}
	b := t.lockBucket(r)
	defer b.Unlock()
	for w := b.waiting.take(r); w != nil; w = b.waiting.take(r) {
		w.thread.SetStatus(StatusBlocked)
		w.state.Store(entering)
		b.entering.add(w)
		setBits(r, object.Contended)
		if !all {
			break
		}
	}
	b.updateAwaited(r)
	return nil
}

// AwaitedMonitor returns the object whose monitor the thread waits on or wants, if any, and which of the two it is.
// Another thread may ask while this one is stopped.
func (t *Thread) AwaitedMonitor() (r object.Ref, inWaitSet bool) {
	return t.monitor.object.Ref(), t.monitor.state.Load() == waiting
}
