package lang

import (
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/link"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// CallStub is the engine's C function that calls a method with an array of slots, and returns its result.
var CallStub raw.Address

// Call runs exactly the method m, whose class the caller has initialized. The receiver, if any, is the first argument.
// No exception may be pending. An object that m returns gets a local handle.
func Call(t *thread.Thread, m *meta.Method, args ...thread.Value) (thread.Value, error) {
	slots := t.Slots[:0]
	for _, arg := range args {
		slots = arg.AppendSlots(slots)
	}
	if t.Slots = slots; len(slots) != int(m.ArgSlots) {
		panic("wrong arguments for " + m.String())
	}
	bits := t.Run(CallStub, uint64(raw.AddressOf(m)), uint64(raw.AddressOfSlice(slots)), uint64(len(slots)))
	if t.Pending != object.Null {
		return thread.Void, throw.ErrPending
	}
	kind := m.Result()
	if kind == classfile.Reference {
		bits = uint64(t.Handle(object.Ref(bits)))
	}
	return ValueOf(kind, bits), nil
}

// CallVirtual is Call with the method that the receiver's class selects for m.
func CallVirtual(t *thread.Thread, m *meta.Method, args ...thread.Value) (thread.Value, error) {
	receiver := args[0].Handle().Ref()
	if receiver == object.Null {
		return thread.Void, throw.NullPointer.Bare()
	}
	c := meta.ClassOf(receiver)
	if !c.IsSubtypeOf(m.Class) {
		return thread.Void, NotImplementedBy(c, m.Class)
	}
	selected, err := link.Select(c, m)
	if err != nil {
		return thread.Void, err
	}
	return Call(t, selected, args...)
}

// NotImplementedBy is the error of an interface call on a receiver of class c, which doesn't implement the interface.
func NotImplementedBy(c, iface *meta.Class) error {
	return throw.IncompatibleClassChange.Newf("Class %s does not implement the requested interface %s", c, iface)
}

// Invoke calls an instance method by name. The receiver is the first argument, and is not null.
func Invoke(t *thread.Thread, name, descriptor string, args ...thread.Value) (thread.Value, error) {
	c := meta.ClassOf(args[0].Handle().Ref())
	m := link.LookupMethod(c, name, descriptor)
	if m == nil {
		return thread.Void, NoSuchMethod(c, name, descriptor)
	}
	return Call(t, m, args...)
}

// NoSuchMethod is the error for a method that c doesn't have.
func NoSuchMethod(c *meta.Class, name, descriptor string) error {
	return throw.NoSuchMethod.Newf("'%s'", classfile.MethodName(c.Name, name, descriptor))
}
