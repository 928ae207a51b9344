package exception

import (
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
)

var (
	throwableBacktrace  = lang.Field{Class: "java/lang/Throwable", Name: "backtrace"}
	throwableDepth      = lang.Field{Class: "java/lang/Throwable", Name: "depth"}
	throwableStackTrace = lang.Field{Class: "java/lang/Throwable", Name: "stackTrace"}
)

// A backtrace is a long[] of places, newest first. If some of its methods can be unloaded, it is instead an Object[] of
// that array and then a mirror from each of their domains.

// place is a method in the upper half, and a bytecode index in the lower.
type place int64

// belowHidden marks a first place that has frames above it that were left out.
const belowHidden place = 1 << 31

func placeOf(m meta.Near[meta.Method], bci int) place { return place(m)<<32 | place(bci) }

func (p place) method() *meta.Method { return meta.Near[meta.Method](p >> 32).Get() }

func (p place) bci() int { return int(uint16(p)) }

// placesOf views a backtrace.
func placesOf(backtrace object.Ref) []int64 {
	if backtrace == object.Null {
		return nil
	}
	if backtrace.Layout().Shape == object.ReferenceArray {
		backtrace = backtrace.Element(0)
	}
	return object.Elements[int64](backtrace)
}

// newBacktrace makes an empty backtrace.
func newBacktrace(t *thread.Thread, depth, mirrors int) (handle.Handle, error) {
	places, err := heap.NewArray(t, lang.ArrayOf(classfile.Long), depth)
	if err != nil || mirrors == 0 {
		return places, err
	}
	backtrace, err := heap.NewArray(t, lang.Classes.ObjectArray, 1+mirrors)
	if err == nil {
		backtrace.Ref().SetElement(0, places.Ref())
	}
	return backtrace, err
}

// stack is a backtrace in Go's heap. Its mirrors are local handles.
type stack struct {
	places  []int64
	domains []object.Domain
	mirrors []handle.Handle
}

var stacks = sync.Pool{New: func() any { return new(stack) }}

func maxDepth() int {
	if depth := config.Options.MaxJavaStackTraceDepth; depth > 0 {
		return depth
	}
	return math.MaxInt
}

// capture records up to limit Java frames. It reaches no safepoint.
func (s *stack) capture(t *thread.Thread, frames span, limit int, showHidden bool) {
	s.places, s.domains, s.mirrors = s.places[:0], s.domains[:0], s.mirrors[:0]
	var mark place
	for ; frames.more() && len(s.places) < limit; frames.top = frames.top.Caller() {
		f := frames.top
		m := f.Method()
		if m == nil {
			continue
		}
		if m.Is(meta.HiddenFrame) && !showHidden {
			mark = belowHidden
			continue
		}
		p := placeOf(meta.NearTo(m), f.BCI())
		if len(s.places) == 0 {
			p |= mark
		}
		s.places = append(s.places, int64(p))
		if domain := m.Class.Layout.Domain; domain != object.Permanent && !slices.Contains(s.domains, domain) {
			s.domains, s.mirrors = append(s.domains, domain), append(s.mirrors, t.Handle(m.Class.Mirror.Ref()))
		}
	}
}

// store copies the stack to a backtrace that has room for it, and gives that to an exception.
func (s *stack) store(exception, backtrace object.Ref) {
	copy(placesOf(backtrace), s.places)
	for i, mirror := range s.mirrors {
		backtrace.SetElement(1+i, mirror.Ref())
	}
	throwableBacktrace.Set(exception, backtrace)
	throwableDepth.SetInt(exception, len(s.places))
}

// skipOwn passes over the frames of methods with a name that belong to class c or its superclasses.
func skipOwn(f frame.Frame, c *meta.Class, name string) frame.Frame {
	for ; f.Valid(); f = f.Caller() {
		if m := f.Method(); m != nil && (!c.IsSubtypeOf(m.Class) || m.Name() != name) {
			break
		}
	}
	return f
}

// fillIn gives an exception the thread's stack. If the heap has no room for that, the exception goes without.
func fillIn(t *thread.Thread, exception handle.Handle) {
	r := exception.Ref()
	throwableBacktrace.Set(r, object.Null)
	throwableStackTrace.Set(r, object.Null)
	throwableDepth.SetInt(r, 0)
	top, c := frame.Top(t), meta.ClassOf(r)
	top = skipOwn(skipOwn(top, c, "fillInStackTrace"), c, "<init>")
	s := stacks.Get().(*stack)
	defer stacks.Put(s)
	s.capture(t, currentSpan(t, top), maxDepth(), config.Options.ShowHiddenFrames)
	if backtrace, err := newBacktrace(t, len(s.places), len(s.mirrors)); err == nil {
		s.store(exception.Ref(), backtrace.Ref())
	}
}

func fillInStackTrace(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	fillIn(t, a.Handle())
	return thread.Void, nil
}

func extendedNullPointerMessage(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	places := placesOf(throwableBacktrace.Get(a.Handle().Ref()))
	if len(places) == 0 || !config.Options.ShowCodeDetailsInExceptionMessages {
		return thread.Void, nil
	}
	top := place(places[0])
	m := top.method()
	if top&belowHidden != 0 || m.IsNative() {
		return thread.Void, nil
	}
	text, ok := bytecode.NullPointerMessage(&m.Pool.File, m.Info, top.bci())
	if !ok {
		return thread.Void, nil
	}
	message, err := lang.NewString(t, text)
	return thread.Object(message), err
}

// Print writes a thread's Java frames, hidden ones too. The thread is the caller, or is stopped. It runs no Java and
// doesn't read the heap, so it serves for crash reports.
func Print(w io.Writer, t *thread.Thread) {
	const limit = 1024
	n := 0
	for f := range frame.Walk(t) {
		if n++; n > limit {
			fmt.Fprintln(w, "\t...")
			return
		}
		m := f.Method()
		fmt.Fprintf(w, "\tat %s.%s(%s)\n", m.Class, m.Name(), Location(m, f.BCI()))
	}
}

// Location spells a place in a method as StackTraceElement does.
func Location(m *meta.Method, bci int) string { return location(m.Pool.SourceFile(), m.Line(bci)) }

func location(file string, line int) string {
	const nativeLine = -2
	switch {
	case line == nativeLine:
		return "Native Method"
	case file == "":
		return "Unknown Source"
	case line < 0:
		return file
	default:
		return fmt.Sprintf("%s:%d", file, line)
	}
}
