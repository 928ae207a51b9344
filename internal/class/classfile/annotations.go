package classfile

import (
	"encoding/binary"
	"iter"
)

// maxAnnotationDepth bounds recursion. Deeper nesting is treated as malformed.
const maxAnnotationDepth = 1000

// AnnotationTypes yields the descriptors of the RuntimeVisibleAnnotations in a table of attributes.
// Their format isn't checked at load time (JVMS 4.8), so it stops quietly at a malformed one.
func (f *File) AnnotationTypes(a Attributes) iter.Seq[string] {
	return func(yield func(string) bool) {
		b := f.Slice(f.Attribute(a, "RuntimeVisibleAnnotations"))
		for n, b := takeU2(b); n > 0 && len(b) >= 4; n-- {
			descriptor := f.Utf8(binary.BigEndian.Uint16(b))
			if descriptor == "" || !yield(descriptor) {
				return
			}
			b = skipAnnotation(b, 0)
		}
	}
}

func takeU2(b []byte) (value uint16, rest []byte) {
	if len(b) < 2 {
		return 0, nil
	}
	return binary.BigEndian.Uint16(b), b[2:]
}

func drop(b []byte, n int) []byte { return b[min(n, len(b)):] }

// JVMS 4.7.16
func skipAnnotation(b []byte, depth int) []byte {
	n, b := takeU2(drop(b, 2))
	for ; n > 0 && len(b) > 0; n-- {
		b = skipElementValue(drop(b, 2), depth+1)
	}
	return b
}

func skipElementValue(b []byte, depth int) []byte {
	if len(b) == 0 || depth > maxAnnotationDepth {
		return nil
	}
	switch b[0] {
	case 'B', 'C', 'D', 'F', 'I', 'J', 'S', 'Z', 's', 'c':
		return drop(b, 3)
	case 'e':
		return drop(b, 5)
	case '@':
		return skipAnnotation(b[1:], depth)
	case '[':
		n, rest := takeU2(b[1:])
		for ; n > 0 && len(rest) > 0; n-- {
			rest = skipElementValue(rest, depth+1)
		}
		return rest
	}
	return nil
}
