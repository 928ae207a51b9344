package native

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/kopi-jvm/kopi/internal/engine"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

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
