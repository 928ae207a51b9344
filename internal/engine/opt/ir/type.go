package ir

import "github.com/kopi-jvm/kopi/internal/class/classfile"

// Type is the type of a value. A pointer into Metaspace is an Int.
type Type uint8

// The types.
const (
	Void Type = iota
	Int
	Long
	Float
	Double
	Ref
	Vector
)

func (t Type) String() string {
	return [...]string{"void", "int", "long", "float", "double", "ref", "vector"}[t]
}

// IsFloat reports whether the type is Float or Double.
func (t Type) IsFloat() bool { return t == Float || t == Double }

// IsWide reports whether a value takes two slots.
func (t Type) IsWide() bool { return t == Long || t == Double }

// TypeOf returns the type of the values of a kind.
func TypeOf(kind classfile.Kind) Type {
	switch kind {
	case classfile.Long:
		return Long
	case classfile.Float:
		return Float
	case classfile.Double:
		return Double
	case classfile.Reference:
		return Ref
	case classfile.Void:
		return Void
	default:
		return Int
	}
}

// Kind returns the kind that holds any value of the type.
func (t Type) Kind() classfile.Kind {
	return [...]classfile.Kind{classfile.Void, classfile.Int, classfile.Long, classfile.Float, classfile.Double, classfile.Reference}[t]
}
