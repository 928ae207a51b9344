package build

import (
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
	"github.com/kopi-jvm/kopi/internal/engine/template"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

// Code for the warm cache comes with a fact for all that the builder has read from the running program, so that another
// run can check them. Neither the code nor the facts hold a number that the program has computed: it is loaded instead.

// largestShown bounds the library's own numbers that such code may hold, which are offsets, sizes and modes.
const largestShown = 1024

func near[T any](p *T) uint32 { return uint32(meta.NearTo(p)) }

func (b *builder) note(f code.Fact) {
	if b.noted != nil && !b.noted[f] {
		b.noted[f], b.Facts = true, append(b.Facts, f)
	}
}

// siteFact makes a fact be about the current instruction's site.
func (b *builder) siteFact(f code.Fact) code.Fact {
	f.Subject, f.Index = near(b.method), uint16(template.SiteNumber(b.body, &b.in))
	return f
}

// noteObject completes a fact with the constant that it leads to, and returns that.
func (b *builder) noteObject(f code.Fact, v ir.Value) ir.Value {
	c := b.constantOf(v)
	if c == nil {
		b.note(f)
		return v
	}
	f.Value = c.number
	b.note(f)
	b.note(code.Fact{What: code.HasClass, Subject: c.number, Target: near(meta.ClassOf(c.handle.Ref()))})
	return v
}

// withholds reports whether a number must stay out of the code, given whether it is of a kind that is the library's own.
func (b *builder) withholds(v ir.Value, isLibrarys bool) bool {
	if n := b.At(v); b.noted == nil || isLibrarys && !n.Type.IsFloat() && n.Aux >= -largestShown && n.Aux <= largestShown {
		return false
	}
	b.Withheld = true
	return true
}

// isLibrarys reports whether a primitive field holds what the library has worked out, and not what a program gave it.
// A static boolean tells no more than the branches on it do.
func isLibrarys(f *meta.Field) bool {
	c := f.Class
	switch {
	case f.IsStatic():
		return c.Loader == object.Permanent || f.Kind() == classfile.Boolean
	case c.Loader != object.Permanent || c.Is(meta.HiddenClass):
		return false
	case meta.PackageOf(c.Name) == "java/lang/invoke":
		return !strings.Contains(c.Name, "Species_")
	default:
		return c.Name == "java/lang/Enum" || c.Name == "java/lang/Class" || f.Name == "coder" || strings.Contains(c.Name, "FieldUpdater")
	}
}

// hasLibrarysLength is isLibrarys for the length of an array.
func hasLibrarysLength(array *constant) bool {
	element := meta.ClassOf(array.handle.Ref()).Element.Bottom()
	return meta.PackageOf(element.Name) == "java/lang/invoke" || element.Name == "java/lang/Class" || element.Flags.Has(classfile.Enum) ||
		array.origin.Loader == object.Permanent && !array.origin.Is(meta.HiddenClass) && !element.IsPrimitive()
}
