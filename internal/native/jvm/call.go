package jvm

import (
	"math"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

func invokeMethod(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	reflected, receiver, array := a.Handle(), a.Handle(), a.Handle()
	m := MethodOf(reflected.Ref())
	if err := load.Initialize(t, m.Class); err != nil {
		return thread.Void, err
	}
	args := make([]thread.Value, 0, 8)
	if !m.IsStatic() {
		if receiver.IsNull() {
			return thread.Void, throw.NullPointer.Bare()
		}
		if !lang.IsInstance(receiver.Ref(), m.Class) {
			return thread.Void, throw.IllegalArgument.New("object is not an instance of declaring class")
		}
		args = append(args, thread.Object(receiver))
	}
	args, err := appendArguments(t, args, methodFields.parameterTypes.Get(reflected.Ref()), array.Ref())
	if err != nil {
		return thread.Void, err
	}
	var result thread.Value
	if m.IsStatic() {
		result, err = lang.Call(t, m, args...)
	} else {
		result, err = lang.CallVirtual(t, m, args...)
	}
	if err != nil {
		return thread.Void, targetFailed(t, err)
	}
	return native.Reference(load.Box(t, m.Result(), result))
}

func newInstance(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	reflected, array := a.Handle(), a.Handle()
	m := MethodOf(reflected.Ref())
	instance, err := load.Instantiate(t, m.Class)
	if err != nil {
		return thread.Void, err
	}
	args := append(make([]thread.Value, 0, 8), thread.Object(instance))
	if args, err = appendArguments(t, args, constructorFields.parameterTypes.Get(reflected.Ref()), array.Ref()); err != nil {
		return thread.Void, err
	}
	if _, err := lang.Call(t, m, args...); err != nil {
		return thread.Void, targetFailed(t, err)
	}
	return thread.Object(instance), nil
}

// appendArguments converts an Object[], which may be null, to the types in a Class[]. It reaches no safepoint.
func appendArguments(t *thread.Thread, args []thread.Value, types, array object.Ref) ([]thread.Value, error) {
	count := 0
	if array != object.Null {
		count = array.Length()
	}
	if count != types.Length() {
		return nil, throw.IllegalArgument.New("wrong number of arguments")
	}
	for i := range count {
		switch c, arg := meta.FromMirror(types.Element(i)), array.Element(i); {
		case c.IsPrimitive() && arg == object.Null:
			return nil, throw.IllegalArgument.Bare()
		case c.IsPrimitive():
			kind, v := lang.Unbox(arg)
			v, err := widen(v, kind, c.Primitive)
			if err != nil {
				return nil, err
			}
			args = append(args, v)
		case arg == object.Null || lang.IsInstance(arg, c):
			args = append(args, thread.Object(t.Handle(arg)))
		default:
			return nil, typeMismatch()
		}
	}
	return args, nil
}

// targetFailed wraps what a reflective call has thrown in an InvocationTargetException.
func targetFailed(t *thread.Thread, err error) error {
	return load.ThrowWrapped(t, throw.InvocationTarget, t.Catch(err))
}

func typeMismatch() error { return throw.IllegalArgument.New("argument type mismatch") }

// widen applies an identity or widening primitive conversion (JLS 5.1.2).
func widen(v thread.Value, from, to classfile.Kind) (thread.Value, error) {
	const order = "BSIJFD"
	source, target := strings.IndexByte(order, byte(from)), strings.IndexByte(order, byte(to))
	if from == classfile.Char { // it widens to the same types as short
		source = strings.IndexByte(order, byte(classfile.Short))
	}
	n := int64(v.Int())
	if from == classfile.Long {
		n = v.Long()
	}
	switch {
	case from == to:
		return v, nil
	case source < 0 || target <= source:
		return thread.Void, typeMismatch()
	case from == classfile.Float:
		return thread.Double(float64(math.Float32frombits(uint32(v.Bits)))), nil
	case to == classfile.Double:
		return thread.Double(float64(n)), nil
	case to == classfile.Float:
		return thread.Float(float32(n)), nil
	default:
		return lang.ValueOf(to, uint64(n)), nil
	}
}
