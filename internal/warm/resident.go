package warm

import (
	"time"

	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/engine"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/warm/image"
)

const (
	// Class files and constant metadata are mostly read once, as a class or some code is taken from the image. Linux maps
	// 64 KiB around each read and keeps it, so those pages are let go after this many takings.
	takingsPerEviction = 200
	shortestPause      = 4 * time.Millisecond
	longestPause       = 2 * time.Second
)

// tend lets go of the pages of a mapped image that have served.
func tend(h *header) {
	area := func(a image.Area) (raw.Address, int) {
		start, _, _ := a.Place(int(h.Slot))
		return start, int(h.Sizes[a])
	}
	evicted := 0
	for pause := shortestPause; pause < longestPause; pause += pause / 8 {
		time.Sleep(pause)
		if taken := load.Reused().Adopted + engine.Reused().Optimized; taken >= evicted+takingsPerEviction {
			raw.Evict(area(image.Bytes))
			raw.Evict(area(image.Once))
			evicted, pause = taken, shortestPause
		}
	}
}
