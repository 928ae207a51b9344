//go:build linux && amd64

package bridge

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/native/threads"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// A goroutine calls Java by locking itself to its OS thread and claiming a roaming Java thread, which it runs itself.
// Each OS thread remembers the one that it ran last, so a claim is usually one compare-and-swap on an unshared word.

// caller is a Java thread through which goroutines call.
type caller struct {
	t *thread.Thread
	// owner is the OS thread that has it, or 0 if it is idle, or gone.
	owner  atomic.Uintptr
	listed atomic.Bool // it is in pool.idle
	fresh  bool        // its owner has not run it yet
	used   bool        // it has been claimed since the pool was last trimmed
	// cancelled counts the calls of Do, under way on it, whose contexts have ended.
	cancelled atomic.Int32
	_         [64]byte // keeps other callers off its cache line
}

const gone = 1

// place is what is known of an OS thread. There are only as many as have lived at once, since C reuses their addresses.
type place struct {
	system raw.Address
	last   atomic.Pointer[caller]
	next   *place
}

var places [1021]atomic.Pointer[place]

// here returns the place of the calling goroutine, which is locked to its OS thread.
func here() *place {
	system := thread.System()
	bucket := &places[uint32(system/raw.PageSize)%uint32(len(places))]
	for {
		first := bucket.Load()
		for p := first; p != nil; p = p.next {
			if p.system == system {
				return p
			}
		}
		bucket.CompareAndSwap(first, &place{system: system, next: first})
	}
}

// current returns the caller that the OS thread is in the middle of using, or nil.
func (p *place) current() *caller {
	if c := p.last.Load(); c != nil && c.owner.Load() == uintptr(p.system) {
		return c
	}
	return nil
}

// trimInterval is how long a Java thread must be idle, at least, before it ends.
const trimInterval = 10 * time.Second

var pool struct {
	sync.Mutex
	idle     []*caller // all that are idle, and some that have been claimed since
	size     int
	made     int
	trimming bool
	freed    chan struct{} // closed at the next release, if someone waits for that

	// growing makes goroutines that find no thread wait their turn without an OS thread, by when one may be idle.
	growing sync.Mutex
}

// claim gives the calling goroutine a Java thread until release: the one that it has already, unless this is its
// outermost claim. An urgent claim serves the calls that are under way, so neither the system's limit on threads nor
// Shutdown stops it.
func claim(urgent bool) (c *caller, outermost bool, err error) {
	runtime.LockOSThread()
	p := here()
	if c = p.current(); c != nil {
		return c, false, nil
	}
	if why := ended.Load(); why != nil && (!urgent || *why != ErrNotRunning) {
		runtime.UnlockOSThread()
		return nil, false, *why
	}
	if c = p.last.Load(); c == nil || !c.owner.CompareAndSwap(0, uintptr(p.system)) {
		runtime.UnlockOSThread()
		if c, err = find(urgent); err != nil {
			return nil, false, err
		}
		runtime.LockOSThread()
		p = here()
		c.owner.Store(uintptr(p.system))
		p.last.Store(c)
	}
	c.fresh, c.used = true, true
	return c, true, nil
}

// release undoes claim.
func (c *caller) release(outermost bool) {
	if outermost && c.owner.Load() != gone {
		c.giveBack()
	}
	runtime.UnlockOSThread()
}

// giveBack frees the caller and then checks that it is listed; takeIdle does the reverse. So none is idle and unlisted.
func (c *caller) giveBack() {
	c.owner.Store(0)
	if c.listed.Load() {
		return
	}
	pool.Lock()
	defer pool.Unlock()
	if !c.listed.Swap(true) {
		pool.idle = append(pool.idle, c)
	}
	if pool.freed != nil {
		close(pool.freed)
		pool.freed = nil
	}
}

// takeIdle returns an idle caller, whose owner it sets to gone for now, or nil. The pool is locked.
func takeIdle() *caller {
	for n := len(pool.idle) - 1; n >= 0; n-- {
		c := pool.idle[n]
		pool.idle = pool.idle[:n]
		if c.listed.Store(false); c.owner.CompareAndSwap(0, gone) {
			return c
		}
	}
	return nil
}

// find returns an idle caller or a new one. At the system's limit it waits for a call to end.
func find(urgent bool) (*caller, error) {
	if !booted.Load() {
		return nil, ErrNotRunning
	}
	pool.Lock()
	c := takeIdle()
	pool.Unlock()
	if c != nil {
		return c, nil
	}
	if urgent {
		return grow()
	}
	pool.growing.Lock()
	defer pool.growing.Unlock()
	for {
		pool.Lock()
		if pool.freed == nil {
			pool.freed = make(chan struct{})
		}
		c, freed, first := takeIdle(), pool.freed, pool.size == 0
		pool.Unlock()
		switch why := ended.Load(); {
		case c != nil:
			return c, nil
		case why != nil:
			return nil, *why
		case first || threads.HasRoom():
			return grow()
		}
		select {
		case <-freed:
		case <-halted:
		}
	}
}

// grow makes a caller, whose owner is gone for now.
func grow() (c *caller, err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer func() {
		if cause := recover(); cause != nil {
			err = survive(nil, cause)
		}
	}()
	pool.Lock()
	pool.made++
	name := fmt.Sprint("go-", pool.made)
	pool.Unlock()
	t, err := threads.NewRoaming(name, systemLoaderObject)
	if err != nil {
		return nil, fmt.Errorf("kopi: no Java thread could be made for the call: %w", err)
	}
	c = &caller{t: t}
	c.owner.Store(gone)
	pool.Lock()
	defer pool.Unlock()
	pool.size++
	planTrim()
	return c, nil
}

// kept is the size below which the pool is never trimmed.
func kept() int { return 2 * runtime.GOMAXPROCS(0) }

func planTrim() {
	if !pool.trimming && pool.size > kept() {
		pool.trimming = true
		time.AfterFunc(trimInterval, trim)
	}
}

// trim ends the threads that a burst of calls has left behind, since each costs memory and slows collections.
func trim() {
	var unused, others []*caller
	keep := kept()
	pool.Lock()
	for c := takeIdle(); c != nil; c = takeIdle() {
		if c.used || pool.size <= keep {
			c.used, others = false, append(others, c)
		} else {
			pool.size--
			unused = append(unused, c)
		}
	}
	if pool.trimming = false; ended.Load() == nil {
		planTrim()
	}
	pool.Unlock()
	for _, c := range slices.Backward(others) {
		c.giveBack()
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer func() {
		if cause := recover(); cause != nil {
			_ = survive(nil, cause) // nobody waits for the result
		}
	}()
	for _, c := range unused {
		c.t.Unblock()
		threads.Detach(c.t)
	}
}
