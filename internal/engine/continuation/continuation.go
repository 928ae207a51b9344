// Package continuation moves the frames of a jdk.internal.vm.Continuation between a thread's stack and the heap, and
// unmounts virtual threads that wait for a monitor.
//
// It imports frame, load and thread. Its exported services are called by the stubs of package stub, with the frame that
// enters the continuation, or a switch frame, as the newest. Unmounted frames are in ordinary arrays, so the collector
// knows nothing of them. No safepoint comes between the copying of frames and the return to the stub.
package continuation

import (
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

const continuationClass = "jdk/internal/vm/Continuation"

var (
	scopeField = lang.Field{Class: continuationClass, Name: "scope"}
	tailField  = lang.Field{Class: continuationClass, Name: "tail"}
)

// Why a continuation can't yield, in the library's numbers.
const (
	notPinned     = 0
	pinnedByCall  = 2 // of Continuation.pin
	pinnedByFrame = 3 // of Go or C
	pinnedByLock  = 4
)

// overdraft is how much of the stack's reserve thawed frames may take, since they may come from a shallower carrier.
const overdraft = 32 * raw.KiB

// ownsMonitors reports whether a mount's monitors are its own and travel with it, rather than belong to its carrier.
func ownsMonitors(virtual bool) bool { return virtual && lang.Feature >= 24 }

func mount(t *thread.Thread, continuation object.Ref, virtual bool) {
	t.Mount(thread.Mount{Continuation: continuation, Base: t.TopFrame, Virtual: virtual}, ownsMonitors(virtual))
}

// Mount precedes a continuation's first frame.
func Mount(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	mount(t, a.Ref(), a.Bool())
	return thread.Void, nil
}

// Dismount follows the end of that frame.
func Dismount(t *thread.Thread, _ *thread.Args) (thread.Value, error) {
	t.Dismount()
	return thread.Void, nil
}

// Yield unmounts the innermost continuation, or says why it can't.
func Yield(t *thread.Thread, _ *thread.Args) (thread.Value, error) {
	if reason := pinned(t, len(t.Mounts)-1); reason != notPinned {
		return thread.Int(reason), nil
	}
	p := planOf(t)
	if err := p.prepare(t); err != nil {
		return thread.Void, err
	}
	return p.freeze(t, nil), nil
}

// Thaw puts a continuation's frames back, if the stub has left room for them. A virtual thread that is yet to get its
// monitor stays unmounted.
func Thaw(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	continuation, virtual, room := a.Ref(), a.Bool(), a.Address()
	c := chunk(tailField.Get(continuation))
	saved := c.saved()
	lowest := t.TopFrame - frame.BaseSize - raw.Address(saved.frameWords)*frame.SlotSize
	if lowest < t.RealStackLimit()-overdraft {
		return thread.Void, throw.StackOverflow.Bare()
	}
	if lowest < room {
		return thread.Long(lowest), nil
	}
	s := saved.sleeper()
	if s != nil && !s.acquire(t) {
		return thread.Void, nil
	}
	mount(t, continuation, virtual)
	c.thaw(t, lowest)
	if s != nil {
		return thread.Long(lowest), s.resume(t)
	}
	return thread.Long(lowest), nil
}

// pinned says why the mounts from one inwards can't yield.
func pinned(t *thread.Thread, outermost int) int {
	m := &t.Mounts[outermost]
	switch {
	case t.PinnedWithin(outermost):
		return pinnedByCall
	case !ownsMonitors(m.Virtual) && len(t.LocksOf(m)) > 0:
		return pinnedByLock
	case t.Critical > 0 || frame.Top(t).Entries(m.Base) > len(t.Mounts)-1-outermost:
		return pinnedByFrame
	default:
		return notPinned
	}
}

// innermost returns the place in t.Mounts of the newest continuation with a scope, or -1.
func innermost(t *thread.Thread, scope object.Ref) int {
	i := len(t.Mounts) - 1
	for i >= 0 && scopeField.Get(t.Mounts[i].Continuation) != scope {
		i--
	}
	return i
}

// PinnedIn says why the thread can't yield to a scope, or returns 0.
func PinnedIn(t *thread.Thread, scope object.Ref) int {
	if len(t.Mounts) == 0 {
		return notPinned
	}
	return pinned(t, max(innermost(t, scope), 0))
}

// BaseOf returns the frame that entered the thread's newest continuation with a scope, or 0.
func BaseOf(t *thread.Thread, scope object.Ref) raw.Address {
	if i := innermost(t, scope); i >= 0 {
		return t.Mounts[i].Base
	}
	return 0
}
