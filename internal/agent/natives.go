package agent

import (
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// method is a native method of InstrumentationImpl. Its Args start after the receiver and the agent's index.
type method func(t *thread.Thread, a *Agent, args *thread.Args) (thread.Value, error)

// Table returns the native methods of InstrumentationImpl.
func Table() native.Table {
	builtin := func(name string, f method) native.Builtin {
		return native.Builtin{Class: instrumentationClass, Name: name, Func: func(t *thread.Thread, args *thread.Args) (thread.Value, error) {
			return f(t, allAgents()[args.Skip(1).Long()], args)
		}}
	}
	return native.Table{Builtins: []native.Builtin{
		{Class: instrumentationClass, Name: "loadAgent0", Func: loadLauncherAgent},
		builtin("jarFile", jarFile),
		builtin("isModifiableClass0", isModifiableClass),
		builtin("isRetransformClassesSupported0", canRetransform),
		builtin("setHasTransformers", setHasTransformers(once)),
		builtin("setHasRetransformableTransformers", setHasTransformers(retransforming)),
		builtin("retransformClasses0", retransformClasses),
		builtin("redefineClasses0", redefineClasses),
		builtin("getAllLoadedClasses0", loadedClasses),
		builtin("getInitiatedClasses0", initiatedClasses),
		builtin("getObjectSize0", objectSize),
		builtin("appendToClassLoaderSearch0", appendToSearch),
		builtin("setNativeMethodPrefixes", setPrefixes),
	}}
}

func jarFile(t *thread.Thread, a *Agent, _ *thread.Args) (thread.Value, error) {
	path, err := lang.NewString(t, a.jar)
	return thread.Object(path), err
}

func isModifiableClass(_ *thread.Thread, _ *Agent, args *thread.Args) (thread.Value, error) {
	return thread.Bool(load.IsModifiable(lang.ClassAt(args.Handle()))), nil
}

func canRetransform(_ *thread.Thread, a *Agent, _ *thread.Args) (thread.Value, error) {
	return thread.Bool(a.can("Retransform-Classes")), nil
}

func setHasTransformers(list int) method {
	return func(_ *thread.Thread, a *Agent, args *thread.Args) (thread.Value, error) {
		a.hasTransformers[list].Store(args.Bool())
		return thread.Void, nil
	}
}

func loadedClasses(t *thread.Thread, _ *Agent, _ *thread.Args) (thread.Value, error) {
	return withArrays(t, load.Classes())
}

func initiatedClasses(t *thread.Thread, _ *Agent, args *thread.Args) (thread.Value, error) {
	return withArrays(t, load.LoaderFor(args.Handle().Ref()).Initiated())
}

// withArrays makes a Class[] of classes, their array classes, and the arrays of primitives, which every loader knows.
func withArrays(t *thread.Thread, classes []*meta.Class) (thread.Value, error) {
	for _, kind := range lang.Kinds {
		classes = append(classes, lang.ArrayOf(kind))
	}
	var mirrors []handle.Handle // local, so that no class is unloaded while the array is made
	for _, c := range classes {
		for ; c != nil; c = c.Array.Load() {
			mirrors = append(mirrors, t.Handle(c.Mirror.Ref()))
		}
	}
	array, err := lang.NewArrayFrom(t, lang.Classes.ClassArray, mirrors)
	return thread.Object(array), err
}

func objectSize(_ *thread.Thread, _ *Agent, args *thread.Args) (thread.Value, error) {
	return thread.Long(args.Handle().Ref().Size()), nil
}

func appendToSearch(t *thread.Thread, _ *Agent, args *thread.Args) (thread.Value, error) {
	jar, toBoot := lang.GoString(args.Handle().Ref()), args.Bool()
	if !toBoot {
		return thread.Void, appendToSystemSearch(t, jar)
	}
	load.AppendToBootPath(jar)
	return thread.Void, nil
}

func setPrefixes(_ *thread.Thread, a *Agent, args *thread.Args) (thread.Value, error) {
	array, list := args.Handle().Ref(), once
	if args.Bool() {
		list = retransforming
	}
	agents.Lock()
	defer agents.Unlock()
	a.prefixes[list] = nil
	for i := range array.Length() {
		if prefix := array.Element(i); prefix != object.Null && lang.StringLength(prefix) > 0 {
			a.prefixes[list] = append(a.prefixes[list], lang.UTF(prefix))
		}
	}
	var all []string
	for list := range listCount {
		for _, other := range agents.list {
			all = append(all, other.prefixes[list]...)
		}
	}
	native.SetPrefixes(all)
	return thread.Void, nil
}
