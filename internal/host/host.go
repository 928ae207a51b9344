// Package host says how much of the machine the process may use, within the limits of its container, and
// names files after the process.
//
// It imports only flags. It reads the cgroup files once, when it is first asked. A file that is missing or
// malformed means that there is no limit, never an error.
package host

import (
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/kopi-jvm/kopi/internal/flags"
)

var container = sync.OnceValue(func() limits { return readLimits(os.DirFS("/")) })

// Processors gives the number of processors that the process can keep busy: those in its affinity mask, or
// fewer under a CPU quota. -XX:ActiveProcessorCount overrides both.
func Processors(o *flags.Options) int {
	switch {
	case o.ActiveProcessorCount > 0:
		return o.ActiveProcessorCount
	case o.UseContainerSupport:
		return int(min(uint64(runtime.NumCPU()), container().processors))
	}
	return runtime.NumCPU()
}

// Memory gives the bytes of memory that the heap is sized from: the machine's, or less under a memory limit.
// -XX:MaxRAM overrides both.
func Memory(o *flags.Options) uint64 {
	switch {
	case o.MaxRAM > 0:
		return o.MaxRAM
	case o.UseContainerSupport:
		return min(physicalMemory(), container().memory)
	}
	return physicalMemory()
}

// Containerized reports whether the process seems to be in a container: its cgroups are mounted read-only,
// or they hold it to less than the machine has.
func Containerized() bool {
	c := container()
	return c.readOnly || c.memory < physicalMemory() || c.processors < uint64(runtime.NumCPU())
}

func physicalMemory() uint64 {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return math.MaxUint32 // only a sandbox's filter refuses the call; 4 GiB gives a modest heap
	}
	return info.Totalram * uint64(info.Unit)
}

// MappedBytes returns the size of the process's mappings, or 0 if that is unknown.
func MappedBytes() uint64 {
	text, _ := os.ReadFile("/proc/self/statm")
	first, _, _ := strings.Cut(string(text), " ")
	pages, _ := strconv.ParseUint(first, 10, 64)
	return pages * uint64(os.Getpagesize())
}

// WithProcess puts the process's number for each %p in a file's name.
func WithProcess(path string) string {
	return strings.ReplaceAll(path, "%p", strconv.Itoa(os.Getpid()))
}
