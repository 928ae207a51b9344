package thread

import (
	"errors"

	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// Handle returns a local handle. It lasts until the current service ends, or until an earlier Mark is released.
func (t *Thread) Handle(r object.Ref) handle.Handle {
	if r == object.Null {
		return handle.Null
	}
	if t.HandleRoom() == 0 {
		Fatal(t, "a thread holds more than a million local references")
	}
	h := handle.Handle(t.HandleTop)
	*h.Slot() = r
	t.HandleTop += object.RefSize
	return h
}

// SpareHandles is how many local handles C must leave for the VM's own use.
const SpareHandles = 4096

// HandleRoom returns how many more local handles the thread can hold.
func (t *Thread) HandleRoom() int { return int(t.mapping+HandleBytes-t.HandleTop) / object.RefSize }

// IsLocal reports whether a handle is one of the thread's local handles, or an argument on its stack.
func (t *Thread) IsLocal(h handle.Handle) bool {
	return raw.Address(h)-t.mapping < raw.Address(t.mappingSize)
}

// Mark is a point to which local handles can be released. A loop that makes handles needs one.
type Mark raw.Address

// Mark returns the current point.
func (t *Thread) Mark() Mark { return Mark(t.HandleTop) }

// Release frees the local handles made since m.
func (t *Thread) Release(m Mark) { t.HandleTop = raw.Address(m) }

// Throw makes an exception pending, and returns the error that stands for it.
func (t *Thread) Throw(exception object.Ref) error {
	t.Pending = exception
	return throw.ErrPending
}

// Raise makes the exception that err describes pending.
func (t *Thread) Raise(err error) {
	if !errors.Is(err, throw.ErrPending) {
		t.Pending = object.Null
		Hooks.Raise(t, err)
	}
}

// Catch returns the exception that err describes, and leaves none pending.
func (t *Thread) Catch(err error) handle.Handle {
	t.Raise(err)
	exception := t.Handle(t.Pending)
	t.Pending = object.Null
	return exception
}

// Hooks are the calls that this package makes to the rest of the VM, which sets them before the first thread runs.
var Hooks struct {
	// Raise makes the exception that err describes, and stores it in t.Pending.
	Raise func(t *Thread, err error)
	// Fatal reports a fault inside the VM with t's Java stack, and ends the process. t may be nil.
	Fatal func(t *Thread, cause any)
	// Stress, if set, runs before each service that C code asks for.
	Stress func(t *Thread)
}

// Fatal reports a fault that the VM can't survive, and ends the process.
func Fatal(t *Thread, cause any) {
	if cause == (Halted{}) || HasHalted() {
		if t != nil {
			t.State.Store(Blocked)
		}
		select {} // the thread has unwound, and the process belongs to the Go program
	}
	if Hooks.Fatal != nil {
		Hooks.Fatal(t, cause)
	}
	panic(cause)
}
