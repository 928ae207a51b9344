package exception

import (
	"iter"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// Callers yields the methods on the calling thread's stack that security checks see, newest first. The native method
// that asks is the first.
func Callers(t *thread.Thread) iter.Seq[*meta.Method] {
	return func(yield func(*meta.Method) bool) {
		for f := range frame.Walk(t) {
			if m := f.Method(); !m.Relays() && !yield(m) {
				return
			}
		}
	}
}

// getCallerClass passes over Reflection.getCallerClass and the method that asks for its caller.
func getCallerClass(t *thread.Thread, _ *thread.Args) (thread.Value, error) {
	const asking = 2
	depth := 0
	for f := range frame.Walk(t) {
		switch m := f.Method(); {
		case depth < asking && !m.Is(meta.CallerSensitive):
			return thread.Void, throw.Internal.Newf("CallerSensitive annotation expected at frame %d", depth)
		case depth >= asking && !m.Relays():
			return lang.MirrorOf(m.Class), nil
		}
		depth++
	}
	return thread.Void, nil
}
