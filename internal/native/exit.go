package native

import (
	"fmt"
	"os"
	"sync"

	"github.com/kopi-jvm/kopi/internal/thread"
)

var endings struct {
	sync.Mutex
	all []func() error
}

// AtExit has end run once, when the VM shuts down or the process exits. It must not touch the heap or wait for a safepoint.
func AtExit(end func() error) {
	endings.Lock()
	defer endings.Unlock()
	endings.all = append(endings.all, end)
}

// Finish runs what AtExit has been given, and prints the failures.
func Finish() {
	if t := thread.Current(); t != nil && t.State.Load() == thread.Running { // The others run on meanwhile.
		t.Block(Finish)
		return
	}
	endings.Lock()
	defer endings.Unlock()
	for _, end := range endings.all {
		if err := end(); err != nil {
			fmt.Fprintln(os.Stderr, "Warning:", err)
		}
	}
	endings.all = nil
}
