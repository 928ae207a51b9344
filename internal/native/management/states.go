package management

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/exception"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/native/threads"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// ThreadState is what a thread dump says of one platform thread.
type ThreadState struct {
	Thread *thread.Thread
	State  string // such as "WAITING (parking)"
	// Awaited is the monitor or blocker that it waits for, and Owner the java.lang.Thread that holds it.
	Awaited, Owner object.Ref
	Monitors       []exception.HeldMonitor
	Deadlocked     bool
}

// ThreadStates describes the platform threads, oldest first. The world must be stopped.
func ThreadStates(t *thread.Thread) []ThreadState {
	var all []*thread.Thread
	for _, h := range threads.Alive(t) {
		all = append(all, threads.Of(h.Ref()))
	}
	owners, stuck := monitorOwners(), deadlocked(all, false)
	states := make([]ThreadState, len(all))
	for i, other := range all {
		s := &states[i]
		s.Thread, s.Monitors, s.Deadlocked = other, heldMonitors(other), slices.Contains(stuck, other)
		_, s.State = statusWords(other.Status())
		s.Awaited, s.Owner = owners.awaitedBy(other)
	}
	return states
}
