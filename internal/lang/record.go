package lang

import (
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
)

// IsRecord reports whether c is a record class.
func IsRecord(c *meta.Class) bool {
	return c.Super != nil && c.Super.Name == "java/lang/Record" && c.Flags.Has(classfile.Final) &&
		c.Pool.Attribute(c.Pool.Attributes, "Record").Off != 0
}

// TrustedFinal reports whether a field is final, and stays so even for reflection.
func TrustedFinal(f *meta.Field) bool {
	return f.Flags.Has(classfile.Final) && (f.IsStatic() || f.Class.Is(meta.HiddenClass) || IsRecord(f.Class))
}
