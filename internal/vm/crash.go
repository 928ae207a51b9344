package vm

import (
	"fmt"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/exception"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/observe/perfdata"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// crashStatus is what a shell reports for a process that aborts.
const crashStatus = 134

var crashing atomic.Bool

// crash reports a fault inside the VM, and ends the process without running anything more of the program.
func crash(t *thread.Thread, cause any) {
	if early, ok := cause.(exception.TooEarly); ok { // the options leave no room to boot
		fmt.Println(initializationError(early.Exception.Error()))
		native.Exit(1)
	}
	if crashing.Swap(true) {
		// Another thread is writing its report, unless this fault is in the report itself.
		time.Sleep(2 * time.Second)
		os.Exit(crashStatus)
	}
	perfdata.Remove()
	fmt.Fprintf(os.Stderr, "#\n# Kopi has crashed: %v\n", cause)
	if fault, ok := cause.(interface{ Addr() uintptr }); ok {
		fmt.Fprintf(os.Stderr, "# Address: %#x\n", fault.Addr())
	}
	fmt.Fprintf(os.Stderr, "# JDK %s in %s, options %q\n#\n", config.JDK.Version, config.JDK.Home, config.Options.Arguments)
	if t != nil {
		printJavaStack(t)
	}
	if _, inC := cause.(native.Fault); !inC {
		fmt.Fprintf(os.Stderr, "\nGo stack:\n%s", debug.Stack())
	}
	os.Exit(crashStatus)
}

func printJavaStack(t *thread.Thread) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "\t(the rest can't be read: %v)\n", cause)
		}
	}()
	debug.SetPanicOnFault(true)
	fmt.Fprintln(os.Stderr, "\nJava stack:")
	exception.Print(os.Stderr, t)
}
