package invoke

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/invoke/member"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/native/jvm"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// onMember makes a static native whose first argument is a MemberName.
func onMember(f func(*thread.Thread, handle.Handle, *thread.Args) (thread.Value, error)) thread.Func {
	return func(t *thread.Thread, a *thread.Args) (thread.Value, error) {
		name := a.Skip(1).Handle()
		if name.IsNull() {
			return thread.Void, throw.Internal.New("mname is null")
		}
		return f(t, name, a)
	}
}

// initMember resolves a MemberName to a reflected field, method or constructor. It leaves one for a signature
// polymorphic method unresolved, which the library expects.
func initMember(t *thread.Thread, name handle.Handle, a *thread.Args) (thread.Value, error) {
	target := a.Handle().Ref()
	if target == object.Null {
		return thread.Void, throw.Internal.New("target is null")
	}
	switch meta.ClassOf(target).Name {
	case "java/lang/reflect/Field":
		member.SetField(name.Ref(), jvm.FieldOf(target), false)
	case "java/lang/reflect/Method", "java/lang/reflect/Constructor":
		if m := jvm.MethodOf(target); !m.Is(meta.Polymorphic) {
			return thread.Void, member.SetMethod(t, name, m, member.CallKind(m))
		}
	}
	return thread.Void, nil
}

// fieldOf returns the field that a MemberName is resolved to, or nil.
func fieldOf(name object.Ref) *meta.Field {
	c, flags := meta.FromMirror(member.Holder.Get(name)), member.Flags.Int(name)
	if c == nil || flags&member.IsField == 0 {
		return nil
	}
	for i := range c.Fields {
		if f := &c.Fields[i]; int64(f.Offset) == member.Index.Long(name) && f.IsStatic() == classfile.Flags(flags).Has(classfile.Static) {
			return f
		}
	}
	return nil
}

// expand gives a resolved MemberName the name and type that it lacks. The library parses the descriptor.
func expand(t *thread.Thread, name handle.Handle, _ *thread.Args) (thread.Value, error) {
	var missing []*lang.Field
	for _, field := range [...]*lang.Field{&member.Name, &member.Type} {
		if field.Get(name.Ref()) == object.Null {
			missing = append(missing, field)
		}
	}
	var simpleName, descriptor string
	if m := member.Target(name.Ref()); m != nil {
		simpleName, descriptor = m.Name(), m.Descriptor()
	} else if f := fieldOf(name.Ref()); f != nil {
		simpleName, descriptor = f.Name, f.Descriptor
	} else if len(missing) > 0 {
		return thread.Void, throw.IllegalArgument.New("nothing to expand")
	}
	for _, field := range missing {
		text := descriptor
		if field == &member.Name {
			text = simpleName
		}
		s, err := lang.InternString(t, text)
		if err != nil {
			return thread.Void, err
		}
		field.Set(name.Ref(), s.Ref())
	}
	return thread.Void, nil
}

func objectFieldOffset(_ *thread.Thread, name handle.Handle, _ *thread.Args) (thread.Value, error) {
	if member.Flags.Int(name.Ref())&(member.IsField|int(classfile.Static)) != member.IsField {
		return thread.Void, throw.Internal.New("non-static field required")
	}
	return thread.Long(member.Index.Long(name.Ref())), nil
}

func needStaticField(name handle.Handle) error {
	if want := member.IsField | int(classfile.Static); member.Flags.Int(name.Ref())&want != want {
		return throw.Internal.New("static field required")
	}
	return nil
}

func staticFieldOffset(_ *thread.Thread, name handle.Handle, _ *thread.Args) (thread.Value, error) {
	return thread.Long(member.Index.Long(name.Ref())), needStaticField(name)
}

func staticFieldBase(t *thread.Thread, name handle.Handle, _ *thread.Args) (thread.Value, error) {
	return thread.Object(t.Handle(member.Holder.Get(name.Ref()))), needStaticField(name)
}

// memberInfo returns a MemberName's index and target, for the library's assertions.
func memberInfo(t *thread.Thread, name handle.Handle, _ *thread.Args) (thread.Value, error) {
	index, err := load.Box(t, classfile.Long, thread.Long(member.Index.Long(name.Ref())))
	if err != nil {
		return thread.Void, err
	}
	target := name
	if member.Flags.Int(name.Ref())&member.IsField != 0 {
		target = t.Handle(member.Holder.Get(name.Ref()))
	}
	info, err := lang.NewArrayFrom(t, lang.Classes.ObjectArray, []handle.Handle{index, target})
	return thread.Object(info), err
}

// searched returns the classes that getMembers looks through.
func searched(c *meta.Class, flags int) []*meta.Class {
	const superclasses, interfaces = 1 << 20, 1 << 21
	classes := []*meta.Class{c}
	if flags&superclasses != 0 {
		classes = slices.Collect(c.Ancestry())
	}
	if flags&interfaces != 0 {
		classes = append(classes, c.AllInterfaces...)
	}
	return classes
}

// getMembers, of JDK 17, resolves an array of MemberNames to the members that match. It returns how many there are
// after those to skip, whether or not they fit.
func getMembers(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	c, name, descriptor, flags := lang.ClassAt(a.Skip(1).Handle()), lang.UTF(a.Handle().Ref()), lang.UTF(a.Handle().Ref()), a.Int()
	count, results := -a.Skip(1).Int(), a.Handle()
	if c == nil || results.IsNull() {
		return thread.Int(-1), nil
	}
	// next counts a member if it matches, and returns the MemberName for it if there is one.
	next := func(sort int, n, d string) handle.Handle {
		if flags&sort == 0 || name != "" && n != name || descriptor != "" && d != descriptor || n == "<clinit>" {
			return handle.Null
		}
		if count++; count < 1 || count > results.Ref().Length() {
			return handle.Null
		}
		return t.Handle(results.Ref().Element(count - 1))
	}
	for _, c := range searched(c, flags) {
		for i := range c.Fields {
			if f := &c.Fields[i]; !f.Injected {
				if result := next(member.IsField, f.Name, f.Descriptor); !result.IsNull() {
					member.SetField(result.Ref(), f, false)
				}
			}
		}
		for _, m := range c.Methods {
			if result := next(member.MethodFlags(m)&(member.IsMethod|member.IsConstructor), m.Name(), m.Descriptor()); !result.IsNull() {
				if err := member.SetMethod(t, result, m, member.CallKind(m)); err != nil {
					return thread.Void, err
				}
			}
		}
	}
	return thread.Int(max(count, 0)), nil
}
