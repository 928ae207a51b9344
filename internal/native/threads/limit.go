package threads

import (
	"math"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Go aborts when the system refuses it a thread, so Thread.start must fail a little before the system's limits.
const (
	// spareThreads is left for Go's own threads. A program with fewer than this never reads the limits.
	spareThreads = 64
	// mappingsPerThread counts the parts of a Java stack, the system's stack and its guard, and one to spare.
	mappingsPerThread = 6
)

func hasRoom(threads int) bool { return threads < spareThreads || threads+spareThreads < systemLimit() }

var systemLimit = sync.OnceValue(func() int {
	limit := min(readLimit("/proc/sys/vm/max_map_count")/mappingsPerThread, readLimit("/proc/sys/kernel/threads-max"),
		readLimit("/proc/sys/kernel/pid_max"), readLimit("/sys/fs/cgroup/pids.max"), readLimit("/sys/fs/cgroup/pids/pids.max"))
	var processes unix.Rlimit
	if os.Getuid() != 0 && unix.Getrlimit(unix.RLIMIT_NPROC, &processes) == nil {
		return int(min(uint64(limit), processes.Cur))
	}
	return limit
})

// readLimit returns the number in a file. A missing file or the word "max" means that there is no limit.
func readLimit(path string) int {
	text, _ := os.ReadFile(path)
	if n, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		return n
	}
	return math.MaxInt
}
