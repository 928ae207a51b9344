//go:build linux && amd64

package bridge

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Store converts v to the type of a zeroed Go variable, and sets it.
func (v Value) Store(out reflect.Value) error {
	if v.form() != held || out.Type() == public.Value {
		if err := v.storeScalar(out); err != nil {
			return fmt.Errorf("kopi: %w", err)
		}
		return nil
	}
	return run(func(t *thread.Thread) error {
		h, err := v.object(t)
		if err != nil {
			return err
		}
		return storeObject(t, h, out, 0)
	})
}

// store is Store for a value that Java has at hand.
func store(t *thread.Thread, kind classfile.Kind, v thread.Value, out reflect.Value, depth int) error {
	if kind != classfile.Reference {
		return fromPrimitive(kind, v).storeScalar(out)
	}
	return storeObject(t, v.Handle(), out, depth)
}

func mismatch(from string, out reflect.Value) error {
	return fmt.Errorf("can't convert %s to Go %s", from, out.Type())
}

// goType returns the type that a primitive has in an interface.
func goType(kind classfile.Kind) reflect.Type {
	switch kind {
	case classfile.Boolean:
		return reflect.TypeFor[bool]()
	case classfile.Byte:
		return reflect.TypeFor[int8]()
	case classfile.Short:
		return reflect.TypeFor[int16]()
	case classfile.Char:
		return reflect.TypeFor[uint16]()
	case classfile.Int:
		return reflect.TypeFor[int32]()
	case classfile.Long:
		return reflect.TypeFor[int64]()
	case classfile.Float:
		return reflect.TypeFor[float32]()
	default:
		return reflect.TypeFor[float64]()
	}
}

func isAny(out reflect.Value) bool { return out.Kind() == reflect.Interface && out.NumMethod() == 0 }

// storeNew sets an interface or a pointer to a new variable of some type, which fill sets.
func storeNew(out reflect.Value, of reflect.Type, fill func(reflect.Value) error) error {
	variable := reflect.New(of)
	if err := fill(variable.Elem()); err != nil {
		return err
	}
	if out.Kind() == reflect.Pointer {
		out.Set(variable.Convert(out.Type()))
	} else {
		out.Set(variable.Elem())
	}
	return nil
}

// isNullable reports whether out is a pointer that stands for a value or null.
func isNullable(out reflect.Value) bool {
	return out.Kind() == reflect.Pointer && out.Type().Elem().Kind() != reflect.Pointer
}

// storeScalar is Store for a value that is not held. It needs no thread.
func (v Value) storeScalar(out reflect.Value) error {
	n, isInteger := v.Integer()
	f, isNumber := v.Float()
	switch kind := out.Kind(); {
	case out.Type() == public.Value:
		out.Set(reflect.ValueOf(v).Convert(public.Value))
	case v.form() == null:
		if kind != reflect.Slice && kind != reflect.Map && kind != reflect.Pointer && kind != reflect.Interface {
			return mismatch("null", out)
		}
	case isNullable(out):
		return storeNew(out, out.Type().Elem(), v.storeScalar)
	case isAny(out) && v.form() == text:
		out.Set(reflect.ValueOf(v.text))
	case isAny(out):
		return storeNew(out, goType(v.kind()), v.storeScalar)
	case kind == reflect.String && v.form() == text:
		out.SetString(v.text)
	case kind == reflect.Bool && v.kind() == classfile.Boolean:
		out.SetBool(n != 0)
	case kind == reflect.Uint8 && v.kind() == classfile.Byte:
		out.SetUint(uint64(uint8(n)))
	case isInteger && out.CanInt() && !out.OverflowInt(n):
		out.SetInt(n)
	case isInteger && out.CanUint() && n >= 0 && !out.OverflowUint(uint64(n)):
		out.SetUint(uint64(n))
	case isInteger && (out.CanInt() || out.CanUint()):
		return fmt.Errorf("%d is out of range for Go %s", n, out.Type())
	case isNumber && out.CanFloat() && out.OverflowFloat(f) && !math.IsInf(f, 0):
		return fmt.Errorf("%g is out of range for Go %s", f, out.Type())
	case isNumber && out.CanFloat():
		out.SetFloat(f)
	default:
		return mismatch(v.typeName(), out)
	}
	return nil
}

const (
	collection = "java/util/Collection"
	mapping    = "java/util/Map"
)

