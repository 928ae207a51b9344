//go:build linux && amd64

package bridge

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"unicode/utf16"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Value is a Java value as Go holds it. Numbers, their boxes and short strings are copies, which cost the collectors nothing.
// Go's compiler keeps a struct in registers only if it has at most four words.
type Value struct {
	ref  *reference // nil for null
	bits uint64     // an integer or boolean as an int64, or a float or double as a float64
	text string
}

// copies holds the references of primitives and of their boxes.
var copies = [...]*[2]reference{
	classfile.Boolean: {{form: primitive, kind: classfile.Boolean}, {form: boxed, kind: classfile.Boolean}},
	classfile.Byte:    {{form: primitive, kind: classfile.Byte}, {form: boxed, kind: classfile.Byte}},
	classfile.Char:    {{form: primitive, kind: classfile.Char}, {form: boxed, kind: classfile.Char}},
	classfile.Short:   {{form: primitive, kind: classfile.Short}, {form: boxed, kind: classfile.Short}},
	classfile.Int:     {{form: primitive, kind: classfile.Int}, {form: boxed, kind: classfile.Int}},
	classfile.Long:    {{form: primitive, kind: classfile.Long}, {form: boxed, kind: classfile.Long}},
	classfile.Float:   {{form: primitive, kind: classfile.Float}, {form: boxed, kind: classfile.Float}},
	classfile.Double:  {{form: primitive, kind: classfile.Double}, {form: boxed, kind: classfile.Double}},
}

var copiedText = reference{form: text}

func textValue(s string) Value { return Value{ref: &copiedText, text: s} }

func (v Value) form() form {
	if v.ref == nil {
		return null
	}
	return v.ref.form
}

// kind returns 0 unless v is a primitive or a box.
func (v Value) kind() classfile.Kind {
	if v.ref == nil {
		return 0
	}
	return v.ref.kind
}

type form uint8

const (
	null form = iota
	primitive
	boxed
	text
	held
)

// longestCopy is the length from which a string that Java returns stays in Java until Go asks for its text.
const longestCopy = 4096

func integer(kind classfile.Kind, n int64) Value {
	return Value{ref: &copies[kind][0], bits: uint64(n)}
}

// untyped is an integer of a type that Java lacks: an int if it fits, as a literal would be.
func untyped(n int64) Value {
	if n == int64(int32(n)) {
		return integer(classfile.Int, n)
	}
	return integer(classfile.Long, n)
}

func floating(kind classfile.Kind, f float64) Value {
	return Value{ref: &copies[kind][0], bits: math.Float64bits(f)}
}

func isFloating(kind classfile.Kind) bool { return kind == classfile.Float || kind == classfile.Double }

// Scalar converts nil, a boolean, a number or a string. It keeps no pointer to x's box, which can stay on the stack.
func Scalar(x any) (Value, bool) {
	switch x := x.(type) {
	case nil:
		return Value{}, true
	case int:
		return untyped(int64(x)), true
	case string:
		return textValue(x), true
	}
	return scalarOf(reflect.ValueOf(x))
}

// kindFor returns the primitive type that a kind of Go type stands for, or 0. An int stands for a long too.
func kindFor(k reflect.Kind) classfile.Kind {
	switch k {
	case reflect.Bool:
		return classfile.Boolean
	case reflect.Int8, reflect.Uint8:
		return classfile.Byte
	case reflect.Int16:
		return classfile.Short
	case reflect.Uint16:
		return classfile.Char
	case reflect.Int32, reflect.Int, reflect.Uint32, reflect.Uint:
		return classfile.Int
	case reflect.Int64, reflect.Uint64:
		return classfile.Long
	case reflect.Float32:
		return classfile.Float
	case reflect.Float64:
		return classfile.Double
	default:
		return 0
	}
}

func scalarOf(v reflect.Value) (Value, bool) {
	var n int64
	kind := kindFor(v.Kind())
	switch {
	case v.Kind() == reflect.String:
		return textValue(v.String()), true
	case kind == 0:
		return Value{}, false
	case isFloating(kind):
		return floating(kind, v.Float()), true
	case v.CanInt():
		n = v.Int()
	case v.CanUint():
		if n = int64(v.Uint()); n < 0 {
			return Value{}, false
		}
	case v.Bool():
		n = 1
	}
	if kind == classfile.Int {
		return untyped(n), true
	}
	return integer(kind, n), true
}

// IsNull reports whether v is null, or the result of a void method.
func (v Value) IsNull() bool { return v.form() == null }

func (v Value) isNumber() bool {
	return (v.form() == primitive || v.form() == boxed) && v.kind() != classfile.Boolean
}

// Integer returns a byte, short, char, int or long.
func (v Value) Integer() (int64, bool) { return int64(v.bits), v.isNumber() && !isFloating(v.kind()) }

// Float returns any number.
func (v Value) Float() (float64, bool) {
	if isFloating(v.kind()) {
		return math.Float64frombits(v.bits), true
	}
	return float64(int64(v.bits)), v.isNumber()
}

