package lang

import (
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Fields of java.lang.Class.
var (
	MirrorLoader           = Field{Class: "java/lang/Class", Name: "classLoader"}
	MirrorModule           = Field{Class: "java/lang/Class", Name: "module"}
	MirrorProtectionDomain = Field{Class: "java/lang/Class", Name: "protectionDomain"}
	MirrorSigners          = Field{Class: "java/lang/Class", Name: "signers"}
	MirrorClassData        = Field{Class: "java/lang/Class", Name: "classData"}
	MirrorName             = Field{Class: "java/lang/Class", Name: "name"}
	mirrorComponentType    = Field{Class: "java/lang/Class", Name: "componentType"}
	mirrorModifiers        = Field{Class: "java/lang/Class", Name: "modifiers"}
	mirrorPrimitive        = Field{Class: "java/lang/Class", Name: "primitive"}
)

// NewMirror makes c's java.lang.Class, which also holds its static fields.
func NewMirror(t *thread.Thread, c *meta.Class, loader, module handle.Handle) error {
	size := max(c.MirrorSize, Classes.Class.Size)
	mirror, err := heap.Allocate(t, Classes.Class, int(size), size)
	if err != nil {
		return err
	}
	object.Set(mirror, object.MirrorStaticsOffset, c.StaticRefs)
	object.Set(mirror, object.MirrorClassOffset, uint32(meta.NearTo(c)))
	object.Set(mirror, object.MirrorDomainOffset, uint32(c.Layout.Domain))
	MirrorLoader.Set(mirror, loader.Ref())
	MirrorModule.Set(mirror, module.Ref())
	if c.Element != nil {
		mirrorComponentType.Set(mirror, c.Element.Mirror.Ref())
	}
	if mirrorModifiers.Exists(mirror) {
		object.Set(mirror, mirrorModifiers.In(mirror), uint16(c.Modifiers()))
		mirrorPrimitive.SetBool(mirror, c.IsPrimitive())
	}
	c.Mirror = c.Domain().Roots.New(mirror)
	t.Handle(mirror) // keeps a new domain alive until the service ends
	return nil
}

// ClassAt returns the class that a handle of a java.lang.Class stands for, or nil for null.
func ClassAt(mirror handle.Handle) *meta.Class { return meta.FromMirror(mirror.Ref()) }

// MirrorOf returns c's java.lang.Class as a value. A nil class gives null.
func MirrorOf(c *meta.Class) thread.Value {
	if c == nil {
		return thread.Void
	}
	return thread.Object(c.Mirror)
}
