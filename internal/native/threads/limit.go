package threads

import (
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Go aborts when the system refuses it a thread or a mapping, so Java's threads must leave it enough of both.
const (
	// fewThreads are near no limit. A program with no more than this pays for no precaution.
	fewThreads = 32
	// mappingsPerThread counts the parts of a Java stack, the system's stack and its guard, and one to spare.
	mappingsPerThread = 6
)

func hasRoom(threads int) bool { return threads < fewThreads || threads+fewThreads < mostThreads() }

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
	n := runtime.GOMAXPROCS(0)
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
