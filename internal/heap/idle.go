package heap

import (
	"sync/atomic"
	"time"

	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/gc/usage"
)

// A process is idle when it has used less than 1/idlePart of a processor for idleTime, and has not collected.
const (
	idleTime = 5 * time.Second
	idlePart = 50
)

// watching is set from a collection until the process has given memory back. A heap that never collects is small.
var watching atomic.Bool

// watchForIdleness leaves the heap alone while a person may be looking at it from a breakpoint.
func watchForIdleness() {
	if len(config.Options.Inspector.Breaks) == 0 && !watching.Swap(true) {
		go giveBackWhenIdle()
	}
}

func giveBackWhenIdle() {
	activity := func() (time.Duration, uint64) {
		user, system := usage.ProcessorTime()
		return user + system, Java.Collections()
	}
	for {
		used, collections := activity()
		time.Sleep(idleTime)
		if usedNow, collectionsNow := activity(); usedNow-used < idleTime/idlePart && collectionsNow == collections {
			break
		}
	}
	pause(func() {
		Java.Idle()
		watching.Store(false)
	})
}
