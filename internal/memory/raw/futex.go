package raw

import (
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	futexWait = 0 | 128 // FUTEX_WAIT_PRIVATE
	futexWake = 1 | 128 // FUTEX_WAKE_PRIVATE
)

// Forever is a timeout that never expires.
const Forever time.Duration = math.MaxInt64

// Wait sleeps while word holds value, for at most timeout. It may return early for no reason.
func Wait(word *atomic.Uint32, value uint32, timeout time.Duration) {
	var limit *unix.Timespec
	if timeout != Forever {
		limit = new(unix.NsecToTimespec(int64(timeout)))
	}
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWait, uintptr(value), uintptr(unsafe.Pointer(limit)), 0, 0)
}

// WakeAll wakes every thread that waits on word.
func WakeAll(word *atomic.Uint32) {
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWake, math.MaxInt32)
}

// ExpectWaiters sizes the kernel's table of the process's futexes for a power of two of sleeping threads. From Linux 6.17
// it goes by the processors, and each wake-up then searches a share of all sleepers. Older kernels refuse, and have no need.
func ExpectWaiters(n int) {
	const futexHash, setSlots, getSlots = 78, 1, 2
	if slots, err := unix.PrctlRetInt(futexHash, getSlots, 0, 0, 0); err == nil && slots != 0 && slots < n {
		_ = unix.Prctl(futexHash, setSlots, uintptr(n), 0, 0)
	}
}
