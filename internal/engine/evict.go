package engine

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// eviction is the state of the full code cache. The lock of tiers guards it.
var eviction struct {
	needed atomic.Bool // a compilation has found no room
	last   time.Time
	// pause is the least time between two evictions. It grows, so that a program whose hot code doesn't fit runs partly
	// interpreted instead of compiling for ever.
	pause time.Duration
}

// makeRoom evicts code if the cache is full: what is retired, and unless that frees a quarter, all that isn't running.
func makeRoom(t *thread.Thread) {
	const firstPause, longestPause = 10 * time.Millisecond, time.Minute
	if !eviction.needed.Load() {
		return
	}
	tiers.Lock()
	isDue := time.Since(eviction.last) > eviction.pause
	if isDue {
		eviction.needed.Store(false)
		eviction.last, eviction.pause = time.Now(), min(max(2*eviction.pause, firstPause), longestPause)
	}
	tiers.Unlock()
	if !isDue {
		return
	}
	t.StopTheWorld(func() {
		tiers.Lock()
		defer tiers.Unlock()
		running := map[*code.Code]bool{}
		for _, other := range thread.All() {
			for f := range frame.Walk(other) {
				if f.Tag() == frame.Compiled {
					running[f.Code()] = true
				}
			}
		}
		isIdle := func(c *code.Code) bool { return c.Kind != code.Native && !c.Pinned && !running[c] }
		used := code.Used()
		evict(func(c *code.Code) bool { return isIdle(c) && isRetired(c) })
		if code.Used() > used*3/4 {
			evict(isIdle)
		}
		forgetPlaces()
	})
}

func isRetired(c *code.Code) bool {
	if c.Kind != code.Optimized {
		return false
	}
	p := progressOf(c.Body.Method)
	return p.current != c && !slices.Contains(p.loops, c)
}

func evict(chosen func(*code.Code) bool) {
	for domain, all := range tiers.code {
		tiers.code[domain] = slices.DeleteFunc(all, func(c *code.Code) bool {
			if !chosen(c) {
				return false
			}
			m := c.Body.Method
			if c.Kind == code.Optimized {
				retire(c)
				c.Optimized.Invalid = true
			} else {
				c.Body.Compiled.Store(0)
				c.Body.Counter = scaled(threshold)
				c.Body.SetHeat(scaled(heatThreshold))
				if progressOf(m).current == nil {
					setEntry(m, tiers.Entry(m))
				}
			}
			code.Free(c.Start, int(c.Size))
			return true
		})
	}
	dropDependents(func(*code.Code) bool { return false })
}
