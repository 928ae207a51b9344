package native

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// Flags of dlopen.
const (
	bindLazily = 0x001
	bindGlobal = 0x100
)

// libjava is the handle of the library in which the bootstrap loader's native methods are looked for first.
var libjava raw.Address

// Init makes and loads libjvm.so with the tables' exports, and then loads the JDK's libjava.so.
func Init(t *thread.Thread, tables ...Table) error {
	findLibc()
	addBuiltins(tables)
	if err := catchFaults(); err != nil {
		return err
	}
	if err := loadLibjvm(t, exports(tables)); err != nil {
		return fmt.Errorf("making libjvm.so: %w", err)
	}
	// libjava's JNI_OnLoad only returns a version, and it has no constructors that could install a handler.
	var err error
	if libjava, err = dlopen(t, config.JDK.Library("java"), bindLazily); err != nil {
		return fmt.Errorf("loading the JDK's libjava.so: %w", err)
	}
	return guardHandlers(t, libjava, false)
}

// exports lists all that libjvm.so exports.
func exports(tables []Table) []symbol {
	symbols := append(make([]symbol, 0, len(imported)+32), plainExports()...)
	for _, table := range append([]Table{libraryTable()}, tables...) {
		for _, e := range table.Exports {
			symbols = append(symbols, symbol{e.Name, engine.CFunction(e.Caller, e.Func)})
		}
	}
	for _, name := range Unsupported(tables) {
		symbols = append(symbols, symbol{name, engine.CFunction(thread.FromC, unsupported(name))})
	}
	return symbols
}

// Unsupported lists the functions that the JDKs' libraries import, and that neither this package nor a table has.
func Unsupported(tables []Table) []string {
	present := make(map[string]bool, len(imported))
	add := func(name string) {
		if present[name] {
			panic(name + " is exported twice")
		}
		present[name] = true
	}
	for _, s := range plainExports() {
		add(s.name)
	}
	for _, table := range append([]Table{libraryTable()}, tables...) {
		for _, e := range table.Exports {
			add(e.Name)
		}
	}
	return slices.DeleteFunc(slices.Clone(imported[:]), func(name string) bool { return present[name] })
}

// unsupported makes a function that returns zero and throws. Even where C has no JNIEnv to look at, the exception
// reaches the native method's caller.
func unsupported(name string) thread.Func {
	return func(*thread.Thread, *thread.Args) (thread.Value, error) {
		return thread.Void, throw.Internal.New(name + " is not supported by this VM")
	}
}

func loadLibjvm(t *thread.Thread, symbols []symbol) error {
	fd, err := unix.MemfdCreate("libjvm.so", unix.MFD_CLOEXEC)
	if err != nil {
		return fmt.Errorf("memfd_create: %w", err)
	}
	defer unix.Close(fd) // the mapping outlives the file
	file := sharedObject(symbols)
	if n, err := unix.Write(fd, file); n != len(file) {
		return errors.Join(io.ErrShortWrite, err)
	}
	// The dynamic linker remembers the path, so it is spelled in a way that no later load from a descriptor will match.
	library, err := dlopen(t, "/proc/self/./fd/"+strconv.Itoa(fd), bindLazily|bindGlobal)
	if err != nil {
		return err
	}
	if a, err := dlsym(t, library, symbols[0].name); err != nil || a == symbols[0].address {
		return err
	}
	return errors.New("the C library has no absolute symbols: glibc 2.28 or later is needed")
}

// dlopen loads a library on the thread's own stack, so that its constructors can call the VM.
func dlopen(t *thread.Thread, path string, flags uint64) (raw.Address, error) {
	name, err := NewCString(t, path)
	if err != nil {
		return 0, err
	}
	defer Free(t, name)
	library := raw.Address(t.CallC(libcDlopen, uint64(name), flags))
	if library == 0 {
		return 0, errors.New(raw.CString(raw.Address(t.Run(libcDlerror))))
	}
	return library, nil
}

// dlsym returns 0 if the library has no such symbol.
func dlsym(t *thread.Thread, library raw.Address, symbol string) (raw.Address, error) {
	name, err := NewCString(t, symbol)
	if err != nil {
		return 0, err
	}
	defer Free(t, name)
	return raw.Address(t.CallC(libcDlsym, uint64(library), uint64(name))), nil
}

// Load loads a library, without calling its JNI_OnLoad, and returns its handle.
func Load(t *thread.Thread, path string) (raw.Address, error) {
	if !strings.HasPrefix(path, config.JDK.Home+"/lib/") { // The JDK's own have none that matter, which saves most runs the search.
		arrangeDestructors(t)
	}
	library, err := dlopen(t, path, bindLazily)
	if err != nil {
		return 0, throw.UnsatisfiedLink.Newf("%s: %v", path, err)
	}
	return library, guardHandlers(t, library, true)
}

// The versions of JNI.
const (
	Version1_1 = 0x00010001
	version1_2 = 0x00010002
	version1_4 = 0x00010004
	version1_6 = 0x00010006
	version1_8 = 0x00010008
)

// Version returns the newest version of JNI that the JDK knows.
func Version() int {
	switch {
	case lang.Feature >= 24:
		return 24 << 16
	case lang.Feature >= 21:
		return 21 << 16
	default:
		return 10 << 16
	}
}

// SupportsVersion reports whether a library may ask for a version of JNI.
func SupportsVersion(version int) bool {
	switch version {
	case Version1_1, version1_2, version1_4, version1_6, version1_8, 9 << 16, 10 << 16, 19 << 16, 20 << 16, 21 << 16, 24 << 16:
		return version <= Version()
	}
	return false
}

func libraryTable() Table {
	return Table{Exports: []Export{
		{"JVM_LoadLibrary", thread.FromC, func(t *thread.Thread, a *thread.Args) (thread.Value, error) {
			path, throws := a.CString(), a.Bool()
			library, err := Load(t, path)
			if !throws {
				err = nil
			}
			return thread.Long(library), err
		}},
		{"JVM_LoadZipLibrary", thread.FromC, func(t *thread.Thread, _ *thread.Args) (thread.Value, error) {
			library, err := Load(t, config.JDK.Library("zip"))
			return thread.Long(library), err
		}},
		{"JVM_IsSupportedJNIVersion", thread.FromC, func(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
			return thread.Bool(SupportsVersion(a.Int())), nil
		}},
		{"JVM_IsStaticallyLinked", thread.FromAnyThread, func(*thread.Thread, *thread.Args) (thread.Value, error) {
			return thread.Bool(false), nil
		}},
	}}
}
