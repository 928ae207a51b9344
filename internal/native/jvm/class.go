package jvm

import (
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// classFunc is a native whose only argument is a class.
type classFunc func(t *thread.Thread, c *meta.Class) (thread.Value, error)

func onClass(f classFunc) thread.Func {
	return func(t *thread.Thread, a *thread.Args) (thread.Value, error) {
		c := lang.ClassAt(a.Handle())
		if c == nil {
			return thread.Void, throw.NullPointer.Bare()
		}
		return f(t, c)
	}
}

// onClassFile is onClass for a native that gives null for array classes and primitive types.
func onClassFile(f classFunc) thread.Func {
	return onClass(func(t *thread.Thread, c *meta.Class) (thread.Value, error) {
		if c.Pool == nil {
			return thread.Void, nil
		}
		return f(t, c)
	})
}

func classTest(test func(*meta.Class) bool) thread.Func {
	return onClass(func(_ *thread.Thread, c *meta.Class) (thread.Value, error) { return thread.Bool(test(c)), nil })
}

func classAttribute(name string) thread.Func {
	return onClassFile(func(t *thread.Thread, c *meta.Class) (thread.Value, error) {
		return native.Reference(attributeBytes(t, c.Pool, c.Pool.Attributes, name))
	})
}

func isHidden(c *meta.Class) bool { return c.Is(meta.HiddenClass) }

func initClassName(t *thread.Thread, c *meta.Class) (thread.Value, error) {
	name, err := lang.InternString(t, c.String())
	if err == nil {
		lang.MirrorName.Set(c.Mirror.Ref(), name.Ref())
	}
	return native.Reference(name, err)
}

func classInterfaces(t *thread.Thread, c *meta.Class) (thread.Value, error) {
	interfaces := c.Interfaces
	if c.IsArray() {
		interfaces = []*meta.Class{lang.Classes.Cloneable, lang.Classes.Serializable}
	}
	return native.Reference(lang.NewClassArray(t, interfaces))
}

func classModifiers(_ *thread.Thread, c *meta.Class) (thread.Value, error) {
	return thread.Int(c.Modifiers()), nil
}

func classAccessFlags(_ *thread.Thread, c *meta.Class) (thread.Value, error) {
	if c.IsArray() {
		return thread.Int(0), nil
	}
	return thread.Int(c.Flags), nil
}

func classFileVersion(_ *thread.Thread, c *meta.Class) (thread.Value, error) {
	pool := c.Bottom().Pool
	if pool == nil {
		return thread.Int(load.NewestMajor()), nil
	}
	return thread.Int(uint32(pool.Minor)<<16 | uint32(pool.Major)), nil
}

func classSigners(t *thread.Thread, c *meta.Class) (thread.Value, error) {
	signers := t.Handle(lang.MirrorSigners.Get(c.Mirror.Ref()))
	if signers.IsNull() {
		return thread.Void, nil
	}
	return native.Reference(heap.Clone(t, signers))
}

func setClassSigners(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	if c, signers := lang.ClassAt(a.Handle()), a.Handle(); c.Pool != nil {
		lang.MirrorSigners.Set(c.Mirror.Ref(), signers.Ref())
	}
	return thread.Void, nil
}

func protectionDomain(t *thread.Thread, c *meta.Class) (thread.Value, error) {
	return thread.Object(load.ProtectionDomain(t, c)), nil
}

func classSignature(t *thread.Thread, c *meta.Class) (thread.Value, error) {
	return native.Reference(optionalString(t, c.Pool.Signature(c.Pool.Attributes)))
}
