package jvm

import (
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

func arrayCopy(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	from, fromIndex, to, toIndex, n := a.Skip(1).Handle().Ref(), a.Int(), a.Handle().Ref(), a.Int(), a.Int()
	if from == object.Null || to == object.Null {
		return thread.Void, throw.NullPointer.Bare()
	}
	source, target := meta.ClassOf(from), meta.ClassOf(to)
	if err := checkCopyTypes(source, target); err != nil {
		return thread.Void, err
	}
	if err := checkCopyRange(source.Element.Kind(), fromIndex, from.Length(), toIndex, to.Length(), n); err != nil {
		return thread.Void, err
	}
	if source.Element.IsPrimitive() {
		shift := source.ElementShift
		copy(to.ElementBytes()[toIndex<<shift:], from.ElementBytes()[fromIndex<<shift:(fromIndex+n)<<shift])
		return thread.Void, nil
	}
	if source.IsSubtypeOf(target) {
		object.CopyElements(to, toIndex, from, fromIndex, n)
		return thread.Void, nil
	}
	// Each element is read once, so that another thread can't change it between the check and the store.
	for i := range n {
		element := from.Element(fromIndex + i)
		if element != object.Null && !lang.IsInstance(element, target.Element) {
			return thread.Void, elementMismatch(source.Element, target.Element)
		}
		to.SetElement(toIndex+i, element)
	}
	return thread.Void, nil
}

// arrayNoun names the elements of an array as arraycopy's messages do.
func arrayNoun(kind classfile.Kind) string {
	if kind == classfile.Reference {
		return "object array"
	}
	return kind.String()
}

func copyMismatch(from, to string) error {
	return throw.ArrayStore.Newf("arraycopy: type mismatch: can not copy %s[] into %s[]", from, to)
}

func checkCopyTypes(source, target *meta.Class) error {
	switch {
	case !source.IsArray():
		return throw.ArrayStore.Newf("arraycopy: source type %s is not an array", source)
	case !target.IsArray():
		return throw.ArrayStore.Newf("arraycopy: destination type %s is not an array", target)
	case source.Element.Kind() != target.Element.Kind():
		return copyMismatch(arrayNoun(source.Element.Kind()), arrayNoun(target.Element.Kind()))
	default:
		return nil
	}
}

func elementMismatch(from, to *meta.Class) error {
	if !to.IsSubtypeOf(from) {
		return copyMismatch(from.String(), to.String())
	}
	return throw.ArrayStore.Newf(
		"arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type of the destination array, %s", from, to)
}

func checkCopyRange(kind classfile.Kind, fromIndex, fromLength, toIndex, toLength, n int) error {
	outside := func(what string, index, length int) error {
		return throw.ArrayIndexOutOfBounds.Newf("arraycopy: %s index %d out of bounds for %s[%d]", what, index, arrayNoun(kind), length)
	}
	switch {
	case fromIndex < 0:
		return outside("source", fromIndex, fromLength)
	case toIndex < 0:
		return outside("destination", toIndex, toLength)
	case n < 0:
		return throw.ArrayIndexOutOfBounds.Newf("arraycopy: length %d is negative", n)
	case fromIndex+n > fromLength:
		return outside("last source", fromIndex+n, fromLength)
	case toIndex+n > toLength:
		return outside("last destination", toIndex+n, toLength)
	default:
		return nil
	}
}
