package exception

import (
	"iter"

	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Snapshot is the stack that a thread had at one moment. It lasts as long as the local handles of the thread that took it.
type Snapshot struct{ stack }

// PlatformFrames yields a stopped thread's own Java frames, without those of a virtual thread that it carries.
func PlatformFrames(t *thread.Thread) iter.Seq[frame.Frame] { return platformSpan(t).top.Java() }

// TakeSnapshot records the newest of a stopped thread's PlatformFrames, up to a limit.
func TakeSnapshot(t, other *thread.Thread, limit int) *Snapshot {
	s := new(Snapshot)
	s.capture(t, platformSpan(other), limit, true)
	return s
}

// Elements makes a StackTraceElement[].
func (s *Snapshot) Elements(t *thread.Thread) (handle.Handle, error) { return s.elements(t) }