func storeObject(t *thread.Thread, h handle.Handle, out reflect.Value, depth int) error {
	if typ := out.Type(); typ == public.Value || typ == public.Class && lang.IsInstance(h.Ref(), lang.Classes.Class) {
		out.Set(reflect.ValueOf(fromJava(t, classfile.Reference, thread.Object(h))).Convert(typ))
		return nil
	}
	r := h.Ref()
	if v, ok := copyOf(r); ok {
		return v.storeScalar(out)
	}
	c := meta.ClassOf(r)
	again := func(out reflect.Value) error { return storeObject(t, h, out, depth) }
	switch kind := out.Kind(); {
	case depth == deepest:
		return errTooDeep
	case isAny(out):
		return storeNew(out, naturalType(r), again)
	case isNullable(out):
		return storeNew(out, out.Type().Elem(), again)
	case kind == reflect.Slice && c.IsArray():
		return storeArray(t, h, out, depth+1)
	case kind == reflect.Slice && load.IsA(r, collection):
		array, err := toArray(t, h)
		if err != nil {
			return err
		}
		return storeArray(t, array, out, depth+1)
	case kind == reflect.Map && load.IsA(r, mapping):
		return storeMap(t, h, out, depth+1)
	case load.IsA(r, inputStream) && reflect.TypeFor[javaReader]().AssignableTo(out.Type()):
		out.Set(reflect.ValueOf(javaReader{javaStream{hold(t, h)}}))
	case load.IsA(r, outputStream) && reflect.TypeFor[javaWriter]().AssignableTo(out.Type()):
		out.Set(reflect.ValueOf(javaWriter{javaStream{hold(t, h)}}))
	default:
		return mismatch(c.TypeName(), out)
	}
	return nil
}

// naturalType returns the type that an object has in an interface. It is no string or box.
func naturalType(r object.Ref) reflect.Type {
	switch c := meta.ClassOf(r); {
	case c == lang.ArrayOf(classfile.Byte):
		return reflect.TypeFor[[]byte]()
	case c.IsArray() && c.Element.IsPrimitive():
		return reflect.SliceOf(goType(c.Element.Primitive))
	case c.IsArray() || load.IsA(r, collection):
		return reflect.TypeFor[[]any]()
	case load.IsA(r, mapping):
		return reflect.TypeFor[map[any]any]()
	default:
		return public.Value
	}
}

func toArray(t *thread.Thread, collection handle.Handle) (handle.Handle, error) {
	array, err := send(t, collection, "toArray", "()[Ljava/lang/Object;")
	if err == nil && array.Handle().IsNull() {
		err = errors.New("a collection's toArray returned null")
	}
	return array.Handle(), err
}

func storeArray(t *thread.Thread, array handle.Handle, out reflect.Value, depth int) error {
	class, n := meta.ClassOf(array.Ref()), array.Ref().Length()
	out.Set(reflect.MakeSlice(out.Type(), n, n))
	if memory, ok := memoryOf(out, class); ok {
		copy(memory, array.Ref().ElementBytes())
		return nil
	}
	kind, mark := class.Element.Kind(), t.Mark()
	for i := range n {
		var element thread.Value
		if kind == classfile.Reference {
			element = thread.Object(t.Handle(array.Ref().Element(i)))
		} else {
			element = lang.LoadPrimitive(array.Ref().Address()+elementOffset(kind, i), kind)
		}
		if err := store(t, kind, element, out.Index(i), depth); err != nil {
			return explainPart(err, "element", i)
		}
		t.Release(mark)
		t.Poll()
	}
	return nil
}

func storeMap(t *thread.Thread, h handle.Handle, out reflect.Value, depth int) error {
	set, err := send(t, h, "entrySet", "()Ljava/util/Set;")
	if err != nil {
		return err
	}
	entries, err := toArray(t, set.Handle())
	if err != nil {
		return err
	}
	n, mark := entries.Ref().Length(), t.Mark()
	out.Set(reflect.MakeMapWithSize(out.Type(), n))
	for i := range n {
		entry := t.Handle(entries.Ref().Element(i))
		key, value := reflect.New(out.Type().Key()).Elem(), reflect.New(out.Type().Elem()).Elem()
		if err := storePart(t, entry, "getKey", key, depth); err != nil {
			return explainPart(err, "a", "key")
		}
		if !key.Comparable() {
			return errors.New("a collection can't be the key of a Go map")
		}
		if err := storePart(t, entry, "getValue", value, depth); err != nil {
			return explainPart(err, "the value of", elementArg(key).brief())
		}
		if out.SetMapIndex(key, value); out.Len() != i+1 {
			return fmt.Errorf("two keys of the map are the same in Go: %v", elementArg(key).brief())
		}
		t.Release(mark)
	}
	return nil
}

func storePart(t *thread.Thread, entry handle.Handle, getter string, out reflect.Value, depth int) error {
	part, err := send(t, entry, getter, "()Ljava/lang/Object;")
	if err != nil {
		return err
	}
	return storeObject(t, part.Handle(), out, depth)
}
