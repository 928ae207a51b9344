package jni

import (
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/native/jvm"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// memberID returns the ID of a member of c. As for any other ID, the class is initialized first.
func memberID[M meta.Field | meta.Method](t *thread.Thread, member *M, c *meta.Class) (thread.Value, error) {
	if err := load.Initialize(t, c); err != nil {
		return thread.Void, err
	}
	return thread.Long(raw.AddressOf(member)), nil
}

func fromReflectedMethod(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	r := a.Handle().Ref()
	if r == object.Null {
		return thread.Void, errNull
	}
	m := jvm.MethodOf(r)
	return memberID(t, m, m.Class)
}

func fromReflectedField(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	r := a.Handle().Ref()
	if r == object.Null {
		return thread.Void, errNull
	}
	f := jvm.FieldOf(r)
	return memberID(t, f, f.Class)
}

func toReflectedMethod(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	m := raw.At[meta.Method](a.Skip(1).Address())
	if m == nil {
		return thread.Void, errNull
	}
	return native.Reference(jvm.NewExecutable(t, m))
}

func toReflectedField(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	f := raw.At[meta.Field](a.Skip(1).Address())
	if f == nil {
		return thread.Void, errNull
	}
	return native.Reference(jvm.NewField(t, f))
}
