package jvm

import (
	"cmp"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// readArray reads an argument that must be an array.
func readArray(a *thread.Args, primitiveOnly bool) (object.Ref, error) {
	switch r := a.Handle().Ref(); {
	case r == object.Null:
		return r, throw.NullPointer.Bare()
	case !r.Layout().IsArray():
		return r, throw.IllegalArgument.New("Argument is not an array")
	case primitiveOnly && r.Layout().Shape != object.PrimitiveArray:
		return r, throw.IllegalArgument.New("Argument is not an array of primitive type")
	default:
		return r, nil
	}
}

// readKind reads a primitive type as newarray encodes it (JVMS 6.5). Any other code gives Void, which nothing converts to.
func readKind(a *thread.Args) classfile.Kind {
	return cmp.Or(bytecode.ArrayKind(int(uint8(a.Word()))), classfile.Void)
}

// locate returns the place and kind of an array's element.
func locate(array object.Ref, index int) (raw.Address, classfile.Kind, error) {
	if index < 0 || index >= array.Length() {
		return 0, 0, throw.ArrayIndexOutOfBounds.Bare()
	}
	c := meta.ClassOf(array)
	return array.Address() + object.ElementsOffset + raw.Address(index<<c.ElementShift), c.Element.Kind(), nil
}

func arrayLength(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	array, err := readArray(a, false)
	if err != nil {
		return thread.Void, err
	}
	return thread.Int(array.Length()), nil
}

func loadElement(t *thread.Thread, a *thread.Args, primitiveOnly bool) (classfile.Kind, thread.Value, error) {
	array, err := readArray(a, primitiveOnly)
	if err != nil {
		return 0, thread.Void, err
	}
	index := a.Int()
	switch at, kind, err := locate(array, index); {
	case err != nil:
		return 0, thread.Void, err
	case kind == classfile.Reference:
		return kind, thread.Object(t.Handle(array.Element(index))), nil
	default:
		return kind, lang.LoadPrimitive(at, kind), nil
	}
}

func arrayElement(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	kind, v, err := loadElement(t, a, false)
	if err != nil {
		return thread.Void, err
	}
	return native.Reference(load.Box(t, kind, v))
}

func primitiveArrayElement(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	kind, v, err := loadElement(t, a, true)
	if err != nil {
		return thread.Void, err
	}
	return widen(v, kind, readKind(a))
}

func storePrimitive(array object.Ref, index int, from classfile.Kind, v thread.Value) error {
	at, kind, err := locate(array, index)
	if err != nil {
		return err
	}
	if v, err = widen(v, from, kind); err == nil {
		lang.StorePrimitive(at, kind, v)
	}
	return err
}

func setArrayElement(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	array, err := readArray(a, false)
	if err != nil {
		return thread.Void, err
	}
	index, value, element := a.Int(), a.Handle().Ref(), meta.ClassOf(array).Element
	if element.IsPrimitive() {
		if value == object.Null {
			return thread.Void, throw.IllegalArgument.Bare()
		}
		kind, v := lang.Unbox(value)
		return thread.Void, storePrimitive(array, index, kind, v)
	}
	if _, _, err := locate(array, index); err != nil {
		return thread.Void, err
	}
	if value != object.Null && !lang.IsInstance(value, element) {
		return thread.Void, throw.IllegalArgument.New("array element type mismatch")
	}
	array.SetElement(index, value)
	return thread.Void, nil
}

func setPrimitiveArrayElement(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	array, err := readArray(a, true)
	if err != nil {
		return thread.Void, err
	}
	index, bits, kind := a.Int(), a.Word(), readKind(a) // a jvalue is passed as an integer
	return thread.Void, storePrimitive(array, index, kind, lang.ValueOf(kind, bits))
}

func newArray(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	return allocateArray(t, lang.ClassAt(a.Handle()), []int{a.Int()})
}

func newMultiArray(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	element := lang.ClassAt(a.Handle())
	dimensions, err := readArray(a, true)
	if err != nil {
		return thread.Void, err
	}
	var lengths []int
	if dimensions.Length() <= classfile.MaxDimensions { // too many are refused as none are
		for _, length := range object.Elements[int32](dimensions) {
			lengths = append(lengths, int(length))
		}
	}
	return allocateArray(t, element, lengths)
}

func allocateArray(t *thread.Thread, c *meta.Class, lengths []int) (_ thread.Value, err error) {
	if c == nil {
		return thread.Void, throw.NullPointer.Bare()
	}
	if len(lengths) == 0 {
		return thread.Void, throw.IllegalArgument.Bare()
	}
	for _, length := range lengths {
		if length < 0 { // it comes before any fault of the type
			return thread.Void, throw.NegativeArraySize.Newf("%d", length)
		}
	}
	for range lengths {
		if c, err = load.ArrayOf(t, c); err != nil {
			return thread.Void, err
		}
	}
	return native.Reference(heap.NewMultiArray(t, c, lengths))
}
