package thread

import (
	"slices"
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
// A virtual thread may have no carrier to run on until a platform thread gets the lock, so one of each kind is woken.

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
	if !t.TryEnter(h.Ref()) {
		t.monitor.thread, t.monitor.Object = t, h
		t.acquire()
		t.Entered(h.Ref())
	}
}

// TryEnter enters a monitor unless another thread owns it.
func (t *Thread) TryEnter(r object.Ref) bool {
	switch {
	case tryLock(r):
		t.Entered(r)
	case t.findLock(r) != 0:
		t.pushLock(lockEntry{r, 1})
	default:
		return false
	}
	return true
}

// Entered makes the thread the owner of a lock that it got from Acquire.
func (t *Thread) Entered(r object.Ref) { t.pushLock(lockEntry{r, 0}) }

// acquire waits for the lock of t.monitor.
func (t *Thread) acquire() {
	w := &t.monitor
	for !t.Acquire(w) {
		t.SetStatus(StatusBlocked)
		t.await(raw.Forever, func() bool { return w.state.Load() == free })
	}
	t.SetStatus(StatusRunnable)
	w.Object = handle.Null
}

// Acquire takes the lock that a waiter wants, or leaves it in the queue to be woken. It leaves the wait set first.
func (t *Thread) Acquire(w *Waiter) bool {
	r := w.Object.Ref()
	b := t.lockBucket(r)
	defer b.Unlock()
	switch w.state.Load() {
	case entering, sleeping:
		return false
	case waiting:
		b.unlink(w)
		w.state.Store(free)
		b.updateAwaited(r)
	}
	woken := w.woken
	for w.woken = false; ; {
		header := object.Header(r.HeaderWord().Load())
		if header&object.Locked == 0 {
			if tryLock(r) {
				if woken && (b.first(r, entering) != nil || b.first(r, sleeping) != nil) {
					setBits(r, object.Contended)
				}
				return true
			}
		} else if r.HeaderWord().CompareAndSwap(uint64(header), uint64(header|object.Contended)) {
			b.addContender(w)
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
func (t *Thread) ExitAll() { t.ExitNewest(len(t.heldLocks())) }

// ExitNewest undoes the last n entries to monitors.
func (t *Thread) ExitNewest(n int) {
	for locks := t.heldLocks(); n > 0 && len(locks) > 0; n, locks = n-1, t.heldLocks() {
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
	if w := b.takeContender(r, sleeping); w != nil {
		w.Sleeper.Wake()
	}
	var next *Thread
	if w := b.takeContender(r, entering); w != nil {
		next = w.thread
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
	w.thread, w.Object = t, h
	t.SetStatus(timed(timeout, StatusWaiting, StatusTimedWaiting))
	t.BeginWait(w)
	t.await(timeout, func() bool { return w.state.Load() == free || t.Interrupted() })
	t.acquire()
	return t.EndWait(w)
}

// BeginWait puts a waiter in the wait set of a monitor that the thread owns, and releases the lock.
func (t *Thread) BeginWait(w *Waiter) {
	r := w.Object.Ref()
	b := t.lockBucket(r)
	w.notified = false
	b.add(w, waiting)
	setBits(r, object.Awaited)
	b.Unlock()
	t.release(r)
}

// EndWait returns what Object.wait throws, once the waiter has the lock again.
func (t *Thread) EndWait(w *Waiter) error {
	if !w.notified && t.takeInterrupt() { // JLS 17.2.4: a notification is never lost to an interrupt
		return throw.Interrupted.Bare()
	}
	return nil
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
	for w := b.first(r, waiting); w != nil; w = b.first(r, waiting) {
		if w.notified = true; w.Sleeper != nil {
			w.Sleeper.Notified()
		} else {
			w.thread.SetStatus(StatusBlocked)
		}
		b.unlink(w)
		b.addContender(w)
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
	return t.monitor.Object.Ref(), t.monitor.state.Load() == waiting
}
