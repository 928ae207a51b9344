package launcher

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// startGCPercent lets Go's heap reach 8 MiB before the first collection, which a short run then never pays for.
	startGCPercent = 200
	laterGCPercent = 100
)

// tuneGo sets up Go's runtime for a process that is nothing but a JVM, unless the environment has.
func tuneGo() {
	if os.Getenv("GOMAXPROCS") == "" {
		// A thread that runs Java holds a P until Go takes it back, and one that returns to Go must find a free one.
		runtime.GOMAXPROCS(2*runtime.NumCPU() + 6)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(startGCPercent)
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, laterGCPercent)
	}
}
