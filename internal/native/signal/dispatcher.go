package signal

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/native/threads"
	"github.com/kopi-jvm/kopi/internal/thread"
)

const dispatcherName = "Signal Dispatcher"

// serve waits for the first signal, and leaves it and all later ones to a Java thread.
func serve(arrivals <-chan os.Signal) {
	for s := range arrivals {
		err := startDispatcher(func(t *thread.Thread) {
			for {
				deliver(t, s.(unix.Signal))
				t.Block(func() { s = <-arrivals })
			}
		})
		if err == nil {
			return
		}
		warn(s, err.Error())
	}
}

// startDispatcher needs a Java thread to start another, so the goroutine is one for a moment.
func startDispatcher(run func(*thread.Thread)) error {
	t, err := threads.Attach(dispatcherName, handle.Null, true)
	if err != nil {
		return err
	}
	defer threads.Guard(t)
	if err = threads.StartService(t, dispatcherName, run); err != nil {
		err = errors.New(lang.Describe(t.Catch(err).Ref()))
	}
	threads.Detach(t)
	return err
}

func deliver(t *thread.Thread, s unix.Signal) {
	defer t.Release(t.Mark())
	if s == unix.SIGQUIT {
		state.onQuit(t)
	} else if _, err := load.CallStatic(t, "jdk/internal/misc/Signal", "dispatch", "(I)V", thread.Int(s)); err != nil {
		reason := lang.Describe(t.Catch(err).Ref())
		t.Block(func() { warn(s, reason) })
	}
}

func warn(s os.Signal, reason string) {
	fmt.Fprintf(os.Stderr, "Warning: %s was not handled: %s\n", unix.SignalName(s.(unix.Signal)), reason)
}
