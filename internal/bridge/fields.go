//go:build linux && amd64

package bridge

import (
	"fmt"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Get reads a public field, or an array's length.
func (v Value) Get(scope Scope, name string) (result Value, err error) {
	err = run(func(t *thread.Thread) error {
		h, c, err := v.target(t, scope)
		if err != nil {
			return explain(err, "reading %s", name)
		}
		if scope == Instance && c.IsArray() && name == "length" {
			result = integer(classfile.Int, int64(h.Ref().Length()))
			return nil
		}
		f, holder, err := findField(t, h, c, scope, name)
		if err == nil {
			result = fromJava(t, f.Kind(), lang.Load(t, holder.Ref(), f.Offset, f.Kind()))
		}
		return err
	})
	return result, err
}

// Set writes a public field that is not final. Leaving the running state is the fence that a volatile one needs.
func (v Value) Set(scope Scope, name string, x any) error {
	return run(func(t *thread.Thread) error {
		h, c, err := v.target(t, scope)
		if err != nil {
			return explain(err, "writing %s", name)
		}
		f, holder, err := findField(t, h, c, scope, name)
		if err != nil {
			return err
		}
		if f.Flags.Has(classfile.Final) {
			return fmt.Errorf("%s.%s is final", c.TypeName(), name)
		}
		want, err := load.FindTypeFor(t, f.Class, f.Descriptor)
		if err != nil {
			return err
		}
		value, err := ArgOf(x).toJava(t, want, 0)
		if err != nil {
			return explain(err, "writing %s.%s", c.TypeName(), name)
		}
		lang.Store(holder.Ref(), f.Offset, f.Kind(), value)
		return nil
	})
}

// findField returns a field of c, and the object that holds it: the receiver, or an initialized class's mirror.
func findField(t *thread.Thread, receiver handle.Handle, c *meta.Class, scope Scope, name string) (*meta.Field, handle.Handle, error) {
	stored := modifiedUTF(name)
	for holder := range supertypes(c) {
		switch f := holder.DeclaredField(stored); {
		case f == nil || f.Injected || !f.Flags.Has(classfile.Public) || f.IsStatic() != (scope == Static):
		case scope == Instance:
			return f, receiver, nil
		default:
			return f, holder.Mirror, load.Initialize(t, holder)
		}
	}
	return nil, handle.Null, fmt.Errorf("%s has no public %s field %s", c.TypeName(), scope, name)
}
