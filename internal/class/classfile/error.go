package classfile

// The classes of the errors that a class file can cause.
const (
	ClassFormatError             = "java/lang/ClassFormatError"
	UnsupportedClassVersionError = "java/lang/UnsupportedClassVersionError"
	NoClassDefFoundError         = "java/lang/NoClassDefFoundError"
	VerifyError                  = "java/lang/VerifyError"
)

// An Error says why a class is refused, as the Java error to throw.
type Error struct {
	Class   string // in internal form
	Message string
}

func (e *Error) Error() string { return ExternalName(e.Class) + ": " + e.Message }
