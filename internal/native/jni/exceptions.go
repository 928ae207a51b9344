package jni

import (
	"fmt"
	"os"

	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

func throwObject(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	return throwChecked(t, a.Handle().Ref())
}

func throwChecked(t *thread.Thread, exception object.Ref) (thread.Value, error) {
	if exception == object.Null {
		return status(errNull)
	}
	if !lang.IsInstance(exception, lang.Classes.Throwable) {
		return status(throw.IllegalArgument.New("JNI can only throw a java.lang.Throwable"))
	}
	return thread.Int(statusOK), t.Throw(exception)
}

func throwNew(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	t.Pending = object.Null
	c, err := classArg(a)
	if err != nil {
		return status(err)
	}
	descriptor, args := "()V", []thread.Value(nil)
	if text := a.Address(); text != 0 {
		message, err := lang.NewString(t, raw.CString(text))
		if err != nil {
			return status(err)
		}
		descriptor, args = "(Ljava/lang/String;)V", []thread.Value{thread.Object(message)}
	}
	constructor := c.DeclaredMethod("<init>", descriptor)
	if constructor == nil {
		return status(lang.NoSuchMethod(c, "<init>", descriptor))
	}
	exception, err := load.Construct(t, constructor, args...)
	if err != nil {
		return status(err)
	}
	return throwChecked(t, exception.Ref())
}

func exceptionOccurred(t *thread.Thread, _ *thread.Args) (thread.Value, error) {
	return thread.Object(t.Handle(t.Pending)), nil
}

func exceptionCheck(t *thread.Thread, _ *thread.Args) (thread.Value, error) {
	return thread.Bool(t.Pending != object.Null), nil
}

func exceptionClear(t *thread.Thread, _ *thread.Args) (thread.Value, error) {
	t.Pending = object.Null
	return thread.Void, nil
}

func exceptionDescribe(t *thread.Thread, _ *thread.Args) (thread.Value, error) {
	if t.Pending == object.Null {
		return thread.Void, nil
	}
	exception := t.Catch(throw.ErrPending)
	heading := "Exception "
	if t.Object != object.Null {
		heading += `in thread "` + lang.GoString(lang.ThreadName.Get(t.Object)) + `" `
	}
	t.Block(func() { fmt.Fprint(os.Stderr, heading) })
	if _, err := lang.Invoke(t, "printStackTrace", "()V", thread.Object(exception)); err != nil {
		t.Pending = object.Null
		text := lang.Describe(exception.Ref())
		t.Block(func() { fmt.Fprintln(os.Stderr, text) })
	}
	return thread.Void, nil
}

func fatalError(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	thread.Fatal(t, "FATAL ERROR in native method: "+a.CString())
	return thread.Void, nil
}
