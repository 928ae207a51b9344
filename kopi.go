// Package kopi runs a Java virtual machine inside a Go program, with the class library of an installed JDK.
//
//	jdk, err := kopi.FindJDK("")
//	...
//	vm, err := kopi.Start(jdk, "-Djava.class.path=classes", "-Xmx64m")
//	...
//	err = vm.RunMain("Hello", "world")
//	...
//	err = vm.Shutdown()
//
// A process can start one VM, once. The goroutine that calls Start becomes Java's main thread: it stays locked to its
// system thread, and only it may use the VM. System.exit ends the whole process, as does a main class that is missing
// or has no main method, or a Metaspace that is too small to boot in.
package kopi

import (
	"fmt"
	"os"

	"github.com/kopi-jvm/kopi/internal/flags"
	"github.com/kopi-jvm/kopi/internal/jdk"
	"github.com/kopi-jvm/kopi/internal/vm"
)

// JDK is an installation of OpenJDK 17, 21 or 25.
type JDK struct{ jdk *jdk.JDK }

// FindJDK opens the JDK in home. If home is empty it takes $JAVA_HOME, else the JDK of the java command on the PATH,
// else the newest one in the usual places.
func FindJDK(home string) (*JDK, error) {
	j, err := jdk.Find(home)
	if err != nil {
		return nil, err
	}
	return &JDK{j}, nil
}

// Home returns the JDK's folder.
func (j *JDK) Home() string { return j.jdk.Home }

// Feature returns the JDK's feature version, such as 21.
func (j *JDK) Feature() int { return j.jdk.Feature }

// Version returns the JDK's whole version, such as "21.0.4+7-LTS".
func (j *JDK) Version() string { return j.jdk.Build() }

// VM is the running Java virtual machine.
type VM struct{}

// UncaughtError is the class and message of an exception that a program let escape. Java's handler for uncaught
// exceptions has seen it, and by default has printed its stack trace.
type UncaughtError = vm.UncaughtError

// Start boots the VM. The options are those of JNI_CreateJavaVM, such as -Xmx64m and -Djava.class.path=PATH.
// JAVA_TOOL_OPTIONS and _JAVA_OPTIONS add to them. Warnings go to standard error.
func Start(j *JDK, options ...string) (*VM, error) {
	options, notices, err := flags.WithEnvironment(options, os.Getenv)
	if warn(notices); err != nil {
		return nil, err
	}
	o, err := flags.Parse(options, j.Feature())
	if err != nil {
		return nil, err
	}
	warn(o.Notices)
	if err := vm.Start(j.jdk, o); err != nil {
		return nil, err
	}
	return new(VM), nil
}

func warn(notices []string) {
	for _, notice := range notices {
		fmt.Fprintln(os.Stderr, notice)
	}
}

// Origin says how a main class is named.
type Origin int

// The origins of a main class. Their numbers are those of the library's launcher.
const (
	FromClassPath Origin = iota + 1 // by its name
	FromJar                         // by the path of a jar on the class path, whose manifest names it
	FromModule                      // as MODULE or MODULE/CLASS
)

// Main is a main class that is ready to run.
type Main struct{ main *vm.Main }

// LoadMain loads a main class, and runs none of its code.
func (*VM) LoadMain(origin Origin, name string) (*Main, error) {
	m, err := vm.LoadMain(int(origin), name)
	if err != nil {
		return nil, err
	}
	return &Main{m}, nil
}

// Run calls the main method, and returns when it does. An exception gives an UncaughtError.
func (m *Main) Run(arguments ...string) error { return m.main.Run(arguments) }

// RunMain loads and runs a main class from the class path.
func (v *VM) RunMain(class string, arguments ...string) error {
	m, err := v.LoadMain(FromClassPath, class)
	if err != nil {
		return err
	}
	return m.Run(arguments...)
}

// Shutdown ends the main thread, waits for all threads that aren't daemons, and runs the shutdown hooks.
// Daemon threads run on until the process ends.
func (*VM) Shutdown() error { return vm.Shutdown() }
