//go:build linux && amd64

package bridge

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Arg is a Go value on its way to Java.
type Arg struct {
	Value
	Other any           // if it is not nil, what to convert in place of the Value
	local handle.Handle // of an object, after secure
}

// ArgOf describes any Go value. It runs none of the program's code.
func ArgOf(x any) Arg {
	if v, ok := Scalar(x); ok {
		return Arg{Value: v}
	}
	switch v := reflect.ValueOf(x); {
	case v.Type() == public.Value || v.Type() == public.Class:
		return Arg{Value: v.Convert(reflect.TypeFor[Value]()).Interface().(Value)}
	case (v.Kind() == reflect.Pointer || v.Kind() == reflect.Func) && v.IsNil():
		return Arg{}
	case isOptional(v.Type()):
		if pointee, ok := scalarOf(v.Elem()); ok {
			return Arg{Value: pointee}
		}
	}
	return Arg{Other: x}
}

// isOptional reports whether a type is a pointer that stands for a scalar or null, and not for a stream.
func isOptional(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && (t.Elem().Kind() == reflect.String || kindFor(t.Elem().Kind()) != 0) &&
		!t.Implements(reflect.TypeFor[io.Reader]()) && !t.Implements(reflect.TypeFor[io.Writer]())
}

// secure keeps an object, and so its class, from being released under the call.
func (a *Arg) secure(t *thread.Thread) (err error) {
	if a.form() == held {
		a.local, err = a.ref.local(t)
	}
	return err
}

// shape is equal for arguments that rank alike.
func (a *Arg) shape() uintptr {
	switch {
	case a.Other != nil:
		return reflect.ValueOf(reflect.TypeOf(a.Other)).Pointer()
	case a.form() == primitive:
		return uintptr(a.kind())
	}
	return uintptr(raw.AddressOf(a.class()))
}

func (a *Arg) typeName() string {
	if a.Other != nil {
		return "Go " + reflect.TypeOf(a.Other).String()
	}
	return a.Value.typeName()
}

func (a *Arg) rank(want *meta.Class) rank {
	if a.Other != nil {
		return typeRank(reflect.TypeOf(a.Other), want)
	}
	return a.Value.rank(want)
}

const (
	inputStream  = "java/io/InputStream"
	outputStream = "java/io/OutputStream"
)

// containerFor returns the class that is made when a slice or a map must be of some type, or "".
func containerFor(kind reflect.Kind, want *meta.Class) (string, rank) {
	if kind == reflect.Map {
		switch want.Name {
		case "java/util/Map", "java/util/HashMap":
			return "java/util/HashMap", exact
		case classfile.ObjectName:
			return "java/util/HashMap", loose
		case "java/util/Properties":
			return want.Name, stretched
		}
		return "", unfit
	}
	switch want.Name {
	case "java/util/List", "java/util/ArrayList", "java/util/Collection", "java/lang/Iterable", classfile.ObjectName:
		return "java/util/ArrayList", loose
	case "java/util/Set", "java/util/HashSet":
		return "java/util/LinkedHashSet", stretched
	}
	return "", unfit
}

// typeRank is rank for all values of a Go type.
func typeRank(from reflect.Type, want *meta.Class) rank {
	kind := from.Kind()
	switch {
	case from == public.Class:
		return Value{ref: &reference{form: held, class: lang.Classes.Class}}.rank(want)
	case from == public.Value || kind == reflect.Interface:
		if want == lang.Classes.Object {
			return exact
		}
		return stretched
	case want.Name == inputStream && from.Implements(reflect.TypeFor[io.Reader]()),
		want.Name == outputStream && from.Implements(reflect.TypeFor[io.Writer]()),
		from == public.Methods && want.IsInterface():
		return exact
	case from == public.Methods:
	case kind == reflect.String:
		return textValue("").rank(want)
	case kindFor(kind) != 0:
		return integer(kindFor(kind), 0).rank(want)
	case isOptional(from):
		return typeRank(from.Elem(), want)
	case kind == reflect.Func:
		return funcRank(from, want)
	case kind != reflect.Slice && kind != reflect.Array && kind != reflect.Map:
	case kind != reflect.Map && want.IsArray():
		r := typeRank(from.Elem(), want.Element)
		changesKind := r == exact && want.Element.IsPrimitive() && kindFor(from.Elem().Kind()) != want.Element.Primitive
		boxesBytes := r == loose && isBytes(from) // Bytes are one value, so they are one argument of an Object...
		if changesKind || boxesBytes {
			return stretched
		}
		return r
	case isBytes(from) && want == lang.Classes.Object:
		return exact
	default:
		_, r := containerFor(kind, want)
		return r
	}
	return unfit
}

