package vm

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
	"github.com/kopi-jvm/kopi/internal/exception"
	"github.com/kopi-jvm/kopi/internal/host"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/observe/perfdata"
	"github.com/kopi-jvm/kopi/internal/thread"
)

const (
	// crashStatus is what a shell reports for a process that aborts.
	crashStatus = 134
	// reportTime ends a report that is stuck, such as behind a lock of the dynamic linker.
	reportTime = 20 * time.Second
)

var crashing atomic.Bool

// crash reports a fault inside the VM, and ends the process without running anything more of the program.
func crash(t *thread.Thread, cause any) {
	if early, ok := cause.(exception.TooEarly); ok { // the options leave no room to boot
		fmt.Println(initializationError(early.Exception.Error()))
		native.Exit(1)
	}
	if crashing.Swap(true) { // Another thread is writing its report, unless this fault is in the report itself.
		time.Sleep(reportTime)
		os.Exit(crashStatus)
	}
	time.AfterFunc(reportTime, func() { os.Exit(crashStatus) })
	debug.SetPanicOnFault(true)
	perfdata.Remove()
	file, err := createReport()
	if err != nil {
		printCrash(os.Stderr, t, cause)
		fmt.Fprintln(os.Stderr, "\n# The report has no file:", err)
		os.Exit(crashStatus)
	}
	printCrash(io.MultiWriter(file, os.Stderr), t, cause)
	printProcess(file, cause)
	fmt.Fprintln(os.Stderr, "\n# The whole report is in", file.Name())
	os.Exit(crashStatus)
}

// createReport opens the file of -XX:ErrorFile, or else a new one in the working or the temporary folder.
func createReport() (file *os.File, err error) {
	const private = 0o600 // The options may hold secrets.
	if path := config.Options.ErrorFile; path != "" {
		if file, err = os.OpenFile(host.WithProcess(path), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, private); err == nil {
			return file, nil
		}
	}
	working, _ := os.Getwd() // Without it, the path is relative.
	for _, folder := range [...]string{working, os.TempDir()} {
		if file, err = os.OpenFile(filepath.Join(folder, host.WithProcess("kopi_err_pid%p.log")), os.O_WRONLY|os.O_CREATE|os.O_EXCL, private); err == nil {
			break
		}
	}
	return file, err
}

// section prints a part of the report, as far as the damage allows.
func section(w io.Writer, heading string, body func()) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(w, "\t(the rest can't be read: %v)\n", cause)
		}
	}()
	fmt.Fprintf(w, "\n%s:\n", heading)
	body()
}

// printCrash says what went wrong, and where.
func printCrash(w io.Writer, t *thread.Thread, cause any) {
	fmt.Fprintf(w, "#\n# Kopi has crashed: %v\n", cause)
	if fault, ok := cause.(interface{ Addr() uintptr }); ok {
		fmt.Fprintf(w, "# Address: %#x\n", fault.Addr())
	}
	fmt.Fprintf(w, "# Kopi %s, built with %s; process %d, after %v\n", version(), runtime.Version(), os.Getpid(), time.Since(config.Start).Round(time.Millisecond))
	fmt.Fprintf(w, "# JDK %s in %s, options %q\n#\n", config.JDK.Version, config.JDK.Home, config.Options.Arguments)
	fault, inC := cause.(native.Fault)
	if registers := stub.LastFault(); registers.SP() != 0 {
		section(w, "Registers", func() { registers.Print(w) })
		if inC {
			section(w, "C stack, from the return addresses in it", func() { fault.PrintStack(w, t, registers.SP()) })
		}
	}
	if t != nil {
		section(w, "Java stack", func() {
			if t.Object != object.Null {
				fmt.Fprintf(w, "%q\n", lang.GoString(lang.ThreadName.Get(t.Object)))
			}
			exception.Print(w, t)
		})
	}
	if !inC {
		section(w, "Go stack", func() { fmt.Fprintf(w, "%s", debug.Stack()) })
	}
}

// printProcess adds what is too long for a terminal.
func printProcess(w io.Writer, cause any) {
	for _, path := range [...]string{"/proc/version", "/proc/self/status", "/proc/self/limits", "/proc/self/maps"} {
		if text, err := os.ReadFile(path); err == nil {
			fmt.Fprintf(w, "\n%s:\n%s", path, text)
		}
	}
	if _, inC := cause.(native.Fault); !inC {
		stacks := make([]byte, raw.MiB)
		fmt.Fprintf(w, "\nAll Go stacks:\n%s\n", stacks[:runtime.Stack(stacks, true)])
	}
}

// version names Kopi's module as the build recorded it, which outside a release includes the commit.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == "github.com/kopi-jvm/kopi" {
				return module.Version
			}
		}
	}
	return "(unknown version)"
}
