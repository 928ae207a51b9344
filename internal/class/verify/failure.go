package verify

import (
	"errors"
	"fmt"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

// A failure unwinds the verifier, as a panic that never leaves the package.
type failure struct {
	err   error
	final bool // no reason to fall back on type inference
}

// confirm returns the verdict on a class that has failed type checking, given that of inference.
// If both refuse it, the first has the clearer message, and the second decides the error's class.
func (f *failure) confirm(again *failure) *failure {
	var first, second *classfile.Error
	if again != nil && !again.final && errors.As(f.err, &first) && errors.As(again.err, &second) {
		second.Message = first.Message
	}
	return again
}

// either picks the wording of type checking or of type inference.
func (v *verifier) either(checking, inferring string) string {
	if v.inferring {
		return inferring
	}
	return checking
}

// failf refuses the current instruction.
func (v *verifier) failf(format string, args ...any) {
	v.failAt(v.in.BCI, fmt.Sprintf(format, args...), "")
}

// fail refuses the current instruction, in the words of type checking or of type inference.
func (v *verifier) fail(checking, inferring string) {
	v.failAt(v.in.BCI, v.either(checking, inferring), "")
}

// mismatch refuses the current instruction for a type that isn't the one wanted.
func (v *verifier) mismatch(message string, got, want vtype) {
	v.failAt(v.in.BCI, message, v.notAssignable(got, "", want))
}

func (v *verifier) notAssignable(got vtype, where string, want vtype) string {
	return "Type " + v.describe(got) + where + " is not assignable to " + v.describe(want)
}

func (v *verifier) failAt(bci int, message, reason string) {
	if v.inferring {
		v.throw(classfile.VerifyError, v.inMethod()+message)
	}
	opcode := "<invalid>"
	if bci < len(v.code) && v.marks[bci]&instruction != 0 {
		opcode = bytecode.Op(v.code[bci]).String()
	}
	message += fmt.Sprintf("\nException Details:\n  Location:\n    %s.%s%s @%d: %s\n",
		v.file.Name(), v.file.Utf8(v.method.Name), v.file.Utf8(v.method.Descriptor), bci, opcode)
	if reason != "" {
		message += "  Reason:\n    " + reason + "\n"
	}
	v.throw(classfile.VerifyError, message)
}

// malformed reports a broken format that only decoding the instructions can show.
func (v *verifier) malformed(message string) {
	if v.inferring {
		v.throw(classfile.ClassFormatError, v.inMethod()+message)
	}
	method := classfile.MethodName(v.file.Name(), v.file.Utf8(v.method.Name), v.file.Utf8(v.method.Descriptor))
	v.throw(classfile.ClassFormatError, message+" in method '"+method+"'")
}

func (v *verifier) inMethod() string {
	return fmt.Sprintf("(class: %s, method: %s signature: %s) ",
		v.file.Name(), v.file.Utf8(v.method.Name), v.file.Utf8(v.method.Descriptor))
}

func (v *verifier) throw(class, message string) {
	panic(&failure{err: &classfile.Error{Class: class, Message: message}})
}
