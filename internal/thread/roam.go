package thread

import (
	"os"
	"runtime"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// A roaming thread belongs to no goroutine and to no OS thread. Whoever has it locks itself to its own OS thread, and
// runs it there. It has no frames when it changes hands.

// System returns the calling OS thread's pthread_t. It is in switch_amd64.s.
func System() raw.Address

// Roam frees an attached thread from the calling goroutine, and undoes that goroutine's lock to its OS thread.
func (t *Thread) Roam() {
	t.unbind()
	t.roaming, t.system = true, System()
	runtime.UnlockOSThread()
}

// Arrive tells a running thread that roams which OS thread it is on.
func (t *Thread) Arrive(system raw.Address) {
	if t.system == system {
		return
	}
	user, total := t.CPUTime(UserTime), t.CPUTime(TotalTime)
	t.system, t.OSThread = system, unix.Gettid()
	t.startClocks()
	t.cpuStart[UserTime] -= user
	t.cpuStart[TotalTime] -= total
	t.setTimed(true)
}

// ClearInterrupt drops an interrupt that was meant for the thread's previous user.
func (t *Thread) ClearInterrupt() { t.takeInterrupt() }

// Halted is the panic that unwinds the Go frames of a thread that tries to run after Halt. Its Java frames stay as they are.
type Halted struct{}

var halted atomic.Bool

// HasHalted reports whether Halt has stopped the threads.
func HasHalted() bool { return halted.Load() }

// Halt stops all threads for good, and ends the waits of those that roam. The caller is not a running thread.
func Halt() {
	// The JDK's libraries handle this signal without SA_RESTART, to end blocking I/O. Until they do, Go drops it.
	const wakeUp = unix.Signal(62)
	StopAll(func() {
		halted.Store(true)
		for _, t := range world.threads {
			if t.roaming {
				t.Interrupt()
				if t.State.Load() == InNative {
					_ = unix.Tgkill(os.Getpid(), t.OSThread, wakeUp) // the thread may have ended
				}
			}
		}
	})
}