// Bool returns a boolean.
func (v Value) Bool() (value, ok bool) { return v.bits != 0, v.kind() == classfile.Boolean }

// Text returns a string, if Go has a copy of it.
func (v Value) Text() (string, bool) { return v.text, v.form() == text }

// class returns the class that v has as an object, or nil for null. An object must not have been released.
func (v Value) class() *meta.Class {
	switch v.form() {
	case null:
		return nil
	case text:
		return lang.Classes.String
	case held:
		return v.ref.class
	default:
		return lang.Boxes[v.kind()]
	}
}

// typeName names v's type for messages.
func (v Value) typeName() string {
	switch v.form() {
	case null:
		return "null"
	case primitive:
		return v.kind().String()
	default:
		return v.class().TypeName()
	}
}

// toPrimitive converts a number or boolean to a kind that it is applicable to.
func (v Value) toPrimitive(kind classfile.Kind) (thread.Value, error) {
	if isFloating(kind) {
		f, _ := v.Float()
		switch n, isInteger := v.Integer(); {
		case kind == classfile.Double:
			return thread.Double(f), nil
		case isInteger:
			return thread.Float(float32(n)), nil
		case math.IsInf(float64(float32(f)), 0) && !math.IsInf(f, 0):
			return thread.Void, fmt.Errorf("%g is out of range for a Java float", f)
		}
		return thread.Float(float32(f)), nil
	}
	result := lang.ValueOf(kind, v.bits)
	if kind != v.kind() && kind != classfile.Long && int64(result.Int()) != int64(v.bits) {
		return thread.Void, fmt.Errorf("%d is out of range for a Java %s", int64(v.bits), kind)
	}
	return result, nil
}

func fromPrimitive(kind classfile.Kind, v thread.Value) Value {
	switch kind {
	case classfile.Void:
		return Value{}
	case classfile.Long:
		return integer(kind, v.Long())
	case classfile.Float:
		return floating(kind, float64(math.Float32frombits(uint32(v.Bits))))
	case classfile.Double:
		return floating(kind, math.Float64frombits(v.Bits))
	default:
		return integer(kind, int64(v.Int()))
	}
}

// fromJava makes a value that Go may keep.
func fromJava(t *thread.Thread, kind classfile.Kind, v thread.Value) Value {
	if kind != classfile.Reference {
		return fromPrimitive(kind, v)
	}
	r := v.Handle().Ref()
	if isString := lang.IsInstance(r, lang.Classes.String); !isString || lang.StringLength(r) < longestCopy && isWellFormed(r) {
		if copied, ok := copyOf(r); ok {
			return copied
		}
	}
	return hold(t, v.Handle())
}

// copyOf returns null, a string or a box by value.
func copyOf(r object.Ref) (Value, bool) {
	if r == object.Null {
		return Value{}, true
	}
	if meta.ClassOf(r) == lang.Classes.String {
		return textValue(lang.GoString(r)), true
	}
	kind, content := lang.Unbox(r)
	if kind == classfile.Reference {
		return Value{}, false
	}
	v := fromPrimitive(kind, content)
	v.ref = &copies[kind][1]
	return v, true
}

// isWellFormed reports whether a string has no lone surrogate, which UTF-8 would lose.
func isWellFormed(s object.Ref) bool {
	bytes, isUTF16 := lang.StringBytes(s)
	unit := func(i int) rune { return rune(bytes[i]) | rune(bytes[i+1])<<8 }
	for i := 0; isUTF16 && i < len(bytes); i += 2 {
		if utf16.IsSurrogate(unit(i)) {
			if i += 2; i == len(bytes) || utf16.DecodeRune(unit(i-2), unit(i)) <= math.MaxUint16 {
				return false
			}
		}
	}
	return true
}

// newString makes a string from UTF-8, in which each invalid byte stands for U+FFFD.
func newString(t *thread.Thread, s string) (handle.Handle, error) {
	for i := range len(s) {
		if s[i] >= 0x80 {
			units := make([]uint16, 0, 128)
			for _, r := range s {
				units = utf16.AppendRune(units, r)
			}
			return lang.NewStringOf(t, units)
		}
	}
	return lang.NewString(t, s)
}

var (
	errReleased = errors.New("the object has been released")
	errNull     = errors.New("the value is null")
)

// object returns a local handle of v, which it boxes if need be.
func (v Value) object(t *thread.Thread) (handle.Handle, error) {
	switch v.form() {
	case null:
		return handle.Null, nil
	case text:
		return newString(t, v.text)
	case held:
		return v.ref.local(t)
	default:
		return box(t, v, v.kind())
	}
}

// receiver is object for a value that must not be null.
func (v Value) receiver(t *thread.Thread) (handle.Handle, error) {
	if v.form() == null {
		return handle.Null, errNull
	}
	return v.object(t)
}
