package jni

import (
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// The local references that C holds end at t.Scope. The handles above it are the current function's own.

// maxLocalCapacity is the most local references that C may ask for at once.
const maxLocalCapacity = 1 << 16

func ensureLocalCapacity(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	if capacity := a.Int(); capacity < 0 || capacity > min(maxLocalCapacity, t.HandleRoom()) {
		return thread.Int(statusError), nil
	}
	return status(nil)
}

// methodBase returns where the local references of the current native method start, or 0 outside any.
func methodBase(t *thread.Thread) raw.Address {
	if f := frame.Top(t); f.Valid() && f.Tag() < frame.Entering && f.Method().IsNative() {
		return *f.Word(frame.HandlesOffset)
	}
	return 0
}

// openFrame returns where the current native method's newest local frame starts. It forgets the frames that an
// earlier native method left open.
func openFrame(t *thread.Thread) (start raw.Address, ok bool) {
	for n := len(t.LocalFrames); n > 0; n-- {
		if start = t.LocalFrames[n-1]; start <= t.Scope {
			return start, start >= methodBase(t)
		}
		t.LocalFrames = t.LocalFrames[:n-1]
	}
	return 0, false
}

func pushLocalFrame(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	result, err := ensureLocalCapacity(t, a)
	if result.Int() == statusOK {
		openFrame(t)
		t.LocalFrames = append(t.LocalFrames, t.Scope)
	}
	return result, err
}

func popLocalFrame(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	result := t.Handle(a.Handle().Ref())
	if start, ok := openFrame(t); ok {
		t.Scope, t.LocalFrames = start, t.LocalFrames[:len(t.LocalFrames)-1]
	}
	return thread.Object(result), nil
}

func newLocalRef(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	return thread.Object(t.Handle(a.Handle().Ref())), nil
}

func deleteLocalRef(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	if h := a.Handle(); t.IsLocal(h) && !h.IsNull() {
		*h.Slot() = object.Null
		if raw.Address(h) < t.Scope { // not an argument
			t.DeletedLocals = append(t.DeletedLocals, h)
		}
	}
	return thread.Void, nil
}

// placeLocal finds a function's result a local reference.
func placeLocal(t *thread.Thread, result thread.Value) (thread.Value, error) {
	if len(t.DeletedLocals) > 0 {
		if reused := reuseLocal(t, result); reused != result {
			return reused, nil
		}
	}
	if t.HandleRoom() < thread.SpareHandles {
		return thread.Void, throw.OutOfMemory.New("a thread's native code holds a million JNI local references")
	}
	return result, nil
}

// reuseLocal puts a function's result in a deleted local reference of the current frame, if there is one, so that a
// loop that deletes its references takes constant space.
func reuseLocal(t *thread.Thread, result thread.Value) thread.Value {
	start, _ := openFrame(t)
	start = max(start, methodBase(t))
	for n := len(t.DeletedLocals); n > 0 && !result.Handle().IsNull(); n-- {
		h := t.DeletedLocals[n-1]
		if raw.Address(h) < start {
			break
		}
		t.DeletedLocals = t.DeletedLocals[:n-1]
		if raw.Address(h) < t.Scope && h.IsNull() {
			*h.Slot() = result.Handle().Ref()
			return thread.Long(h)
		}
	}
	return result
}

func newRef(table *handle.Table, h handle.Handle) (thread.Value, error) {
	if h.IsNull() {
		return thread.Void, nil
	}
	return thread.Long(table.New(h.Ref())), nil
}

func newGlobalRef(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	return newRef(&handle.Native, a.Handle())
}

func newWeakGlobalRef(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	return newRef(&handle.Weak, a.Handle())
}

func deleteGlobalRef(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	if h := a.Handle(); !h.IsNull() && !t.IsLocal(h) {
		handle.Native.Delete(h)
	}
	return thread.Void, nil
}

func deleteWeakGlobalRef(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	if h := a.Handle(); h != handle.Null && !t.IsLocal(h) {
		handle.Weak.Delete(h)
	}
	return thread.Void, nil
}

func isSameObject(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	first, second := a.Handle(), a.Handle()
	return thread.Bool(first.Ref() == second.Ref()), nil
}

func getObjectRefType(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	const invalid, local, global, weak = 0, 1, 2, 3
	switch h := a.Handle(); {
	case t.IsLocal(h):
		return thread.Int(local), nil
	case handle.Native.Contains(h):
		return thread.Int(global), nil
	case handle.Weak.Contains(h):
		return thread.Int(weak), nil
	default:
		return thread.Int(invalid), nil
	}
}
