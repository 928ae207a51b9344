package vm

import (
	"time"

	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/warm"
)

var cache *warm.Cache

func openCache() {
	var say func(string, ...any)
	if log.On("warm") {
		say = func(format string, arguments ...any) { log.Printf(time.Now(), "warm", format, arguments...) }
	}
	cache = warm.Open(say)
}

func keepWarm(*thread.Thread) error {
	cache.Booted()
	native.AtExit(func() error {
		cache.Close()
		return nil
	})
	return nil
}

// SaveBootImage writes the warm cache's boot image if it is missing. The calling thread is blocked.
func SaveBootImage() { cache.SaveBoot() }
