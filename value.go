package kopi

import (
	"context"
	"fmt"
	"reflect"

	"github.com/kopi-jvm/kopi/internal/bridge"
)

// Value is a Java value: an object, a primitive or null. The zero Value is null, which is also what a void method gives.
//
// An object lives while Go can reach a Value of it, so nothing has to be freed. Strings and boxed numbers pass by value,
// and don't keep their identity. Any number of goroutines may use a Value at once. Go's == doesn't compare objects: call
// their equals.
type Value bridge.Value

// Class is a Java class, interface, array type or primitive type. [VM.Class] finds one by name, and [As] makes one from
// a java.lang.Class. Value(c) is that object again.
type Class bridge.Value

// Methods implements a Java interface with Go functions, by method name. A function stands for each overload that has
// its number of parameters. All abstract methods must be there; default methods and those of Object may be.
type Methods map[string]any

func result(v bridge.Value, err error) (Value, error) { return Value(v), err }

// Call calls an instance method.
func (v Value) Call(name string, args ...any) (Value, error) {
	return call(bridge.Value(v), bridge.Instance, name, args)
}

// CallContext is Call within [VM.Do], so that the end of ctx interrupts the method.
func (v Value) CallContext(ctx context.Context, name string, args ...any) (Value, error) {
	return callContext(ctx, bridge.Value(v), bridge.Instance, name, args)
}

// Method finds an instance method, and binds it to v.
func (v Value) Method(name string) (*Method, error) {
	return findMethod(bridge.Value(v), bridge.Instance, name)
}

// Get reads an instance field, or the length of an array.
func (v Value) Get(field string) (Value, error) {
	return result(bridge.Value(v).Get(bridge.Instance, field))
}

// Set writes an instance field that is not final.
func (v Value) Set(field string, value any) error {
	return bridge.Value(v).Set(bridge.Instance, field, value)
}

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return bridge.Value(v).IsNull() }

// InstanceOf reports whether v is of the class or interface with this name.
func (v Value) InstanceOf(class string) bool { return bridge.Value(v).InstanceOf(class) }

// String returns what String.valueOf does, or else the error.
func (v Value) String() string {
	if v.IsNull() {
		return "null"
	}
	s, err := As[*string](v.Call("toString()"))
	switch {
	case err != nil:
		return fmt.Sprintf("<%v>", err)
	case s == nil:
		return "null"
	}
	return *s
}

// View calls f with the memory of a direct java.nio.ByteBuffer, from its position to its limit. Nothing is copied.
// f must not keep the slice, nor write to that of a read-only buffer.
func (v Value) View(f func([]byte)) error { return bridge.Value(v).View(f) }

// Release lets go of an object now, rather than after Go's next collection. Any later use of v or of a copy of it fails.
// A Value of the same object that came from another call is not affected.
func (v Value) Release() { bridge.Value(v).Release() }

// New makes an instance.
func (c Class) New(args ...any) (Value, error) { return c.Call(bridge.Constructor, args...) }

// Call calls a static method, or with the name "new" a constructor.
func (c Class) Call(name string, args ...any) (Value, error) {
	return call(bridge.Value(c), bridge.Static, name, args)
}

// CallContext is Call within [VM.Do], so that the end of ctx interrupts the method.
func (c Class) CallContext(ctx context.Context, name string, args ...any) (Value, error) {
	return callContext(ctx, bridge.Value(c), bridge.Static, name, args)
}

// Method finds a static method, or with the name "new" a constructor.
func (c Class) Method(name string) (*Method, error) {
	return findMethod(bridge.Value(c), bridge.Static, name)
}

// Get reads a static field, such as a constant of an enum.
func (c Class) Get(field string) (Value, error) {
	return result(bridge.Value(c).Get(bridge.Static, field))
}

// Set writes a static field that is not final.
func (c Class) Set(field string, value any) error {
	return bridge.Value(c).Set(bridge.Static, field, value)
}

// From converts a Go value as if for a parameter of this type. It serves where a parameter's own type says too little,
// and to convert once what is passed often.
func (c Class) From(value any) (Value, error) { return result(bridge.Value(c).From(value)) }

