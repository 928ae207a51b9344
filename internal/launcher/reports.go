package launcher

import (
	"fmt"
	"os"
	"runtime"

	"github.com/kopi-jvm/kopi"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/vm"
)

func (c *Command) printHelp() error {
	stream := os.Stderr
	if c.Stdout && c.Action != NoTarget {
		stream = os.Stdout
	}
	if c.Action == ExtraHelp {
		fmt.Fprint(stream, ExtraUsage())
		return nil
	}
	fmt.Fprint(stream, Usage())
	if c.Action == NoTarget {
		return errReported
	}
	return nil
}

// printFullVersion names the class library, as the first line of -version does.
func (c *Command) printFullVersion(jdk *kopi.JDK) {
	switch {
	case c.Action == InternalVersion:
		fmt.Printf("Kopi 64-Bit Server VM (%s) for linux-amd64, built with %s\n", jdk.Version(), runtime.Version())
	case c.Stdout:
		fmt.Println("openjdk", jdk.Version())
	default:
		fmt.Fprintf(os.Stderr, "openjdk full version %q\n", jdk.Version())
	}
}

// printReports has the library print what the command asks to know, in java's order.
func (c *Command) printReports(t *thread.Thread) (err error) {
	call := func(class, method, descriptor string, args ...thread.Value) {
		if err == nil {
			_, err = load.CallStatic(t, class, method, descriptor, args...)
		}
	}
	text := func(s string) thread.Value {
		if err != nil {
			return thread.Void
		}
		h, failure := vm.PlatformString(t, s)
		err = failure
		return thread.Object(h)
	}
	if o := config.Options; c.ShowSettings != "" {
		call(vm.LauncherHelper, "showSettings", "(ZLjava/lang/String;JJJ)V", thread.Bool(true), text(c.ShowSettings),
			thread.Long(o.InitialHeapSize), thread.Long(o.MaxHeapSize), thread.Long(o.ThreadStackSize))
	}
	if c.ShowResolvedModules {
		call(vm.LauncherHelper, "showResolvedModules", "()V")
	}
	switch {
	case c.Action == ListModules:
		call(vm.LauncherHelper, "listModules", "()V")
	case c.Action == DescribeModule:
		call(vm.LauncherHelper, "describeModule", "(Ljava/lang/String;)V", text(c.Module))
	case c.Action == Version || c.Action == VersionStdout || c.ShowVersion:
		method := "print"
		if c.ShowVersion && config.JDK.Feature == 17 {
			method = "println"
		}
		call("java/lang/VersionProps", method, "(Z)V", thread.Bool(!c.Stdout && c.Action != VersionStdout))
	}
	return err
}
