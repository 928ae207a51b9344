package threads

import (
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Go aborts when the system refuses it a thread or a mapping, so Java's threads must leave it enough of both.
const (
	// fewThreads are near no usual limit. A program with no more than this pays for no precaution.
	fewThreads = 32
	// mappingsPerThread counts the parts of a Java stack, the system's stack and its guard, and one to spare.
	mappingsPerThread = 6
)

func hasRoom(threads int) bool {
	return threads < fewThreads && userLimit() > 4*fewThreads || threads+fewThreads < mostThreads()
}

// userLimit is that of ulimit -u.
var userLimit = sync.OnceValue(func() int {
	limit := unix.Rlimit{Cur: math.MaxInt}
	_ = unix.Getrlimit(unix.RLIMIT_NPROC, &limit) // Then there is none to heed.
	return int(min(limit.Cur, math.MaxInt))
})

// expected is how many threads the kernel has been told to expect.
var expected atomic.Int64

// expect keeps a wake-up as cheap among many threads as among few. The kernel takes some milliseconds, so nobody waits for it.
func expect(threads int) {
	const first, growth = 128, 8
	if old := expected.Load(); int64(threads) >= max(old, first) && expected.CompareAndSwap(old, growth*max(old, first)) {
		go raw.ExpectWaiters(int(expected.Load()))
	}
}

var mostThreads = sync.OnceValue(func() int {
	stockGoThreads()
	text, _ := os.ReadFile("/proc/sys/vm/max_map_count")
	if n, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		return n / mappingsPerThread
	}
	return math.MaxInt
})

// stockGoThreads makes Go start as many threads as its scheduler can keep busy. It never ends one that is idle.
func stockGoThreads() {
	const waiting = 8 // in system calls, for timers, signals and the like, while every P has another
	n := min(runtime.GOMAXPROCS(0)+waiting, userLimit()/2)
	var started sync.WaitGroup
	started.Add(n)
	for range n {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			started.Done()
			started.Wait()
		}()
	}
	started.Wait()
}