// String returns the class's name, or else the error.
func (c Class) String() string {
	name, err := bridge.Value(c).ClassName()
	if err != nil {
		return fmt.Sprintf("<%v>", err)
	}
	return name
}

func call(target bridge.Value, scope bridge.Scope, name string, args []any) (Value, error) {
	converted := room(new([bridge.UsualArgs]bridge.Arg), len(args))
	for i, x := range args {
		if v, ok := plain(x); ok {
			converted[i].Value = v
		} else {
			converted[i] = bridge.ArgOf(x)
		}
	}
	m := bridge.Method{Target: target, Scope: scope, Name: name}
	return result(m.Call(converted))
}

// room returns n arguments, which are on the stack unless there are many.
func room(usual *[bridge.UsualArgs]bridge.Arg, n int) []bridge.Arg {
	if n > len(usual) {
		return make([]bridge.Arg, n)
	}
	return usual[:n]
}

// plain converts an argument that needs no pointer to its box, so that Go can leave the box on the caller's stack.
func plain(x any) (bridge.Value, bool) {
	switch x := x.(type) {
	case Value:
		return bridge.Value(x), true
	case Class:
		return bridge.Value(x), true
	}
	return bridge.Scalar(x)
}

func callContext(ctx context.Context, target bridge.Value, scope bridge.Scope, name string, args []any) (v Value, err error) {
	err = bridge.Do(ctx, func() (err error) {
		v, err = call(target, scope, name, args)
		return err
	})
	return v, err
}

// Method is a method that has been found already, for calls in a hot loop.
type Method struct{ method bridge.Method }

func findMethod(target bridge.Value, scope bridge.Scope, name string) (*Method, error) {
	m := &Method{bridge.Method{Target: target, Scope: scope, Name: name}}
	if err := m.method.Find(); err != nil {
		return nil, err
	}
	return m, nil
}

// Call calls the method. It takes only nil, booleans, numbers, strings, Values and Classes, and in return Go allocates
// nothing for up to six of them. [Class.From] makes a Value of anything else.
func (m *Method) Call(args ...any) (Value, error) {
	converted := room(new([bridge.UsualArgs]bridge.Arg), len(args))
	for i, x := range args {
		v, ok := plain(x)
		if !ok {
			return Value{}, fmt.Errorf("kopi: argument %d of %s: Method.Call can't take this %s; convert it with Class.From",
				i+1, m.method.Name, reflect.TypeOf(x))
		}
		converted[i].Value = v
	}
	return result(m.method.Call(converted))
}

// As converts a Java value to a Go type. It returns err if that is not nil, so it can wrap a call:
//
//	names, err := kopi.As[[]string](list.Call("subList", 0, 2))
//
// T and the types within it may be:
//
//	bool, string            from a boolean, a String
//	an integer type         from any integer that fits; a byte also takes Java's negative bytes
//	float32, float64        from any number
//	a slice                 from an array or a Collection
//	a map                   from a Map
//	a pointer               from what it points to; like a slice or a map, it is nil for null
//	io.Reader, io.Writer    from an InputStream, an OutputStream; likewise io.ReadCloser and io.WriteCloser
//	[Value], [Class]        from anything, from a java.lang.Class
//	any                     from anything
//
// An any holds nil, a bool, a number of the Java type's size, a string, a slice of primitives, a []any or a
// map[any]any, and otherwise a Value.
func As[T any](v Value, err error) (T, error) {
	var out T
	if err != nil {
		return out, err
	}
	value, done := bridge.Value(v), false
	switch p := any(&out).(type) {
	case *int:
		n, ok := value.Integer()
		*p, done = int(n), ok
	case *int32:
		n, ok := value.Integer()
		*p, done = int32(n), ok && n == int64(int32(n))
	case *int64:
		*p, done = value.Integer()
	case *float64:
		*p, done = value.Float()
	case *bool:
		*p, done = value.Bool()
	case *string:
		*p, done = value.Text()
	}
	if done {
		return out, nil
	}
	return convert[T](value)
}

// convert is apart from As because its variable escapes.
func convert[T any](v bridge.Value) (zero T, err error) {
	out := new(T)
	if err := v.Store(reflect.ValueOf(out).Elem()); err != nil {
		return zero, err
	}
	return *out, nil
}
