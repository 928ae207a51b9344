// Package classtest is classgen with what tests add to it. Only tests import it.
package classtest

import (
	"testing"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/classgen"
)

// Bytes and Table are classgen's.
var (
	Bytes = classgen.Bytes
	Table = classgen.Table
)

type builder = classgen.Class

// A Class is a class file being built.
type Class struct{ *builder }

// New starts a public class. If super is "", it has no superclass.
func New(major uint16, name, super string) *Class { return &Class{classgen.New(major, name, super)} }

// Parse builds and parses the class file, which must be well formed.
func (c *Class) Parse(t testing.TB) *classfile.File {
	t.Helper()
	f, err := classfile.Parse(c.Build(), classfile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return &f
}
