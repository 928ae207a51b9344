package load

import (
	"sync/atomic"
	"time"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Total sums up all class loading so far.
type Total struct {
	Loaded, Unloaded int // bytes of class files
	Time             time.Duration
}

var (
	loadedBytes, unloadedBytes int
	definingTime               atomic.Int64
	epoch                      = time.Now()
)

// Totals returns the present sums.
func Totals() Total {
	mu.Lock()
	defer mu.Unlock()
	return Total{loadedBytes, unloadedBytes, time.Duration(definingTime.Load())}
}

func fileSize(c *meta.Class) int { return len(c.Pool.First.Bytes) }

// startDefining returns what endDefining takes. The time of a supertype's definition is part of its subtype's.
func startDefining(t *thread.Thread) time.Duration {
	t.Defining++
	return time.Since(epoch)
}

func endDefining(t *thread.Thread, start time.Duration) {
	if t.Defining--; t.Defining == 0 {
		definingTime.Add(int64(time.Since(epoch) - start))
	}
}
