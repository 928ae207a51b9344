//go:build linux && amd64

package bridge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// isJava reports whether an error stands for an exception. Any other says how the program has misused the API.
func isJava(err error) bool {
	_, described := err.(*throw.Error)
	return described || err == throw.ErrPending
}

// explain adds context to an error, unless it is an exception.
func explain(err error, format string, args ...any) error {
	if isJava(err) {
		return err
	}
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), err)
}

// errorToGo makes the error that the program sees, and leaves no exception pending.
func errorToGo(t *thread.Thread, err error) error {
	if !isJava(err) {
		return fmt.Errorf("kopi: %w", err)
	}
	return describe(t, t.Catch(err), nil)
}

// mostCauses bounds a chain of causes, which a getCause can make up as it goes.
const mostCauses = 100

// describe asks an exception about itself. Where it can't answer, as when the stack or heap is full, its fields do.
func describe(t *thread.Thread, h handle.Handle, effects []handle.Handle) error {
	ask := func(name, descriptor string, field *lang.Field) handle.Handle {
		answer, err := send(t, h, name, descriptor)
		if err == nil {
			return answer.Handle()
		}
		if t.Catch(err); field == nil {
			return handle.Null
		}
		return t.Handle(field.Get(h.Ref()))
	}
	e := &Exception{Class: strings.Clone(meta.ClassOf(h.Ref()).String()), Object: hold(t, h)}
	e.Message = lang.GoString(ask("getMessage", "()Ljava/lang/String;", &lang.ThrowableMessage).Ref())
	e.Stack = framesOf(ask("getStackTrace", "()[Ljava/lang/StackTraceElement;", nil).Ref())

	cause, effects := ask("getCause", "()Ljava/lang/Throwable;", &lang.ThrowableCause), append(effects, h)
	circular := slices.ContainsFunc(effects, func(effect handle.Handle) bool { return effect.Ref() == cause.Ref() })
	if original, ok := borrowed(h.Ref()).(goFailure); ok {
		e.Cause = original.err
	} else if !cause.IsNull() && !circular && len(effects) < mostCauses {
		e.Cause = describe(t, cause, effects)
	}
	return public.Exception(e)
}

const elementClass = "java/lang/StackTraceElement"

var (
	elementClassName = lang.Field{Class: elementClass, Name: "declaringClass"}
	elementMethod    = lang.Field{Class: elementClass, Name: "methodName"}
	elementFile      = lang.Field{Class: elementClass, Name: "fileName"}
	elementLine      = lang.Field{Class: elementClass, Name: "lineNumber"}
)

func framesOf(elements object.Ref) []Frame {
	if elements == object.Null {
		return nil
	}
	frames := make([]Frame, 0, elements.Length())
	for i := range elements.Length() {
		if e := elements.Element(i); e != object.Null {
			text := func(f *lang.Field) string { return lang.GoString(f.Get(e)) }
			frames = append(frames, Frame{text(&elementClassName), text(&elementMethod), text(&elementFile), elementLine.Int(e)})
		}
	}
	return frames
}

// The exceptions that stand for a Go error and a Go panic.
const (
	goError = "kopi/GoError"
	goPanic = "kopi/GoPanic"
)

// goFailure is what one of those borrows.
type goFailure struct{ err error }

// failure is how a callback ended, described while the program's code could still run.
type failure struct {
	class     string
	err       error
	message   string
	exception *Exception // if err is one
}

// throw makes the failure a pending exception.
func (f *failure) throw(t *thread.Thread) error {
	h, err := f.toJava(t)
	if err != nil {
		return badCast(err, "throwing %s", f.message)
	}
	return t.Throw(h.Ref())
}

func (f *failure) toJava(t *thread.Thread) (handle.Handle, error) {
	if f.exception != nil {
		return f.exception.toJava(t)
	}
	super, err := load.BootClass(t, "java/lang/RuntimeException")
	if err != nil {
		return handle.Null, err
	}
	h, err := instantiate(t, blueprint{name: f.class, super: super}, goFailure{f.err})
	if err != nil {
		return h, err
	}
	message, err := newString(t, f.message)
	if err == nil {
		_, err = lang.Call(t, super.DeclaredMethod("<init>", "(Ljava/lang/String;)V"), thread.Object(h), thread.Object(message))
	}
	return h, err
}

// toJava returns the exception's object, or makes one from its class and message.
func (e *Exception) toJava(t *thread.Thread) (handle.Handle, error) {
	if !e.Object.IsNull() {
		v, err := Arg{Value: e.Object}.toJava(t, lang.Classes.Throwable, 0)
		return v.Handle(), err
	}
	c, err := findClass(t, e.Class)
	if err != nil {
		return handle.Null, err
	}
	constructor := c.DeclaredMethod("<init>", "(Ljava/lang/String;)V")
	if constructor == nil || !constructor.Flags.Has(classfile.Public) || !c.IsSubtypeOf(lang.Classes.Throwable) {
		return handle.Null, fmt.Errorf("%s is not a Throwable that can be made from a message", c)
	}
	message, err := newString(t, e.Message)
	if err != nil {
		return handle.Null, err
	}
	return load.Construct(t, constructor, thread.Object(message))
}
