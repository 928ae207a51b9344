package threads

import (
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// Only JDK 17 has these natives. A thread that is stopped before it starts is stillborn, and then ends at once.
var stillborn = lang.Field{Class: threadClass, Name: "stillborn"}

func isStillborn(javaThread object.Ref) bool {
	return stillborn.Exists(javaThread) && stillborn.Bool(javaThread)
}

// whileStopped runs f on a java.lang.Thread's thread, if it is alive.
func whileStopped(t *thread.Thread, javaThread handle.Handle, f func(*thread.Thread)) {
	t.StopOne(func() *thread.Thread { return Of(javaThread.Ref()) }, f)
}

func stopThread(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	javaThread, exception := a.Handle(), a.Handle()
	switch {
	case exception.IsNull():
		return thread.Void, throw.NullPointer.Bare()
	case javaThread.Ref() == t.Carrier:
		return thread.Void, t.Throw(exception.Ref())
	case Of(javaThread.Ref()) == nil:
		stillborn.SetBool(javaThread.Ref(), true)
	}
	whileStopped(t, javaThread, func(other *thread.Thread) { other.ThrowLater(exception.Ref()) })
	return thread.Void, nil
}

func suspendThread(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	whileStopped(t, a.Handle(), (*thread.Thread).Suspend)
	return thread.Void, nil
}

func resumeThread(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	whileStopped(t, a.Handle(), (*thread.Thread).Resume)
	return thread.Void, nil
}