func isBytes(t reflect.Type) bool { return t.Kind() != reflect.Map && t.Elem().Kind() == reflect.Uint8 }

// From converts a Go value to the class of which v is the java.lang.Class.
func (v Value) From(x any) (result Value, err error) {
	err = run(func(t *thread.Thread) error {
		_, want, err := v.target(t, Static)
		if err != nil {
			return err
		}
		converted, err := ArgOf(x).toJava(t, want, 0)
		if err == nil {
			result = fromJava(t, want.Kind(), converted)
		}
		return err
	})
	return result, err
}

// toJava converts any argument to a type, or says why it can't.
func (a Arg) toJava(t *thread.Thread, want *meta.Class, depth int) (thread.Value, error) {
	if err := a.secure(t); err != nil {
		return thread.Void, err
	}
	if a.rank(want) == unfit {
		return thread.Void, fmt.Errorf("can't convert %s to %s", a.typeName(), want.TypeName())
	}
	return a.convert(t, want, depth)
}

// convert converts an argument that is secure, to a type that it suits.
func (a *Arg) convert(t *thread.Thread, want *meta.Class, depth int) (thread.Value, error) {
	var h handle.Handle
	var err error
	switch {
	case a.Other != nil:
		h, err = convertOther(t, a.Other, want, depth)
	case want.IsPrimitive():
		return a.toPrimitive(want.Primitive)
	case a.form() == held:
		h = a.local
	case a.isNumber() && !a.class().IsSubtypeOf(want):
		h, err = box(t, a.Value, unboxed(want))
	default:
		h, err = a.object(t)
	}
	return thread.Object(h), err
}

// deepest bounds the nesting of collections, which may contain themselves.
const deepest = 200

var errTooDeep = errors.New("the value contains itself, or is nested too deeply")

func convertOther(t *thread.Thread, x any, want *meta.Class, depth int) (handle.Handle, error) {
	v := reflect.ValueOf(x)
	reader, isReader := x.(io.Reader)
	writer, isWriter := x.(io.Writer)
	switch kind := v.Kind(); {
	case depth == deepest:
		return handle.Null, errTooDeep
	case isReader && want.Name == inputStream:
		return newInputStream(t, want, reader)
	case isWriter && want.Name == outputStream:
		return newOutputStream(t, want, writer)
	case v.Type() == public.Methods:
		return implementMethods(t, want, v.Convert(reflect.TypeFor[map[string]any]()).Interface().(map[string]any))
	case kind == reflect.Func:
		return implementFunc(t, want, v)
	case kind == reflect.Map:
		return newMap(t, v, want, depth+1)
	case kind != reflect.Slice && kind != reflect.Array:
		return handle.Null, fmt.Errorf("%v is out of range for a Java long", reflect.Indirect(v).Uint())
	case want.IsArray():
		return newArray(t, v, want, depth+1)
	case isBytes(v.Type()) && want == lang.Classes.Object:
		return newArray(t, v, lang.ArrayOf(classfile.Byte), depth+1)
	}
	array, err := newArray(t, v, lang.Classes.ObjectArray, depth+1)
	if err != nil {
		return handle.Null, err
	}
	list, err := load.CallStatic(t, "java/util/Arrays", "asList", "([Ljava/lang/Object;)Ljava/util/List;", thread.Object(array))
	if err != nil {
		return handle.Null, err
	}
	class, _ := containerFor(reflect.Slice, want)
	return load.New(t, class, "(Ljava/util/Collection;)V", list)
}

// memoryOf views a slice whose elements are laid out as those of an array class. The slice is not on a stack.
func memoryOf(v reflect.Value, array *meta.Class) ([]byte, bool) {
	element, kind := v.Type().Elem(), array.Element.Primitive
	if v.Kind() != reflect.Slice || kind == 0 || kindFor(element.Kind()) != kind || int(element.Size()) != kind.Size() ||
		element.Kind() == reflect.Uint32 || element.Kind() == reflect.Uint64 {
		return nil, false
	}
	return raw.Bytes(raw.Address(v.Pointer()), v.Len()*kind.Size()), true
}

func newArray(t *thread.Thread, v reflect.Value, class *meta.Class, depth int) (handle.Handle, error) {
	array, err := heap.NewArray(t, class, v.Len())
	if err != nil {
		return array, err
	}
	if memory, ok := memoryOf(v, class); ok {
		copy(array.Ref().ElementBytes(), memory)
		return array, nil
	}
	for i := range v.Len() {
		if err := elementArg(v.Index(i)).storeIn(t, array, i, depth); err != nil {
			return array, explainPart(err, "element", i)
		}
	}
	return array, nil
}

