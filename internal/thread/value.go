package thread

import (
	"math"

	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Value is an argument or result that crosses between Go and Java or C.
type Value struct {
	Bits uint64 // a 32-bit value is zero-extended, and an object is its handle
	form form
}

type form uint8

const (
	narrow form = iota
	wide
	reference
)

// Void is the result of a function that has none. As any other result it is zero, false or null.
var Void Value

// Int makes an int, or a byte, short or char.
func Int[T ~int | ~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32](v T) Value {
	return Value{Bits: uint64(uint32(v))}
}

// Long makes a long, or a C pointer.
func Long[T ~int | ~int64 | ~uint64 | ~uintptr](v T) Value { return Value{uint64(v), wide} }

// Bool makes a boolean.
func Bool(v bool) Value {
	if v {
		return Int(1)
	}
	return Int(0)
}

// Float makes a float.
func Float(v float32) Value { return Int(math.Float32bits(v)) }

// Double makes a double.
func Double(v float64) Value { return Long(math.Float64bits(v)) }

// Object makes a reference. As a service's result it reaches C as a new local reference, and generated code as a Ref.
func Object(h handle.Handle) Value { return Value{uint64(h), reference} }

// Int returns an int, byte, short or char.
func (v Value) Int() int32 { return int32(v.Bits) }

// Long returns a long.
func (v Value) Long() int64 { return int64(v.Bits) }

// Bool returns a boolean.
func (v Value) Bool() bool { return uint8(v.Bits) != 0 }

// Handle returns a reference.
func (v Value) Handle() handle.Handle { return handle.Handle(v.Bits) }

// AppendSlots appends the value as it stands in a Java frame: a long or double is in the second of two slots.
func (v Value) AppendSlots(slots []uint64) []uint64 {
	switch v.form {
	case wide:
		return append(slots, 0, v.Bits)
	case reference:
		return append(slots, uint64(v.Handle().Ref()))
	default:
		return append(slots, v.Bits)
	}
}

// Args reads a call's arguments in order. It has the layout of the System V va_list, so it reads those too.
type Args struct {
	integer, float   uint32 // offsets in registers
	stack, registers raw.Address
}

const (
	integerBytes  = 6 * 8
	registerBytes = integerBytes + 8*16
)

// VaList returns a copy of the C va_list at a.
func VaList(a raw.Address) Args { return *raw.At[Args](a) }

func (a *Args) next(offset *uint32, limit, step uint32) uint64 {
	at := a.stack
	if *offset < limit {
		at = a.registers + raw.Address(*offset)
		*offset += step
	} else {
		a.stack += 8
	}
	return *raw.At[uint64](at)
}

// Word reads an integer or pointer argument. The bits above a narrower type are undefined.
func (a *Args) Word() uint64 { return a.next(&a.integer, integerBytes, 8) }

// FloatBits reads a floating-point argument. A float is the low half, unless varargs have made it a double.
func (a *Args) FloatBits() uint64 { return a.next(&a.float, registerBytes, 16) }

// Skip passes over n integer or pointer arguments, such as JNIEnv and the receiver.
func (a *Args) Skip(n int) *Args {
	for range n {
		a.Word()
	}
	return a
}

// Int reads a jint.
func (a *Args) Int() int { return int(int32(a.Word())) }

// Long reads a jlong.
func (a *Args) Long() int64 { return int64(a.Word()) }

// Bool reads a jboolean.
func (a *Args) Bool() bool { return uint8(a.Word()) != 0 }

// Address reads a pointer.
func (a *Args) Address() raw.Address { return raw.Address(a.Word()) }

// CString reads a C string. A null pointer gives "".
func (a *Args) CString() string { return raw.CString(a.Address()) }

// Handle reads a jobject.
func (a *Args) Handle() handle.Handle { return handle.Handle(a.Word()) }

// Ref reads a direct reference, as generated code passes it.
func (a *Args) Ref() object.Ref { return object.Ref(a.Word()) }
