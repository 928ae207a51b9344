package jvm

import (
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// builder fills in an object of the library without running a constructor. After an error its steps do nothing.
type builder struct {
	t      *thread.Thread
	object handle.Handle
	err    error
}

// build starts an instance of a class of the bootstrap loader.
func build(t *thread.Thread, class string) builder {
	c, err := load.BootClass(t, class)
	if err != nil {
		return builder{t: t, err: err}
	}
	return buildOf(t, c)
}

// buildOf starts an instance of an initialized class.
func buildOf(t *thread.Thread, c *meta.Class) builder {
	h, err := heap.New(t, c)
	return builder{t, h, err}
}

func (b *builder) done() (handle.Handle, error) {
	if b.err != nil {
		return handle.Null, b.err
	}
	return b.object, nil
}

func (b *builder) set(f *lang.Field, v handle.Handle) {
	if b.err == nil {
		f.Set(b.object.Ref(), v.Ref())
	}
}

func (b *builder) setInt(f *lang.Field, v int) {
	if b.err == nil {
		f.SetInt(b.object.Ref(), v)
	}
}

func (b *builder) setBool(f *lang.Field, v bool) {
	if b.err == nil {
		f.SetBool(b.object.Ref(), v)
	}
}

// make sets a field to an object that is yet to be made.
func (b *builder) make(f *lang.Field, value func() (handle.Handle, error)) {
	if b.err == nil {
		var v handle.Handle
		v, b.err = value()
		b.set(f, v)
	}
}

// setName sets a field to an interned string: reflection compares names by identity.
func (b *builder) setName(f *lang.Field, name string) {
	b.make(f, func() (handle.Handle, error) { return lang.InternString(b.t, name) })
}

func (b *builder) setType(f *lang.Field, from *meta.Class, descriptor string) {
	b.make(f, func() (handle.Handle, error) {
		v, err := mirror(load.FindTypeFor(b.t, from, descriptor))
		return v.Handle(), err
	})
}

func (b *builder) setSignature(f *lang.Field, pool *meta.Pool, in classfile.Attributes) {
	b.make(f, func() (handle.Handle, error) { return optionalString(b.t, pool.Signature(in)) })
}

func (b *builder) setAttribute(f *lang.Field, pool *meta.Pool, in classfile.Attributes, name string) {
	b.make(f, func() (handle.Handle, error) { return attributeBytes(b.t, pool, in, name) })
}

// optionalString makes a string, or gives null for "".
func optionalString(t *thread.Thread, text string) (handle.Handle, error) {
	if text == "" {
		return handle.Null, nil
	}
	return lang.NewString(t, text)
}

// The attributes that the library parses itself (JVMS 4.7.16 to 4.7.22).
const (
	annotations          = classfile.Annotations
	parameterAnnotations = classfile.ParameterAnnotations
	typeAnnotations      = classfile.TypeAnnotations
	annotationDefault    = classfile.AnnotationDefault
)

// attributeBytes returns an attribute's body as a byte[], or null if it is absent.
func attributeBytes(t *thread.Thread, pool *meta.Pool, in classfile.Attributes, name string) (handle.Handle, error) {
	body := pool.Slice(pool.Attribute(in, name))
	if body == nil {
		return handle.Null, nil
	}
	return lang.NewByteArray(t, reflectedAnnotations(pool, name, body))
}

// buildArray makes an array of a class of the bootstrap loader, with an instance for each item, which fill sets up.
func buildArray[T any](t *thread.Thread, class string, items []T, fill func(*builder, T)) (handle.Handle, error) {
	c, err := load.BootClass(t, class)
	if err != nil {
		return handle.Null, err
	}
	array, err := load.ArrayOf(t, c)
	if err != nil {
		return handle.Null, err
	}
	var b builder
	return lang.NewArrayOf(t, array, items, func(item T) (handle.Handle, error) {
		if b = buildOf(t, c); b.err == nil {
			fill(&b, item)
		}
		return b.done()
	})
}
