package native

import (
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/kopi-jvm/kopi/internal/engine"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Fault is the cause of a crash in C code.
type Fault string

func catchFaults() error {
	return stub.CatchNativeFaults(engine.CFunction(thread.FromAnyThread, reportFault))
}

func reportFault(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	signal, pc, address := unix.Signal(a.Int()), a.Address(), a.Address()
	text := unix.SignalName(signal)
	if signal == unix.SIGSEGV || signal == unix.SIGBUS {
		text += fmt.Sprintf(" at address %#x", address)
	}
	thread.Fatal(t, Fault(text+" in native code, at "+describeCode(t, pc)))
	return thread.Void, nil
}

// describeCode names the library and function that hold an address. It leaves C's heap alone, which may be the trouble.
func describeCode(t *thread.Thread, pc raw.Address) string {
	memory, err := raw.Map(raw.PageSize, raw.ReadWrite)
	if err != nil || int32(t.Run(libcDladdr, uint64(pc), uint64(memory))) == 0 {
		return fmt.Sprintf("%#x", pc)
	}
	info := raw.At[symbolInfo](memory)
	place := fmt.Sprintf("%s+%#x", raw.CString(info.file), pc-info.header)
	if info.name == 0 {
		return place
	}
	return fmt.Sprintf("%s+%#x (%s)", raw.CString(info.name), pc-info.address, place)
}
