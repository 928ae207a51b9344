package engine

import (
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/engine/opt/build"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// routineThrows is how often an instruction fails its check before that counts as the program's way of working. From then
// on its optimized code throws a shared exception with no message and no stack trace, as on HotSpot.
const routineThrows = 10000

const (
	// frequentThrows is how often it does so before the optimizing compiler expects it to.
	frequentThrows     = 20
	mostRecompilations = 8
)

type throwKey struct {
	method *meta.Method
	bci    int
}

// checked wraps a service that throws for a failed check.
func checked(service thread.Func) thread.Func {
	return func(t *thread.Thread, a *thread.Args) (thread.Value, error) {
		result, err := service(t, a)
		if f := frame.Top(t).Caller(); f.Valid() && f.Tag() < frame.Entering && !f.Method().IsNative() {
			countThrow(t, f)
		}
		return result, err
	}
}

func countThrow(t *thread.Thread, f frame.Frame) {
	m, bci := f.Method(), f.BCI()
	count := meta.Attached(m.Class.Domain(), throwKey{m, bci}, func() *atomic.Int32 { return new(atomic.Int32) }).Add(1)
	if count == frequentThrows {
		code.Note(m, bci, code.Fault)
	}
	if count%routineThrows != 0 || !config.Options.OmitStackTraceInFastThrow || !makeShared(t) {
		return
	}
	if code.Note(m, bci, code.Routine); f.IsOptimized() && !f.Code().Optimized.Invalid && count <= mostRecompilations*routineThrows {
		t.StopTheWorld(func() {
			tiers.Lock()
			defer tiers.Unlock()
			invalidate([]*code.Code{f.Code()})
		})
	}
}

// makeShared makes the shared exceptions. With all their fields null, nothing can be added to them.
func makeShared(t *thread.Thread) bool {
	for i := range build.SharedExceptions {
		if shared := &build.SharedExceptions[i]; shared.Handle.Load() == 0 {
			c, err := load.BootClass(t, string(shared.Class))
			var made handle.Handle
			if err == nil {
				made, err = heap.New(t, c)
			}
			if err != nil {
				t.Pending = object.Null
				return false
			}
			shared.Handle.Store(uintptr(handle.Global.New(made.Ref())))
		}
	}
	return true
}
