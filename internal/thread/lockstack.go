package thread

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// lockEntry is one monitor entry by this thread. The lock stack is the only record of who owns a monitor. Its first
// place is a null entry, so that generated code can compare with the top without checking for an empty stack.
// Another null entry ends the search for a virtual thread, which doesn't own its carrier's monitors.
type lockEntry struct {
	object    object.Ref
	recursive uint32 // 1 if the object is also further down
}

// The form of a lock stack entry, for generated code.
const (
	LockEntrySize    = 8
	LockRecursiveBit = 32
)

func (t *Thread) setLocks(locks []lockEntry) {
	t.locks = locks[:cap(locks)]
	t.LockTop, t.LockEnd = raw.AddressOf(&locks[len(locks)-1]), raw.AddressOf(&t.locks[len(t.locks)-1])
}

func (t *Thread) lockStack() []lockEntry {
	return t.locks[:int(t.LockTop-raw.AddressOfSlice(t.locks))/LockEntrySize+1]
}

func (t *Thread) heldLocks() []lockEntry { return t.lockStack()[1:] }

func (t *Thread) pushLock(e lockEntry) {
	// One place stays free, so that generated code can go on pushing.
	t.setLocks(slices.Grow(append(t.lockStack(), e), 1))
}

// findLock returns the place of the newest entry for r, or 0.
func (t *Thread) findLock(r object.Ref) int {
	locks := t.lockStack()
	i := len(locks) - 1
	for ; locks[i].object != r; i-- {
		if locks[i].object == object.Null {
			return 0
		}
	}
	return i
}

// HoldsLock reports whether the thread owns an object's monitor. Another thread may ask while this one is stopped.
func (t *Thread) HoldsLock(r object.Ref) bool {
	return t.findLock(r) != 0 && (t.monitor.Object.Ref() != r)
}

// LockedObjects returns the monitors that the thread owns, oldest first. Another thread may ask while this one is stopped.
func (t *Thread) LockedObjects() []object.Ref {
	var objects []object.Ref
	for _, e := range t.heldLocks() {
		if e.recursive == 0 && e.object != object.Null && e.object != t.monitor.Object.Ref() {
			objects = append(objects, e.object)
		}
	}
	return objects
}
