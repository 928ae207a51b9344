package load

import (
	"errors"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// IsA reports whether an object is an instance of a class of the bootstrap loader.
func IsA(r object.Ref, class throw.Class) bool {
	c := Boot.Loaded(string(class))
	return c != nil && lang.IsInstance(r, c)
}

// Excuse catches the failure of a resolution that the caller can do without, and returns the exception. A
// VirtualMachineError says nothing about the class, so it stays pending and is returned as an error.
func Excuse(t *thread.Thread, err error) (object.Ref, error) {
	exception := t.Catch(err).Ref()
	if IsA(exception, "java/lang/VirtualMachineError") {
		return object.Null, t.Throw(exception)
	}
	return exception, nil
}

// ThrowWrapped throws a new exception of a class whose constructor takes a cause.
func ThrowWrapped(t *thread.Thread, class throw.Class, cause handle.Handle) error {
	wrapper, err := New(t, string(class), "(Ljava/lang/Throwable;)V", thread.Object(cause))
	if err != nil {
		return err
	}
	return t.Throw(wrapper.Ref())
}

// AsJavaError turns an error of the parser or verifier into the exception that it names.
func AsJavaError(err error) error {
	if e, ok := errors.AsType[*classfile.Error](err); ok {
		return throw.Class(e.Class).New(e.Message)
	}
	return err
}
