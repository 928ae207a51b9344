package thread

import (
	"runtime"

	"github.com/ebitengine/purego"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// A thread that C made has no goroutine that waits in Run for its requests, which a goSP of 0 says. Each of its outermost
// calls enters Go as an ordinary callback. From there on it is like any other: Java runs on the stack that New mapped.

// visitPC is visit as a C function. switch_amd64.s calls it.
var visitPC uintptr //nolint:unused // Only assembly reads it.

// AdmitForeign lets threads that C made call services.
func AdmitForeign() { visitPC = purego.NewCallback(visit) }

// visit serves a request whose arguments are saved at registers. current is 0 on a thread that Java doesn't know.
func visit(current raw.Address, request Service, registers raw.Address) uint64 {
	t, s := raw.At[Thread](current), &(*services.table.Load())[request]
	defer func() {
		if cause := recover(); cause != nil {
			Fatal(t, cause)
		}
	}()
	if s.caller == FromAnyThread {
		result, _ := s.f(t, new(argsFromC(registers)))
		return result.Bits
	}
	if t == nil {
		Fatal(nil, "C code called the VM from a thread that is not attached to it")
	}
	result := t.serve(s, registers)
	t.goSP = 0
	return result
}

// Current returns the Java thread that the calling goroutine runs, or nil. It is slow, and any goroutine may call it.
func Current() *Thread {
	pthreadSetspecific()
	current, _, _ := purego.SyscallN(pthreadGetspecific, threadKey)
	return raw.At[Thread](raw.Address(current))
}

// ReturnToC ends the FromAnyThread service in which a thread that C made was attached.
func (t *Thread) ReturnToC() {
	runtime.UnlockOSThread() // C's thread outlives the callback's goroutine
	t.goSP = 0
	t.State.Store(InNative)
}

// IsOutside reports whether the thread was made by C, and has neither Java frames nor Go frames under the current call.
func (t *Thread) IsOutside() bool { return t.goSP == 0 }
