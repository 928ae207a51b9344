//go:build linux && amd64

package bridge

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// contract is what a class that implements an interface may and must define.
type contract struct {
	methods  []*meta.Method // all that it may, with Object's
	abstract []*meta.Method
}

type contractKey struct{ iface *meta.Class }

func contractOf(iface *meta.Class) *contract {
	return meta.Attached(iface.Domain(), contractKey{iface}, func() *contract {
		c := new(contract)
		for _, m := range publicMethods(iface, Instance, anyName) {
			if !m.Flags.Has(classfile.Final) {
				c.methods = append(c.methods, m)
			}
			ofObject := slices.ContainsFunc(lang.Classes.Object.Methods, func(other *meta.Method) bool {
				return other.Flags.Has(classfile.Public) && sameSignature(m, other)
			})
			if m.Flags.Has(classfile.Abstract) && !ofObject {
				c.abstract = append(c.abstract, m)
			}
		}
		return c
	})
}

// results says whether a Go function returns a value, and whether it returns an error after that.
func results(f reflect.Type) (value, fails, ok bool) {
	n := f.NumOut()
	if fails = n > 0 && isError(f.Out(n-1)); fails {
		n--
	}
	return n == 1, fails, n <= 1 && !f.IsVariadic()
}

// isError reports whether a type's values are errors, with nil for none.
func isError(t reflect.Type) bool {
	return (t.Kind() == reflect.Interface || t.Kind() == reflect.Pointer) && t.Implements(reflect.TypeFor[error]())
}

// methodRank says how well a Go function stands for a method.
func methodRank(f reflect.Type, m *meta.Method) rank {
	value, _, ok := results(f)
	result := m.Result()
	switch {
	case !ok || f.NumIn() != len(slices.Collect(classfile.Parameters(m.Descriptor()))) || !value && result != classfile.Void:
		return unfit
	case !value:
		return exact
	case result == classfile.Void:
		return stretched
	case result != classfile.Reference:
		if r := typeRank(f.Out(0), lang.Primitives[result]); r != exact || kindFor(f.Out(0).Kind()) == result {
			return r
		}
		return stretched
	case kindFor(f.Out(0).Kind()) != 0:
		return loose
	}
	return exact
}

// funcRank is rank for a function, which suits a functional interface (JLS 9.8).
func funcRank(f reflect.Type, want *meta.Class) rank {
	if !want.IsInterface() || len(contractOf(want).abstract) != 1 {
		return unfit
	}
	return methodRank(f, contractOf(want).abstract[0])
}

func implementFunc(t *thread.Thread, iface *meta.Class, f reflect.Value) (handle.Handle, error) {
	return implement(t, iface, contractOf(iface).abstract, []reflect.Value{f})
}

func implementMethods(t *thread.Thread, iface *meta.Class, byName map[string]any) (handle.Handle, error) {
	c := contractOf(iface)
	var methods []*meta.Method
	var funcs []reflect.Value
	// A name with parameter types sorts after the bare one, and so takes its overload first.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(byName))) {
		f := reflect.ValueOf(byName[name])
		if f.Kind() != reflect.Func || f.IsNil() {
			return handle.Null, fmt.Errorf("the method %s is not a function", name)
		}
		named := slices.DeleteFunc(slices.Clone(c.methods), func(m *meta.Method) bool { return !answersTo(m, name) })
		if len(named) == 0 {
			return handle.Null, fmt.Errorf("%s has no method %s", iface, name)
		}
		before := len(methods)
		for _, m := range named {
			if !slices.Contains(methods, m) && methodRank(f.Type(), m) != unfit {
				methods, funcs = append(methods, m), append(funcs, f)
			}
		}
		if len(methods) == before {
			return handle.Null, fmt.Errorf("a Go %s can't stand for any of:%s", f.Type(), listing(named))
		}
	}
	missing := slices.DeleteFunc(slices.Clone(c.abstract), func(m *meta.Method) bool { return slices.Contains(methods, m) })
	if len(missing) > 0 {
		return handle.Null, fmt.Errorf("%s also needs:%s", iface, listing(missing))
	}
	return implement(t, iface, methods, funcs)
}

// functions are the methods of a generated class, in its order.
type functions []reflect.Value

func implement(t *thread.Thread, iface *meta.Class, methods []*meta.Method, funcs []reflect.Value) (handle.Handle, error) {
	var names []string
	var served functions
	for i, m := range methods {
		// Interfaces that are inherited side by side may differ in a method's result, with no bridge between them.
		for holder := range supertypes(iface) {
			for _, other := range holder.Methods {
				if other == m || other.Flags.Has(classfile.Abstract) && sameSignature(m, other) {
					if name := other.Name() + other.Descriptor(); !slices.Contains(names, name) {
						names, served = append(names, name), append(served, funcs[i])
					}
				}
			}
		}
	}
	return instantiate(t, blueprint{super: iface, methods: strings.Join(names, methodSeparator)}, served)
}

func (funcs functions) serve(t *thread.Thread, m *meta.Method, a *thread.Args) (thread.Value, error) {
	f := funcs[m.Ordinal]
	typ := f.Type()
	in := make([]reflect.Value, 0, typ.NumIn())
	for descriptor := range classfile.Parameters(m.Descriptor()) {
		kind, argument := classfile.KindOf(descriptor), reflect.New(typ.In(len(in))).Elem()
		if err := store(t, kind, nextArgument(a, kind), argument, 0); err != nil {
			return thread.Void, badCast(err, "argument %d of a Go %s", len(in)+1, typ)
		}
		in = append(in, argument)
	}
	var out []reflect.Value
	err := callGo(t, func() error {
		out = f.Call(in)
		if _, fails, _ := results(typ); fails && !out[len(out)-1].IsNil() {
			return out[len(out)-1].Interface().(error)
		}
		return nil
	})
	if err != nil || m.Result() == classfile.Void {
		return thread.Void, err
	}
	want, err := load.FindTypeFor(t, m.Class, classfile.ReturnType(m.Descriptor()))
	if err != nil {
		return thread.Void, err
	}
	result, err := elementArg(out[0]).toJava(t, want, 0)
	if err != nil {
		return thread.Void, badCast(err, "the result of a Go %s", typ)
	}
	return result, nil
}

// badCast makes a failed conversion an exception.
func badCast(err error, format string, args ...any) error {
	if isJava(err) {
		return err
	}
	return throw.ClassCast.New(explain(err, format, args...).Error())
}
