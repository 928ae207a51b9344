// Package verify checks that bytecode is type safe (JVMS 4.9, 4.10). It imports only classfile and
// bytecode, and reaches other classes through a Hierarchy.
//
// One abstract interpreter serves both methods of verification: type checking against a
// StackMapTable, and type inference for old class files. Programs can see which classes get loaded,
// so a class is looked up only when its name can't settle a question.
//
// Whatever it accepts is safe to give to package bytecode.
package verify

import (
	"sync"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

// A Hierarchy gives the classes that the one being verified can name.
type Hierarchy interface {
	// Lookup loads a class, never an array, through the current class's loader. The current class's
	// own name gives itself. The name is a view of the class file's bytes.
	Lookup(name string) (Type, error)
}

// A Type is a loaded class or interface. Two are equal, by ==, if they stand for the same one.
type Type interface {
	Name() string
	IsInterface() bool
	// Super returns the superclass, or nil for Object.
	Super() Type
	// SamePackageAsCurrent reports whether it is in the run-time package of the class being verified.
	SamePackageAsCurrent() bool
	// FindMember finds a field or a method, declared or inherited.
	FindMember(name, descriptor string, method bool) (holder Type, flags classfile.Flags, ok bool)
}

// Class verifies each method of f, which must have been parsed without Trusted. The error is a
// *classfile.Error, or else one from h, unchanged. h may verify other classes meanwhile.
func Class(f *classfile.File, h Hierarchy) error {
	v := verifiers.Get().(*verifier)
	defer v.release()
	v.start(f, h)
	failed := v.methods(f.Major < classfile.Java6)
	if failed != nil && f.Major == classfile.Java6 && !failed.final { // JVMS 4.10
		failed = failed.confirm(v.methods(true))
	}
	if failed != nil {
		return failed.err
	}
	return nil
}

var verifiers = sync.Pool{New: func() any { return new(verifier) }}

// A verifier holds the state for one class, and buffers for the next.
type verifier struct {
	file      *classfile.File
	hierarchy Hierarchy
	inferring bool
	types

	method *classfile.Method
	code   []byte
	marks  []mark // for each byte of code
	result vtype  // top if the method is void
	in     bytecode.Instruction
	frame  // before or during the instruction
	// stale is set when the handlers haven't been shown the locals as they are now.
	stale bool

	// The frames that are declared, or inferred at the starts of blocks, in the order of the code.
	frames  []savedFrame
	frameAt []int32 // for each byte of code, 1 + the index of its frame, or 0
	slots   []vtype // the memory behind frames
	spent   int     // words of memory for frames
	// subroutines is keyed by the bci of the entry. It is nil if the method has no jsr.
	subroutines map[int]*subroutine
}

func (v *verifier) start(f *classfile.File, h Hierarchy) {
	v.file, v.hierarchy = f, h
	v.startTypes()
}

// release keeps the buffers, but nothing that refers to the class.
func (v *verifier) release() {
	const mostNames, mostSlots = 1 << 9, 1 << 16
	if len(v.classes) > mostNames || cap(v.slots) > mostSlots {
		return
	}
	v.file, v.hierarchy, v.method, v.code, v.subroutines = nil, nil, nil, nil, nil
	clear(v.classes)
	clear(v.ids)
	verifiers.Put(v)
}

func (v *verifier) methods(inferring bool) (failed *failure) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if failed, ok = r.(*failure); !ok {
				panic(r)
			}
		}
	}()
	v.inferring = inferring
	for i := range v.file.Methods {
		if m := &v.file.Methods[i]; m.Code.Off != 0 {
			v.startMethod(m)
			if inferring {
				v.infer()
			} else {
				v.check()
			}
		}
	}
	if inferring {
		v.loadNamedSuperclasses()
	}
	return nil
}

// startMethod makes the frame on entry (JVMS 4.10.1.6), and finds the instructions.
func (v *verifier) startMethod(m *classfile.Method) {
	v.method, v.code = m, v.file.Slice(m.Code)
	v.marks, v.frameAt = zeroed(v.marks, len(v.code)), zeroed(v.frameAt, len(v.code))
	v.frames, v.slots, v.spent, v.subroutines = v.frames[:0], v.slots[:0], 0, nil
	v.frame = frame{locals: v.locals[:0], stack: v.stack[:0]}
	v.in, v.stale = bytecode.Instruction{}, true
	switch {
	case m.Flags.Has(classfile.Static):
	case v.file.Utf8(m.Name) == "<init>" && v.current != object:
		v.locals, v.flags = append(v.locals, uninitializedThis), thisUninitialized
	default:
		v.locals = append(v.locals, v.current)
	}
	parameters, result := v.signature(m.Descriptor)
	v.locals, v.result = append(v.locals, parameters...), result
	v.findInstructions()
}

// zeroed returns n zero elements, in s if it has the room.
func zeroed[T any](s []T, n int) []T { return append(s[:0], make([]T, n)...) }
