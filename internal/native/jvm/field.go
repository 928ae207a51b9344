package jvm

import (
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
)

const (
	fieldClass     = "java/lang/reflect/Field"
	componentClass = "java/lang/reflect/RecordComponent"
)

var (
	fieldHolder       = lang.Field{Class: fieldClass, Name: "clazz"}
	fieldSlot         = lang.Field{Class: fieldClass, Name: "slot"}
	fieldName         = lang.Field{Class: fieldClass, Name: "name"}
	fieldType         = lang.Field{Class: fieldClass, Name: "type"}
	fieldModifiers    = lang.Field{Class: fieldClass, Name: "modifiers"}
	fieldTrustedFinal = lang.Field{Class: fieldClass, Name: "trustedFinal"}
	fieldSignature    = lang.Field{Class: fieldClass, Name: "signature"}
	fieldAnnotations  = lang.Field{Class: fieldClass, Name: "annotations"}

	componentHolder          = lang.Field{Class: componentClass, Name: "clazz"}
	componentName            = lang.Field{Class: componentClass, Name: "name"}
	componentType            = lang.Field{Class: componentClass, Name: "type"}
	componentAccessor        = lang.Field{Class: componentClass, Name: "accessor"}
	componentSignature       = lang.Field{Class: componentClass, Name: "signature"}
	componentAnnotations     = lang.Field{Class: componentClass, Name: "annotations"}
	componentTypeAnnotations = lang.Field{Class: componentClass, Name: "typeAnnotations"}
)

// NewField makes the java.lang.reflect.Field of a field that is not injected.
func NewField(t *thread.Thread, f *meta.Field) (handle.Handle, error) {
	b := build(t, fieldClass)
	b.fillField(f)
	return b.done()
}

// FieldOf returns the field that a java.lang.reflect.Field stands for.
func FieldOf(reflected object.Ref) *meta.Field {
	return &meta.FromMirror(fieldHolder.Get(reflected)).Fields[fieldSlot.Int(reflected)]
}

func (b *builder) fillField(f *meta.Field) {
	pool, attributes := f.Class.Pool, f.Info().Attributes
	b.set(&fieldHolder, f.Class.Mirror)
	b.setInt(&fieldSlot, int(f.Ordinal))
	b.setInt(&fieldModifiers, int(f.Flags))
	b.setBool(&fieldTrustedFinal, lang.TrustedFinal(f))
	b.setName(&fieldName, f.Name)
	b.setType(&fieldType, f.Class, f.Descriptor)
	b.setSignature(&fieldSignature, pool, attributes)
	b.setAttribute(&fieldAnnotations, pool, attributes, annotations)
}

func declaredFields(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	c, publicOnly := lang.ClassAt(a.Handle()), a.Bool()
	if err := linkDeclaring(t, c); err != nil {
		return thread.Void, err
	}
	fields := make([]*meta.Field, 0, len(c.Fields))
	for i := range c.Fields {
		if f := &c.Fields[i]; !f.Injected && (!publicOnly || f.Flags.Has(classfile.Public)) {
			fields = append(fields, f)
		}
	}
	return native.Reference(buildArray(t, fieldClass, fields, (*builder).fillField))
}

// linkDeclaring links a class before its members are shown, so that one that doesn't verify shows none.
func linkDeclaring(t *thread.Thread, c *meta.Class) error {
	if c.Pool == nil {
		return nil
	}
	return load.Link(t, c)
}

func fieldTypeAnnotations(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	f := FieldOf(a.Handle().Ref())
	return native.Reference(attributeBytes(t, f.Class.Pool, f.Info().Attributes, typeAnnotations))
}

func recordComponents(t *thread.Thread, c *meta.Class) (thread.Value, error) {
	pool := c.Pool
	components, ok := pool.RecordComponents()
	if !ok {
		return thread.Void, nil
	}
	return native.Reference(buildArray(t, componentClass, components, func(b *builder, component classfile.RecordComponent) {
		name, descriptor := pool.Utf8(component.Name), pool.Utf8(component.Descriptor)
		b.set(&componentHolder, c.Mirror)
		b.setName(&componentName, name)
		b.setType(&componentType, c, descriptor)
		if accessor := c.DeclaredMethod(name, "()"+descriptor); accessor != nil && !accessor.IsStatic() {
			b.make(&componentAccessor, func() (handle.Handle, error) { return NewExecutable(t, accessor) })
		}
		if signature := pool.Signature(component.Attributes); signature != "" {
			b.setName(&componentSignature, signature)
		}
		b.setAttribute(&componentAnnotations, pool, component.Attributes, annotations)
		b.setAttribute(&componentTypeAnnotations, pool, component.Attributes, typeAnnotations)
	}))
}
