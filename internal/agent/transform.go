package agent

import (
	"bytes"
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

const modulesClass = "jdk/internal/module/Modules"

// transformation is one class file on its way through the transformers.
type transformation struct {
	*load.Definition
	t        *thread.Thread
	loader   *load.Loader
	module   *load.Module
	existing *meta.Class // nil when the class is being loaded
}

func transformNew(t *thread.Thread, l *load.Loader, d *load.Definition) {
	if t.Object == object.Null { // a thread that is still being attached can't run an agent's code
		return
	}
	// C code may load a class while an exception is pending.
	defer t.Release(t.Mark())
	pending := t.Handle(t.Pending)
	t.Pending = object.Null
	x := transformation{d, t, l, l.ModuleOfPackage(meta.PackageOf(d.Name)), nil}
	x.run(once)
	t.Pending = pending.Ref()
}

// run asks the lists of transformers, from first on.
func (x *transformation) run(first int) {
	for list := first; list < listCount; list++ {
		for _, a := range allAgents() {
			if !a.hasTransformers[list].Load() {
				continue
			}
			if result := x.ask(a, list); result != nil {
				if list == retransforming && x.Original == nil {
					x.Original = x.Bytes
				}
				x.Bytes, x.Mapped, x.Transformed = result, false, true
			}
		}
	}
	if x.Transformed || x.existing != nil {
		readAgents(x.t, x.module)
	}
}

// ask returns the bytes that one list of transformers makes, or nil if they make none. A transformer doesn't see the
// classes that it loads itself, and its failure leaves the class as it is.
func (x *transformation) ask(a *Agent, list int) []byte {
	const descriptor = "(Ljava/lang/Module;Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Class;Ljava/security/ProtectionDomain;[BZ)[B"
	t := x.t
	if _, nested := a.busy.LoadOrStore(t, true); nested {
		return nil
	}
	defer a.busy.Delete(t)
	defer t.Release(t.Mark())
	name, result := handle.Null, thread.Void
	input, err := lang.NewByteArray(t, x.Bytes)
	if err == nil && x.Name != "" {
		name, err = lang.NewString(t, x.Name)
	}
	if err == nil {
		result, err = lang.Invoke(t, "transform", descriptor, thread.Object(a.instrumentation), thread.Object(x.module.Object), thread.Object(x.loader.Object),
			thread.Object(name), lang.MirrorOf(x.existing), thread.Object(x.ProtectionDomain), thread.Object(input), thread.Bool(list == retransforming))
	}
	if err != nil {
		t.Catch(err)
		return nil
	}
	if result.Handle().IsNull() {
		return nil
	}
	return append([]byte{}, result.Handle().Ref().ElementBytes()...)
}

// readAgents lets a named module read the unnamed modules in which agents keep the classes that their code calls.
func readAgents(t *thread.Thread, m *load.Module) {
	if m.Name == "" {
		return
	}
	done := meta.Attached(m.Loader.Domain, m, func() *atomic.Bool { return new(atomic.Bool) })
	if done.Swap(true) { // set first, since the call may itself load classes of the module
		return
	}
	if _, err := load.CallStatic(t, modulesClass, "transformedByAgent", "(Ljava/lang/Module;)V", thread.Object(m.Object)); err != nil {
		t.Catch(err)
		done.Store(false)
	}
}

// change asks for a new version of a class.
type change struct {
	class *meta.Class
	bytes []byte
}

// redefine transforms the changes, from the list first on, and installs all of them or none.
func redefine(t *thread.Thread, changes []change, first int) error {
	versions := make([]*load.Version, len(changes))
	for i, change := range changes {
		c, mark := change.class, t.Mark()
		d := load.Definition{Name: c.Name, Bytes: change.bytes, ProtectionDomain: load.ProtectionDomain(t, c)}
		x := transformation{&d, t, load.LoaderOf(c), load.ModuleOf(c), c}
		x.run(first)
		var err error
		if versions[i], err = load.NewVersion(t, c, &d); err != nil {
			return refusal(t, err)
		}
		t.Release(mark)
	}
	defer engine.FinishRedefinition(t)
	return load.Redefine(t, versions, engine.Redefine)
}

// refusal returns the exception that java.lang.instrument gives for a version that was refused. Where that has no
// message, its cause has the detail.
func refusal(t *thread.Thread, err error) error {
	class := throw.Class(classfile.VerifyError) // also when the verifier can't load a class
	if e, ok := err.(*throw.Error); ok {
		switch e.Class {
		case throw.UnsupportedOperation, throw.OutOfMemory:
			return err
		case throw.NoClassDefFound:
			if e.Cause.IsNull() {
				return throw.NoClassDefFound.Wrap("class names don't match", t.Catch(err))
			}
		case throw.ClassFormat, classfile.UnsupportedClassVersionError:
			class = e.Class
		}
	}
	return &throw.Error{Class: class, Cause: t.Catch(err)}
}

// modifiable returns the class of a mirror, and keeps it alive until the native method returns.
func modifiable(t *thread.Thread, mirror object.Ref) (*meta.Class, error) {
	c := lang.ClassAt(t.Handle(mirror))
	switch {
	case c == nil:
		return nil, throw.NullPointer.Bare()
	case !load.IsModifiable(c):
		return nil, throw.Class("java/lang/instrument/UnmodifiableClassException").Bare()
	}
	return c, nil
}

func retransformClasses(t *thread.Thread, _ *Agent, args *thread.Args) (thread.Value, error) {
	classes := args.Handle().Ref()
	if classes == object.Null {
		return thread.Void, throw.NullPointer.Bare()
	}
	changes := make([]change, classes.Length())
	for i := range changes {
		c, err := modifiable(t, classes.Element(i))
		if err != nil {
			return thread.Void, err
		}
		changes[i] = change{c, c.Pool.Original}
	}
	return thread.Void, redefine(t, changes, retransforming)
}

var (
	definitionClass = lang.Field{Class: "java/lang/instrument/ClassDefinition", Name: "mClass"}
	definitionBytes = lang.Field{Class: "java/lang/instrument/ClassDefinition", Name: "mClassFile"}
)

func redefineClasses(t *thread.Thread, _ *Agent, args *thread.Args) (thread.Value, error) {
	definitions := args.Handle().Ref()
	changes := make([]change, definitions.Length())
	for i := range changes {
		definition := definitions.Element(i)
		if definition == object.Null {
			return thread.Void, throw.NullPointer.Bare()
		}
		c, err := modifiable(t, definitionClass.Get(definition))
		if err != nil {
			return thread.Void, err
		}
		changes[i] = change{c, bytes.Clone(definitionBytes.Get(definition).ElementBytes())}
	}
	return thread.Void, redefine(t, changes, once)
}
