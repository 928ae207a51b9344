package thread

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// TickSignal is what a thread gets each time that it has used some processor time, with its own address as the signal's
// value. It is SIGRTMAX-3, since SIGPROF belongs to Go's profiler and the JDK's libraries use SIGRTMAX-2.
const TickSignal unix.Signal = 61

// Offsets in a Thread, for the handler of TickSignal.
const (
	MappingOffset     = unsafe.Offsetof(Thread{}.mapping)
	MappingSizeOffset = unsafe.Offsetof(Thread{}.mappingSize)
)

// timer is the kernel's clock of one thread's processor time.
type timer struct {
	attached, running bool
	id                int32
}

// timers guards each thread's timer.
var timers struct {
	sync.Mutex
	interval time.Duration
}

// SetTick makes each present and future thread get TickSignal at an interval of its processor time. 0 ends that.
// The caller, if it is a Java thread, must be blocked.
func SetTick(interval time.Duration) error {
	world.Lock()
	defer world.Unlock()
	timers.Lock()
	defer timers.Unlock()
	timers.interval = interval
	var failure error
	for _, t := range world.threads {
		if err := t.resetTimer(); err != nil {
			failure = fmt.Errorf("making a timer: %w", err)
		}
	}
	return failure
}

func (t *Thread) setTimed(attached bool) {
	timers.Lock()
	defer timers.Unlock()
	t.timer.attached = attached
	_ = t.resetTimer() // past the kernel's limit on timers, a thread runs unsampled
}

func (t *Thread) resetTimer() error {
	if t.timer.running {
		_, _, _ = unix.RawSyscall(unix.SYS_TIMER_DELETE, uintptr(t.timer.id), 0, 0)
		t.timer.running = false
	}
	if !t.timer.attached || timers.interval == 0 {
		return nil
	}
	const toThread = 4 // SIGEV_THREAD_ID
	event := struct {
		value                  raw.Address
		signal, notify, thread int32
		_                      [11]int32
	}{value: raw.AddressOf(t), signal: int32(TickSignal), notify: toThread, thread: int32(t.OSThread)}
	if _, _, errno := unix.RawSyscall(unix.SYS_TIMER_CREATE, uintptr(TotalTime.id(t.OSThread)), uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&t.timer.id))); errno != 0 {
		return errno
	}
	t.timer.running = true
	// A random first tick gives a short-lived thread its fair chance.
	times := unix.ItimerSpec{Interval: unix.NsecToTimespec(int64(timers.interval)), Value: unix.NsecToTimespec(1 + rand.Int64N(int64(timers.interval)))}
	if _, _, errno := unix.RawSyscall6(unix.SYS_TIMER_SETTIME, uintptr(t.timer.id), 0, uintptr(unsafe.Pointer(&times)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
