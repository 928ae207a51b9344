package jvm

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

const moduleClass = "java/lang/Module"

func checkModule(r object.Ref, ifNull string) error {
	if r == object.Null {
		return throw.NullPointer.New(ifNull)
	}
	if meta.ClassOf(r).Name != moduleClass {
		return throw.IllegalArgument.New("module is not an instance of type java.lang.Module")
	}
	return nil
}

func notBootLoader() error {
	return throw.IllegalArgument.New("Class loader must be the boot class loader")
}

func defineModule(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	module, open := a.Handle().Ref(), a.Bool()
	version, location, array := lang.UTF(a.Handle().Ref()), lang.UTF(a.Handle().Ref()), a.Handle().Ref()
	if err := checkModule(module, "Null module object"); err != nil {
		return thread.Void, err
	}
	name, loader := lang.UTF(lang.ModuleName.Get(module)), load.LoaderFor(lang.ModuleLoader.Get(module))
	switch isBase := name == load.JavaBase.Name; {
	case lang.ModuleName.Get(module) == object.Null:
		return thread.Void, throw.IllegalArgument.New("Module name cannot be null")
	case name == "" || len(name) > math.MaxUint16:
		return thread.Void, throw.IllegalArgument.New("Invalid module name: " + name)
	case isBase && loader != load.Boot:
		return thread.Void, notBootLoader()
	case isBase && !load.JavaBase.Object.IsNull():
		return thread.Void, throw.Internal.New("Module java.base is already defined")
	}
	packages, err := packageNames(array, name, loader)
	if err != nil {
		return thread.Void, err
	}
	return thread.Void, load.DefineModule(module, open, version, location, packages)
}

// packageNames checks the names in a String[], which may be null, and returns them in internal form.
func packageNames(array object.Ref, module string, l *load.Loader) ([]string, error) {
	if array == object.Null {
		return nil, nil
	}
	packages := make([]string, array.Length())
	for i := range packages {
		if !lang.IsInstance(array.Element(i), lang.Classes.String) {
			return nil, throw.IllegalArgument.New("Bad package name")
		}
		name := internalName(array.Element(i))
		if !classfile.ValidClassName(name) || name[0] == '[' || len(name) > math.MaxUint16 {
			return nil, throw.IllegalArgument.Newf("Invalid package name: %s for module: %s", name, module)
		}
		if !l.Privileged && (name == "java" || strings.HasPrefix(name, "java/")) {
			return nil, throw.IllegalArgument.Newf("Class loader (instance of): %s tried to define prohibited package name: %s",
				l, classfile.ExternalName(name))
		}
		packages[i] = name
	}
	return packages, nil
}

func setBootLoaderUnnamedModule(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	module := a.Handle().Ref()
	switch err := checkModule(module, "Null module object"); {
	case err != nil:
		return thread.Void, err
	case lang.ModuleName.Get(module) != object.Null:
		return thread.Void, throw.IllegalArgument.New("boot loader's unnamed module's java.lang.Module has a name")
	case lang.ModuleLoader.Get(module) != object.Null:
		return thread.Void, notBootLoader()
	}
	load.SetBootUnnamedModule(module)
	return thread.Void, nil
}

// definedModule returns the module of a java.lang.Module. The messages are for null and for one that was never defined.
func definedModule(r object.Ref, ifNull, ifUnknown string) (*load.Module, error) {
	if err := checkModule(r, ifNull); err != nil {
		return nil, err
	}
	if m := load.ModuleFor(r); m != nil {
		return m, nil
	}
	return nil, throw.IllegalArgument.New(ifUnknown)
}

func targetModule(r object.Ref) (*load.Module, error) {
	return definedModule(r, "to_module is null", "to_module is invalid")
}

func exportPackage(from, name handle.Handle, to load.Audience) (thread.Value, error) {
	if name.IsNull() {
		return thread.Void, throw.NullPointer.New("package is null")
	}
	m, err := definedModule(from.Ref(), "from_module is null", "from_module cannot be found")
	if err != nil {
		return thread.Void, err
	}
	return thread.Void, m.Export(internalName(name.Ref()), to)
}

func addModuleExports(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	from, name := a.Handle(), a.Handle()
	to, err := targetModule(a.Handle().Ref())
	if err != nil {
		return thread.Void, err
	}
	return exportPackage(from, name, load.Audience{Module: to})
}

func addModuleExportsToAll(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	return exportPackage(a.Handle(), a.Handle(), load.Audience{All: true})
}

func addModuleExportsToAllUnnamed(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	return exportPackage(a.Handle(), a.Handle(), load.Audience{AllUnnamed: true})
}

func addReadsModule(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	from, err := definedModule(a.Handle().Ref(), "from_module is null", "from_module is not valid")
	var to *load.Module // nil stands for all unnamed modules
	if r := a.Handle().Ref(); err == nil && r != object.Null {
		to, err = targetModule(r)
	}
	if err == nil && from.Name != "" {
		from.AddReads(to)
	}
	return thread.Void, err
}

func systemPackage(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	return native.Reference(optionalString(t, load.BootPackages()[internalName(a.Handle().Ref())]))
}

func systemPackages(t *thread.Thread, _ *thread.Args) (thread.Value, error) {
	packages := load.BootPackages()
	delete(packages, "") // the unnamed package is not one of them
	return native.Reference(lang.NewStringArray(t, slices.Sorted(maps.Keys(packages))))
}
