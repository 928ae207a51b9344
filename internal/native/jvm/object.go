package jvm

import (
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

func identityHash(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	r := a.Handle().Ref()
	if r == object.Null {
		return thread.Int(0), nil
	}
	return thread.Int(t.IdentityHash(r)), nil
}

func clone(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	original := a.Handle()
	c := meta.ClassOf(original.Ref())
	// A copy of a Reference would be in none of the collector's lists.
	if !c.IsArray() && (!c.Is(meta.Cloneable) || c.Shape >= object.SoftReference) {
		return thread.Void, throw.CloneNotSupported.New(c.String())
	}
	twin, err := heap.Clone(t, original)
	if err == nil && c.Is(meta.Finalizable) {
		err = load.RegisterFinalizer(t, twin)
	}
	return native.Reference(twin, err)
}

func internString(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	s := a.Handle().Ref()
	if s == object.Null {
		return thread.Void, nil
	}
	return thread.Object(t.Handle(lang.Intern(s))), nil
}
