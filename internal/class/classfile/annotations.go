package classfile

import (
	"encoding/binary"
	"iter"
)

// The attributes that hold annotations for reflection (JVMS 4.7.16 to 4.7.22).
const (
	Annotations          = "RuntimeVisibleAnnotations"
	ParameterAnnotations = "RuntimeVisibleParameterAnnotations"
	TypeAnnotations      = "RuntimeVisibleTypeAnnotations"
	AnnotationDefault    = "AnnotationDefault"
)

// maxAnnotationDepth bounds recursion. Deeper nesting is treated as malformed.
const maxAnnotationDepth = 1000

// AnnotationTypes yields the descriptors of the RuntimeVisibleAnnotations in a table of attributes.
// Their format isn't checked at load time (JVMS 4.8), so it stops quietly at a malformed one.
func (f *File) AnnotationTypes(a Attributes) iter.Seq[string] {
	return func(yield func(string) bool) {
		b := f.Slice(f.Attribute(a, Annotations))
		for n, b := takeU2(b); n > 0 && len(b) >= 4; n-- {
			descriptor := f.Utf8(binary.BigEndian.Uint16(b))
			if descriptor == "" || !yield(descriptor) {
				return
			}
			b = renumbering(nil).annotation(b, 0)
		}
	}
}

// RenumberAnnotations replaces each pool index in the body of one of those attributes, up to where it is malformed.
func RenumberAnnotations(attribute string, b []byte, renumber func(uint16) uint16) {
	r := renumbering(renumber)
	switch attribute {
	case Annotations:
		r.annotations(b)
	case ParameterAnnotations:
		for n, b := takeU1(b); n > 0; n-- {
			b = r.annotations(b)
		}
	case TypeAnnotations:
		for n, b := takeU2(b); n > 0 && len(b) > 0; n-- {
			b = r.annotation(skipTarget(b), 0)
		}
	case AnnotationDefault:
		r.elementValue(b, 0)
	}
}

func takeU1(b []byte) (value int, rest []byte) {
	if len(b) == 0 {
		return 0, nil
	}
	return int(b[0]), b[1:]
}

func takeU2(b []byte) (value uint16, rest []byte) {
	if len(b) < 2 {
		return 0, nil
	}
	return binary.BigEndian.Uint16(b), b[2:]
}

func drop(b []byte, n int) []byte { return b[min(n, len(b)):] }

// skipTarget passes over the target and the path of a type annotation that is not in code (JVMS 4.7.20).
func skipTarget(b []byte) []byte {
	switch target, rest := takeU1(b); target {
	case 0x13, 0x14, 0x15: // a field, result or receiver
		b = rest
	case 0x00, 0x01, 0x16: // a type parameter or formal parameter
		b = drop(rest, 1)
	case 0x10, 0x11, 0x12, 0x17: // a supertype, bound or exception
		b = drop(rest, 2)
	default:
		return nil
	}
	steps, b := takeU1(b)
	return drop(b, 2*steps)
}

// A renumbering walks annotations. Each method returns what follows the part that it has passed. Nil changes nothing.
type renumbering func(uint16) uint16

func (r renumbering) index(b []byte) []byte {
	if r != nil && len(b) >= 2 {
		binary.BigEndian.PutUint16(b, r(binary.BigEndian.Uint16(b)))
	}
	return drop(b, 2)
}

func (r renumbering) annotations(b []byte) []byte {
	n, b := takeU2(b)
	for ; n > 0 && len(b) > 0; n-- {
		b = r.annotation(b, 0)
	}
	return b
}

// JVMS 4.7.16
func (r renumbering) annotation(b []byte, depth int) []byte {
	n, b := takeU2(r.index(b))
	for ; n > 0 && len(b) > 0; n-- {
		b = r.elementValue(r.index(b), depth+1)
	}
	return b
}

func (r renumbering) elementValue(b []byte, depth int) []byte {
	if len(b) == 0 || depth > maxAnnotationDepth {
		return nil
	}
	switch b[0] {
	case 'B', 'C', 'D', 'F', 'I', 'J', 'S', 'Z', 's', 'c':
		return r.index(b[1:])
	case 'e':
		return r.index(r.index(b[1:]))
	case '@':
		return r.annotation(b[1:], depth)
	case '[':
		n, rest := takeU2(b[1:])
		for ; n > 0 && len(rest) > 0; n-- {
			rest = r.elementValue(rest, depth+1)
		}
		return rest
	}
	return nil
}