func elementArg(v reflect.Value) Arg {
	if scalar, ok := scalarOf(v); ok {
		return Arg{Value: scalar}
	}
	return ArgOf(v.Interface())
}

// explainPart says in which part of a collection a conversion failed.
func explainPart(err error, part string, which any) error {
	if err == errTooDeep {
		return err
	}
	return explain(err, "%s %v", part, which)
}

func elementOffset(kind classfile.Kind, i int) raw.Address {
	return raw.Address(object.ElementsOffset + i*kind.Size())
}

// storeIn converts an argument to an element of an array.
func (a Arg) storeIn(t *thread.Thread, array handle.Handle, i, depth int) error {
	defer t.Release(t.Mark())
	element := meta.ClassOf(array.Ref()).Element
	v, err := a.toJava(t, element, depth)
	switch {
	case err != nil:
	case element.IsPrimitive():
		lang.StorePrimitive(array.Ref().Address()+elementOffset(element.Primitive, i), element.Primitive, v)
	default:
		array.Ref().SetElement(i, v.Handle().Ref())
	}
	return err
}

// copyBack gives slices of numbers the changes that Java made to their arrays. A slice that Java only read is not
// written. Slices may share memory, so all are compared before any is written.
func copyBack(args []Arg, passed []thread.Value) {
	changed := make([]int, 0, UsualArgs)
	for i := range args {
		if args[i].Other != nil && isChanged(reflect.ValueOf(args[i].Other), passed[i].Handle().Ref()) {
			changed = append(changed, i)
		}
	}
	for _, i := range changed {
		v, array := reflect.ValueOf(args[i].Other), passed[i].Handle().Ref()
		if memory, ok := memoryOf(v, meta.ClassOf(array)); ok {
			copy(memory, array.ElementBytes())
			continue
		}
		for j := range v.Len() {
			if now, differs := compareElement(v, array, j); differs {
				_ = now.storeScalar(v.Index(j)) // an element keeps its value if it can't hold the new one
			}
		}
	}
}

// isChanged reports whether v is a slice of numbers that differs from the array that was made of it.
func isChanged(v reflect.Value, array object.Ref) bool {
	class := meta.ClassOf(array)
	if v.Kind() != reflect.Slice || !class.IsArray() || !class.Element.IsPrimitive() || kindFor(v.Type().Elem().Kind()) == 0 {
		return false
	}
	if memory, ok := memoryOf(v, class); ok {
		return !bytes.Equal(memory, array.ElementBytes())
	}
	for i := range v.Len() {
		if _, differs := compareElement(v, array, i); differs {
			return true
		}
	}
	return false
}

// compareElement returns an element of an array of primitives, and whether the slice has another value there.
func compareElement(v reflect.Value, array object.Ref, i int) (Value, bool) {
	kind := meta.ClassOf(array).Element.Primitive
	before, _ := scalarOf(v.Index(i))
	passed, _ := before.toPrimitive(kind)
	now := lang.LoadPrimitive(array.Address()+elementOffset(kind, i), kind)
	return fromPrimitive(kind, now), passed != now
}

func newMap(t *thread.Thread, v reflect.Value, want *meta.Class, depth int) (handle.Handle, error) {
	const put = "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"
	class, _ := containerFor(reflect.Map, want)
	result, err := load.New(t, class, "()V")
	if err != nil {
		return result, err
	}
	mark := t.Mark()
	for entry := v.MapRange(); entry.Next(); t.Release(mark) {
		keyArg := elementArg(entry.Key())
		key, err := keyArg.toJava(t, lang.Classes.Object, depth)
		if err != nil {
			return result, explainPart(err, "a", "key")
		}
		value, err := elementArg(entry.Value()).toJava(t, lang.Classes.Object, depth)
		if err != nil {
			return result, explainPart(err, "the value of", keyArg.brief())
		}
		if _, err := send(t, result, "put", put, key, value); err != nil {
			return result, err
		}
	}
	size, err := send(t, result, "size", "()I")
	if err == nil && int(size.Int()) < v.Len() {
		err = errors.New("two keys of the map are the same in Java")
	}
	return result, err
}

// brief names a key without running any code of the program's.
func (v Value) brief() any {
	if n, ok := v.Integer(); ok {
		return n
	}
	if s, ok := v.Text(); ok {
		return fmt.Sprintf("%q", s)
	}
	return "a key"
}
