package classfile

import "strings"

// MaxDimensions is the most dimensions that an array type may have (JVMS 4.3.2).
const MaxDimensions = 255

// special marks the bytes that some names can't hold (JVMS 4.2.2).
var special = [256]uint8{'.': punctuation, ';': punctuation, '[': punctuation, '/': slash, '<': angle, '>': angle}

const (
	punctuation = 1 << iota
	slash
	angle
)

func specialsIn(s string) (set uint8) {
	for i := range len(s) {
		set |= special[s[i]]
	}
	return set
}

func validFieldName(s string) bool { return s != "" && specialsIn(s)&^angle == 0 }

func validMethodName(s string) bool {
	return s != "" && specialsIn(s) == 0 || s == "<init>" || s == "<clinit>"
}

// JVMS 4.2.1
func validBinaryName(s string) bool {
	previous := uint8(slash)
	for i := range len(s) {
		c := special[s[i]]
		if c&(punctuation|previous&slash) != 0 {
			return false
		}
		previous = c
	}
	return previous != slash
}

// ValidClassName reports whether s may stand in a Class constant: it is a binary name in internal
// form, or the descriptor of an array type.
func ValidClassName(s string) bool {
	if strings.HasPrefix(s, "[") {
		return ValidFieldDescriptor(s)
	}
	return validBinaryName(s)
}

// A flaw is what is wrong with a descriptor.
type flaw uint8

const (
	flawless flaw = iota
	badSyntax
	badClassName
	tooManyDimensions
)

// skipFieldType returns what follows the field type at the start of s.
func skipFieldType(s string) (string, flaw) {
	dimensions := 0
	for dimensions < len(s) && s[dimensions] == '[' {
		dimensions++
	}
	if dimensions > MaxDimensions {
		return "", tooManyDimensions
	}
	switch s = s[dimensions:]; KindOf(s) {
	case Boolean, Byte, Char, Short, Int, Long, Float, Double:
		return s[1:], flawless
	case Reference:
		end := strings.IndexByte(s, ';')
		if end < 0 {
			return "", badSyntax
		}
		if !validBinaryName(s[1:end]) {
			return "", badClassName
		}
		return s[end+1:], flawless
	}
	return "", badSyntax
}

func fieldDescriptorFlaw(s string) flaw {
	rest, f := skipFieldType(s)
	if rest != "" {
		return badSyntax
	}
	return f
}

func methodDescriptorFlaw(s string) flaw {
	s, ok := strings.CutPrefix(s, "(")
	if !ok {
		return badSyntax
	}
	for !strings.HasPrefix(s, ")") {
		var f flaw
		if s, f = skipFieldType(s); f != flawless {
			return f
		}
	}
	if s == ")V" {
		return flawless
	}
	return fieldDescriptorFlaw(s[1:])
}

// ValidFieldDescriptor reports whether s is a field descriptor (JVMS 4.3.2).
func ValidFieldDescriptor(s string) bool { return fieldDescriptorFlaw(s) == flawless }

// ValidMethodDescriptor reports whether s is a method descriptor (JVMS 4.3.3), however many
// parameters it has.
func ValidMethodDescriptor(s string) bool { return methodDescriptorFlaw(s) == flawless }
