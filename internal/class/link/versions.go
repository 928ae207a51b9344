package link

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/throw"
)

func unsupportedChange(what string) error {
	return throw.UnsupportedOperation.New("class redefinition failed: attempted to " + what)
}

// MatchVersion checks that a class file can be a new version of c: that it changes no layout, dispatch table or
// access decision. It puts the file's methods in c's order, so that each keeps its Ordinal.
func MatchVersion(c *meta.Class, file *classfile.File) error {
	old := &c.Pool.File
	sameField := func(a, b classfile.Field) bool {
		return a.Flags == b.Flags && old.Utf8(a.Name) == file.Utf8(b.Name) && old.Utf8(a.Descriptor) == file.Utf8(b.Descriptor)
	}
	switch {
	case !slices.Equal(old.Supertypes(), file.Supertypes()):
		return unsupportedChange("change superclass or interfaces")
	case old.Flags != file.Flags:
		return unsupportedChange("change the class modifiers")
	case !slices.Equal(fixedAttributes(old), fixedAttributes(file)):
		return unsupportedChange("change the class NestHost, NestMembers, Record, or PermittedSubclasses attribute")
	case !slices.EqualFunc(old.Fields, file.Fields, sameField):
		return unsupportedChange("change the schema (add/remove fields)")
	}
	known := make(map[[2]string]*meta.Method, len(c.Methods))
	for _, m := range c.Methods {
		known[[2]string{m.Name(), m.Descriptor()}] = m
	}
	ordered := make([]classfile.Method, len(c.Methods))
	for _, info := range file.Methods {
		m := known[[2]string{file.Utf8(info.Name), file.Utf8(info.Descriptor)}]
		if m == nil {
			return unsupportedChange("add a method")
		}
		if (m.Flags^info.Flags)&^classfile.Native != 0 {
			return unsupportedChange("change method modifiers")
		}
		ordered[m.Ordinal] = info
	}
	if len(file.Methods) < len(ordered) {
		return unsupportedChange("delete a method")
	}
	file.Methods = ordered
	return nil
}

// fixedAttributes spells the attributes that no version may change. ";" separates them, since no name is that.
func fixedAttributes(f *classfile.File) []string {
	words := []string{f.ClassName(f.NestHost())}
	permitted, _ := f.PermittedSubclasses()
	for _, set := range [...][]uint16{f.NestMembers(), permitted} {
		start := len(words)
		for _, class := range set {
			words = append(words, f.ClassName(class))
		}
		slices.Sort(words[start:])
		words = append(words, ";")
	}
	components, isRecord := f.RecordComponents()
	for _, component := range components {
		words = append(words, f.Utf8(component.Name), f.Utf8(component.Descriptor), f.Signature(component.Attributes))
	}
	if isRecord {
		words = append(words, ";")
	}
	return words
}

// NewVersion makes the pool and methods of a file that MatchVersion has accepted. Its bytes must live as long as c.
func NewVersion(c *meta.Class, file *classfile.File) (*meta.Pool, []*meta.Method) {
	arena := &c.Domain().Arena
	pool := NewPool(c.Domain(), arena, file)
	pool.Class, pool.First = c, c.Pool.First
	methods, _ := NewMethods(c.Domain(), pool, c.Traits)
	for i, m := range methods {
		m.Class, m.Index = c, c.Methods[i].Index
	}
	return pool, methods
}
