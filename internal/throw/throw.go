// Package throw describes Java exceptions as Go errors. It imports only handle.
//
// An *Error is an exception that is yet to be made, so code that has no thread can raise one. ErrPending stands for an
// exception object that the thread already holds. Either becomes a thrown exception when it reaches generated or C code.
package throw

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kopi-jvm/kopi/internal/memory/handle"
)

// ErrPending says that the thread has a pending exception. Return it, or take the exception with Thread.Catch.
var ErrPending = errors.New("a Java exception is pending")

// Class is the internal name of a throwable class of the bootstrap loader.
type Class string

// The exceptions that the VM raises.
const (
	AbstractMethod          Class = "java/lang/AbstractMethodError"
	Arithmetic              Class = "java/lang/ArithmeticException"
	ArrayIndexOutOfBounds   Class = "java/lang/ArrayIndexOutOfBoundsException"
	ArrayStore              Class = "java/lang/ArrayStoreException"
	BootstrapMethod         Class = "java/lang/BootstrapMethodError"
	ClassCast               Class = "java/lang/ClassCastException"
	ClassCircularity        Class = "java/lang/ClassCircularityError"
	ClassFormat             Class = "java/lang/ClassFormatError"
	ClassNotFound           Class = "java/lang/ClassNotFoundException"
	CloneNotSupported       Class = "java/lang/CloneNotSupportedException"
	ExceptionInInitializer  Class = "java/lang/ExceptionInInitializerError"
	IllegalAccess           Class = "java/lang/IllegalAccessError"
	IllegalArgument         Class = "java/lang/IllegalArgumentException"
	IllegalMonitorState     Class = "java/lang/IllegalMonitorStateException"
	IllegalState            Class = "java/lang/IllegalStateException"
	IllegalThreadState      Class = "java/lang/IllegalThreadStateException"
	IncompatibleClassChange Class = "java/lang/IncompatibleClassChangeError"
	IndexOutOfBounds        Class = "java/lang/IndexOutOfBoundsException"
	Instantiation           Class = "java/lang/InstantiationError"
	InstantiationException  Class = "java/lang/InstantiationException"
	IO                      Class = "java/io/IOException"
	Internal                Class = "java/lang/InternalError"
	Interrupted             Class = "java/lang/InterruptedException"
	InvocationTarget        Class = "java/lang/reflect/InvocationTargetException"
	Linkage                 Class = "java/lang/LinkageError"
	NegativeArraySize       Class = "java/lang/NegativeArraySizeException"
	NoClassDefFound         Class = "java/lang/NoClassDefFoundError"
	NoSuchField             Class = "java/lang/NoSuchFieldError"
	NoSuchMethod            Class = "java/lang/NoSuchMethodError"
	NullPointer             Class = "java/lang/NullPointerException"
	OutOfMemory             Class = "java/lang/OutOfMemoryError"
	Security                Class = "java/lang/SecurityException"
	StackOverflow           Class = "java/lang/StackOverflowError"
	StringIndexOutOfBounds  Class = "java/lang/StringIndexOutOfBoundsException"
	UnsatisfiedLink         Class = "java/lang/UnsatisfiedLinkError"
	UnsupportedOperation    Class = "java/lang/UnsupportedOperationException"
)

// Error is an exception that is yet to be made.
type Error struct {
	Class      Class
	Message    string
	HasMessage bool
	Cause      handle.Handle
}

func (e *Error) Error() string {
	name := strings.ReplaceAll(string(e.Class), "/", ".")
	if !e.HasMessage {
		return name
	}
	return name + ": " + e.Message
}

// Bare returns an exception whose message is null.
func (c Class) Bare() error { return &Error{Class: c} }

// New returns an exception with a message.
func (c Class) New(message string) error { return &Error{Class: c, Message: message, HasMessage: true} }

// Newf returns an exception with a formatted message.
func (c Class) Newf(format string, args ...any) error { return c.New(fmt.Sprintf(format, args...)) }

// Wrap returns an exception with a message and a cause.
func (c Class) Wrap(message string, cause handle.Handle) error {
	return &Error{c, message, true, cause}
}

// ErrHeapFull is raised when the Java heap has no room, even after a full collection.
var ErrHeapFull error = &Error{Class: OutOfMemory, Message: "Java heap space", HasMessage: true}
