package jvm

import (
	"sync/atomic"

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
	methodClass      = "java/lang/reflect/Method"
	constructorClass = "java/lang/reflect/Constructor"
	parameterClass   = "java/lang/reflect/Parameter"
)

// executableFields are the fields that Method and Constructor each declare under the same names.
type executableFields struct {
	class                                                                                                 string
	holder, slot, modifiers, parameterTypes, exceptionTypes, signature, annotations, parameterAnnotations lang.Field
}

func executableFieldsOf(class string) executableFields {
	field := func(name string) lang.Field { return lang.Field{Class: class, Name: name} }
	return executableFields{class, field("clazz"), field("slot"), field("modifiers"), field("parameterTypes"),
		field("exceptionTypes"), field("signature"), field("annotations"), field("parameterAnnotations")}
}

var (
	methodFields      = executableFieldsOf(methodClass)
	constructorFields = executableFieldsOf(constructorClass)

	methodName              = lang.Field{Class: methodClass, Name: "name"}
	methodReturnType        = lang.Field{Class: methodClass, Name: "returnType"}
	methodAnnotationDefault = lang.Field{Class: methodClass, Name: "annotationDefault"}

	parameterName       = lang.Field{Class: parameterClass, Name: "name"}
	parameterModifiers  = lang.Field{Class: parameterClass, Name: "modifiers"}
	parameterExecutable = lang.Field{Class: parameterClass, Name: "executable"}
	parameterIndex      = lang.Field{Class: parameterClass, Name: "index"}
)

func fieldsFor(m *meta.Method) *executableFields {
	if m.IsConstructor() {
		return &constructorFields
	}
	return &methodFields
}

// NewExecutable makes the java.lang.reflect.Method or Constructor of a method.
func NewExecutable(t *thread.Thread, m *meta.Method) (handle.Handle, error) {
	b := build(t, fieldsFor(m).class)
	b.fillExecutable(m.Current())
	return b.done()
}

// MethodOf returns the method that a java.lang.reflect.Method or Constructor stands for.
func MethodOf(reflected object.Ref) *meta.Method {
	f := &methodFields
	if meta.ClassOf(reflected).Name == constructorClass {
		f = &constructorFields
	}
	return meta.FromMirror(f.holder.Get(reflected)).Methods[f.slot.Int(reflected)]
}

func (b *builder) fillExecutable(m *meta.Method) {
	f, attributes := fieldsFor(m), m.Info.Attributes
	b.set(&f.holder, m.Class.Mirror)
	b.setInt(&f.slot, int(m.Ordinal))
	b.setInt(&f.modifiers, int(m.Flags))
	b.make(&f.parameterTypes, func() (handle.Handle, error) { return parameterTypes(b.t, m) })
	if f == &methodFields {
		b.setName(&methodName, m.Name())
		b.setType(&methodReturnType, m.Class, classfile.ReturnType(m.Descriptor()))
		b.setAttribute(&methodAnnotationDefault, m.Pool, attributes, annotationDefault)
	}
	b.make(&f.exceptionTypes, func() (handle.Handle, error) { return exceptionTypes(b.t, m) })
	b.setSignature(&f.signature, m.Pool, attributes)
	b.setAttribute(&f.annotations, m.Pool, attributes, annotations)
	b.setAttribute(&f.parameterAnnotations, m.Pool, attributes, parameterAnnotations)
}

func parameterTypes(t *thread.Thread, m *meta.Method) (handle.Handle, error) {
	types := make([]*meta.Class, 0, 8)
	for descriptor := range classfile.Parameters(m.Descriptor()) {
		c, err := load.FindTypeFor(t, m.Class, descriptor)
		if err != nil {
			return handle.Null, err
		}
		types = append(types, c)
	}
	return sharedClassArray(t, types)
}

// exceptionTypes finds the classes by name, because access to them is not checked.
func exceptionTypes(t *thread.Thread, m *meta.Method) (handle.Handle, error) {
	types := make([]*meta.Class, 0, 8)
	for _, index := range m.Pool.Exceptions(m.Info) {
		c, err := load.LoaderOf(m.Class).FindFor(t, m.Class, m.Pool.ClassName(index))
		if err != nil {
			return handle.Null, err
		}
		types = append(types, c)
	}
	return sharedClassArray(t, types)
}

// noClasses is the global handle of an empty Class[].
var noClasses atomic.Uintptr

// sharedClassArray is lang.NewClassArray with one array for all that are empty.
func sharedClassArray(t *thread.Thread, classes []*meta.Class) (handle.Handle, error) {
	if empty := handle.Handle(noClasses.Load()); len(classes) == 0 && empty != handle.Null {
		return empty, nil
	}
	array, err := lang.NewClassArray(t, classes)
	if err == nil && len(classes) == 0 {
		if h := handle.Global.New(array.Ref()); !noClasses.CompareAndSwap(0, uintptr(h)) {
			handle.Global.Delete(h)
		}
	}
	return array, err
}

func declaredExecutables(kind *executableFields) thread.Func {
	return func(t *thread.Thread, a *thread.Args) (thread.Value, error) {
		c, publicOnly := lang.ClassAt(a.Handle()), a.Bool()
		if err := linkDeclaring(t, c); err != nil {
			return thread.Void, err
		}
		methods := make([]*meta.Method, 0, len(c.Methods))
		for _, m := range c.Methods {
			if (!publicOnly || m.Flags.Has(classfile.Public)) && fieldsFor(m) == kind && m.Name() != "<clinit>" {
				methods = append(methods, m)
			}
		}
		return native.Reference(buildArray(t, kind.class, methods, (*builder).fillExecutable))
	}
}

func methodTypeAnnotations(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	m := MethodOf(a.Handle().Ref())
	return native.Reference(attributeBytes(t, m.Pool, m.Info.Attributes, typeAnnotations))
}

func methodParameters(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	executable := a.Handle()
	m := MethodOf(executable.Ref())
	parameters, ok := m.Pool.Parameters(m.Info)
	if !ok {
		return thread.Void, nil
	}
	index := 0
	return native.Reference(buildArray(t, parameterClass, parameters, func(b *builder, p classfile.Parameter) {
		if p.Name != 0 {
			b.err = checkConstant(&m.Pool.File, int(p.Name), classfile.TagUtf8)
			b.setName(&parameterName, m.Pool.Utf8(p.Name))
		}
		b.setInt(&parameterModifiers, int(p.Flags))
		b.set(&parameterExecutable, executable)
		b.setInt(&parameterIndex, index)
		index++
	}))
}
