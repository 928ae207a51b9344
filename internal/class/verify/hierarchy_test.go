package verify_test

import (
	"errors"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/verify"
)

// A fakeType is in the current package unless its name has a slash.
type fakeType struct {
	name      string
	super     *fakeType
	iface     bool
	protected string // the name of its one member
}

func (t *fakeType) Name() string               { return t.name }
func (t *fakeType) IsInterface() bool          { return t.iface }
func (t *fakeType) SamePackageAsCurrent() bool { return !strings.Contains(t.name, "/") }

func (t *fakeType) Super() verify.Type {
	if t.super == nil {
		return nil
	}
	return t.super
}

func (t *fakeType) FindMember(name, _ string, _ bool) (verify.Type, classfile.Flags, bool) {
	for ; t != nil; t = t.super {
		if t.protected == name {
			return t, classfile.Protected, true
		}
	}
	return nil, 0, false
}

var errNoClass = errors.New("no such class")

// A world has T, A and B under p/Base, an interface I, and a few classes of the library.
type world struct {
	types map[string]*fakeType
	asked []string
}

func newWorld() *world {
	object := &fakeType{name: classfile.ObjectName, protected: "clone"}
	base := &fakeType{name: "p/Base", super: object, protected: "secret"}
	w := &world{types: map[string]*fakeType{}}
	for _, t := range []*fakeType{
		object, base, {name: "T", super: base}, {name: "A", super: base}, {name: "B", super: base},
		{name: "I", super: object, iface: true}, {name: "java/lang/Cloneable", super: object, iface: true},
		{name: "java/lang/Throwable", super: object}, {name: "java/lang/String", super: object},
	} {
		w.types[t.name] = t
	}
	return w
}

func (w *world) Lookup(name string) (verify.Type, error) {
	if name != "T" {
		w.asked = append(w.asked, name)
	}
	if t := w.types[name]; t != nil {
		return t, nil
	}
	return nil, errNoClass
}
