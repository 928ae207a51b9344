package management

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/exception"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
)

const (
	snapshotClass   = "jdk/internal/vm/ThreadSnapshot"
	threadLockClass = snapshotClass + "$ThreadLock"
)

var (
	snapshotName        = lang.Field{Class: snapshotClass, Name: "name"}
	snapshotStatus      = lang.Field{Class: snapshotClass, Name: "threadStatus"}
	snapshotCarrier     = lang.Field{Class: snapshotClass, Name: "carrierThread"}
	snapshotStack       = lang.Field{Class: snapshotClass, Name: "stackTrace"}
	snapshotLocks       = lang.Field{Class: snapshotClass, Name: "locks"}
	snapshotBlockerType = lang.Field{Class: snapshotClass, Name: "blockerTypeOrdinal"}
	snapshotBlocker     = lang.Field{Class: snapshotClass, Name: "blockerObject"}
	threadLockDepth     = lang.Field{Class: threadLockClass, Name: "depth"}
	threadLockObject    = lang.Field{Class: threadLockClass, Name: "obj"}
)

// The ordinals of ThreadSnapshot.BlockerLockType.
const (
	parkedOn = iota
	waitingToLock
	waitingOn
)

type lockAtDepth struct {
	monitor handle.Handle
	depth   int
}

// createThreadSnapshot describes a platform or virtual thread for a thread dump. A platform thread that isn't alive gives null.
func createThreadSnapshot(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	javaThread := a.Handle()
	snapshot, err := load.New(t, snapshotClass, "()V")
	if err != nil {
		return thread.Void, err
	}
	var stack *exception.Snapshot
	var locks []lockAtDepth
	t.StopTheWorld(func() {
		if v := exception.ViewOf(javaThread.Ref()); v != nil {
			describe(snapshot.Ref(), javaThread.Ref(), v)
			stack = v.Snapshot(t)
			frames := v.Frames()
			depths := exception.ShownDepths(frames)
			for _, m := range slices.Backward(exception.HeldMonitors(v.Entries, v.Awaited, frames)) {
				if m.Depth >= 0 { // a dump has no place for those of native code
					locks = append(locks, lockAtDepth{t.Handle(m.Object), depths[m.Depth]})
				}
			}
		}
	})
	if stack == nil {
		return thread.Void, nil
	}
	elements, err := stack.Elements(t)
	if err != nil {
		return thread.Void, err
	}
	const elementArray = "[Ljava/lang/StackTraceElement;"
	if _, err := load.CallStatic(t, "java/lang/StackTraceElement", "of", "("+elementArray+")"+elementArray, thread.Object(elements)); err != nil {
		return thread.Void, err
	}
	snapshotStack.Set(snapshot.Ref(), elements.Ref())
	array, err := newArray(t, threadLockClass, locks, func(l lockAtDepth) (handle.Handle, error) {
		lock, err := load.New(t, threadLockClass, "()V")
		if err == nil {
			threadLockDepth.SetInt(lock.Ref(), l.depth)
			threadLockObject.Set(lock.Ref(), l.monitor.Ref())
		}
		return lock, err
	})
	snapshotLocks.Set(snapshot.Ref(), array.Ref())
	return thread.Object(snapshot), err
}

func describe(snapshot, javaThread object.Ref, v *exception.View) {
	snapshotName.Set(snapshot, lang.ThreadName.Get(javaThread))
	snapshotStatus.SetInt(snapshot, int(v.Status))
	snapshotCarrier.Set(snapshot, v.Carrier)
	blocker, kind := parkBlocker.Get(javaThread), parkedOn
	if blocker == object.Null {
		if blocker, kind = v.Awaited, waitingOn; v.Status == thread.StatusBlocked {
			kind = waitingToLock
		}
	}
	snapshotBlocker.Set(snapshot, blocker)
	snapshotBlockerType.SetInt(snapshot, kind)
}
