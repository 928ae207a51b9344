package thread

import (
	"sync"
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

// Waiter is the place of a thread that wants a monitor, or waits on it.
type Waiter struct {
	Object handle.Handle
	// Sleeper stands for a virtual thread, which waits with no thread under it. It is nil in a Thread's own Waiter.
	Sleeper Sleeper

	thread         *Thread
	next, previous *Waiter // a ring
	state          atomic.Uint32
	notified       bool
	woken          bool // it has the duty to pass the wake-up on
}

// Sleeper tells an unmounted virtual thread what happens to its Waiter. The methods must not reach a safepoint.
type Sleeper interface {
	// Notified says that it has left the wait set, and now wants the lock.
	Notified()
	// Wake makes it call Acquire again.
	Wake()
}

// The states of a Waiter. All but free also name a queue.
const (
	free     = iota
	entering // it wants the lock
	sleeping // it wants the lock, and has a Sleeper
	waiting  // in the wait set
)

// A bucket holds the queues of some monitors. Its lock is never held across a safepoint.
type bucket struct {
	sync.Mutex
	queues map[uint64]*Waiter // the oldest of each ring; objects with the same hash share one
}

var buckets [256]bucket

func (t *Thread) lockBucket(r object.Ref) *bucket {
	b := &buckets[int(t.IdentityHash(r))%len(buckets)]
	b.Lock()
	return b
}

func queueKey(r object.Ref, state uint32) uint64 { return uint64(r.Header().Hash())<<2 | uint64(state) }

// add puts a free waiter at the end of a queue.
func (b *bucket) add(w *Waiter, state uint32) {
	key := queueKey(w.Object.Ref(), state)
	w.state.Store(state)
	if first := b.queues[key]; first != nil {
		w.next, w.previous = first, first.previous
		w.previous.next, first.previous = w, w
		return
	}
	if b.queues == nil {
		b.queues = map[uint64]*Waiter{}
	}
	w.next, w.previous, b.queues[key] = w, w, w
}

// unlink takes a waiter out of its queue. The caller then gives it another state.
func (b *bucket) unlink(w *Waiter) {
	key := queueKey(w.Object.Ref(), w.state.Load())
	if w.next == w {
		delete(b.queues, key)
		return
	}
	if b.queues[key] == w {
		b.queues[key] = w.next
	}
	w.previous.next, w.next.previous = w.next, w.previous
}

// first returns the oldest waiter in one of an object's queues, or nil.
func (b *bucket) first(r object.Ref, state uint32) *Waiter {
	head := b.queues[queueKey(r, state)]
	for w := head; w != nil; {
		if w.Object.Ref() == r {
			return w
		}
		if w = w.next; w == head {
			break
		}
	}
	return nil
}

// addContender queues a waiter for the lock.
func (b *bucket) addContender(w *Waiter) {
	if w.Sleeper != nil {
		b.add(w, sleeping)
	} else {
		b.add(w, entering)
	}
}

// takeContender frees the oldest waiter of a queue, for the caller to wake. It may return nil.
func (b *bucket) takeContender(r object.Ref, state uint32) *Waiter {
	w := b.first(r, state)
	if w != nil {
		b.unlink(w)
		w.woken = true
		w.state.Store(free)
	}
	return w
}

func (b *bucket) updateAwaited(r object.Ref) {
	if b.first(r, waiting) == nil {
		clearBits(r, object.Awaited)
	}
}
