package thread

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Mount is a continuation that runs on a thread. Its frames and its locks are the newest part of each stack.
type Mount struct {
	Continuation object.Ref
	Base         raw.Address // the frame that entered it
	Virtual      bool        // it is a virtual thread's

	outerPins  int32
	outerLocks int // the length of the lock stack before it
	firstLock  int
}

// Mount starts a continuation's part of the stacks. With ownsMonitors, a null entry hides the locks that are there already.
func (t *Thread) Mount(m Mount, ownsMonitors bool) {
	m.outerPins, m.outerLocks = t.Pins, len(t.lockStack())
	if ownsMonitors {
		t.pushLock(lockEntry{})
	}
	m.firstLock = len(t.lockStack())
	t.Mounts, t.Pins = append(t.Mounts, m), 0
}

// Dismount ends the innermost mount. Its lock entries go, and their objects stay locked.
func (t *Thread) Dismount() {
	m := t.Mounted()
	t.setLocks(t.locks[:min(m.outerLocks, len(t.lockStack()))])
	t.Mounts, t.Pins = t.Mounts[:len(t.Mounts)-1], m.outerPins
}

// Mounted returns the innermost mount, or nil.
func (t *Thread) Mounted() *Mount {
	if len(t.Mounts) == 0 {
		return nil
	}
	return &t.Mounts[len(t.Mounts)-1]
}

// VirtualBase returns the newest frame of the carrier, or 0 if the thread carries no virtual thread.
func (t *Thread) VirtualBase() raw.Address {
	for i := range t.Mounts {
		if t.Mounts[i].Virtual {
			return t.Mounts[i].Base
		}
	}
	return 0
}

// VirtualEntries is MonitorEntries for the virtual thread that the thread carries.
func (t *Thread) VirtualEntries() (objects []object.Ref) {
	if i := slices.IndexFunc(t.Mounts, func(m Mount) bool { return m.Virtual }); i >= 0 {
		for _, entry := range t.LocksOf(&t.Mounts[i]) {
			objects = append(objects, object.Ref(entry))
		}
	}
	return objects
}

// LocksOf views the lock stack's entries from a mount on, as words whose low half is the reference.
func (t *Thread) LocksOf(m *Mount) []uint64 {
	locks := t.lockStack()
	return raw.Slice[uint64](raw.AddressOfSlice(locks), len(locks))[min(m.firstLock, len(locks)):]
}

// PushLocks puts back entries that LocksOf gave.
func (t *Thread) PushLocks(words []uint64) {
	if len(words) > 0 {
		t.setLocks(slices.Grow(append(t.lockStack(), raw.Slice[lockEntry](raw.AddressOfSlice(words), len(words))...), 1))
	}
}

// PinnedWithin reports whether Continuation.pin holds any of the mounts from a place in Mounts inwards.
func (t *Thread) PinnedWithin(outermost int) bool {
	return t.Pins > 0 || slices.ContainsFunc(t.Mounts[outermost+1:], func(m Mount) bool { return m.outerPins > 0 })
}
