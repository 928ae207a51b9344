package exception

import (
	"iter"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// relays reports whether a method only passes a call on, for reflection or for a method handle.
func relays(m *meta.Method) bool {
	if m.Is(meta.LambdaForm | meta.Polymorphic) {
		return true
	}
	if m.Class.Name == "java/lang/reflect/Method" {
		return m.Name() == "invoke" && m.Is(meta.CallerSensitive)
	}
	for c := range m.Class.Ancestry() {
		if c.Name == "jdk/internal/reflect/MethodAccessorImpl" {
			return c.Loader == object.Permanent
		}
	}
	return false
}

// Callers yields the methods on the calling thread's stack that security checks see, newest first. The native method
// that asks is the first.
func Callers(t *thread.Thread) iter.Seq[*meta.Method] {
	return func(yield func(*meta.Method) bool) {
		for f := range frame.Walk(t) {
			if m := f.Method(); !relays(m) && !yield(m) {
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
		case depth >= asking && !relays(m):
			return lang.MirrorOf(m.Class), nil
		}
		depth++
	}
	return thread.Void, nil
}
