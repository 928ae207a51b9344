package load

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/link"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// constraint says that some loaders must agree on the class with a name (JVMS 5.3.4).
type constraint struct {
	class   *meta.Class // nil until one of them loads it
	members []*Loader
}

type nameInLoader struct {
	loader *Loader
	name   string
}

var constraints = map[nameInLoader]*constraint{}

// satisfyConstraint notes that l now knows c, unless that conflicts with the class that it returns.
func satisfyConstraint(l *Loader, c *meta.Class) (conflict *meta.Class) {
	if k := constraints[nameInLoader{l, c.Name}]; k != nil {
		if k.class != nil && k.class != c {
			return k.class
		}
		k.class = c
	}
	return nil
}

// constrain makes the loaders of two classes agree on each class in a descriptor. It returns the name of one on which
// they already differ, or "".
func constrain(a, b *meta.Class, descriptor string) string {
	if a.Loader == b.Loader {
		return ""
	}
	for name := range foreignNames(descriptor) {
		if !unify(a, b, name) {
			return name
		}
	}
	return ""
}

// foreignNames yields the classes in a descriptor on which loaders can differ. Only the JDK's own loaders can define
// classes in java.*, and they agree.
func foreignNames(descriptor string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := strings.IndexByte(descriptor, 'L'); start >= 0; start = strings.IndexByte(descriptor, 'L') {
			var name string
			if name, descriptor, _ = strings.Cut(descriptor[start+1:], ";"); !strings.HasPrefix(name, "java/") && !yield(name) {
				return
			}
		}
	}
}

// NeedsConstraint reports whether using a member of another loader's class imposes any constraint.
func NeedsConstraint(descriptor string) bool {
	for range foreignNames(descriptor) {
		return true
	}
	return false
}

func unify(a, b *meta.Class, name string) bool {
	mu.Lock()
	defer mu.Unlock()
	first, second := loaders[a.Loader], loaders[b.Loader]
	if c := first.classes[name]; c != nil && second.classes[name] != nil {
		return c == second.classes[name]
	}
	name = strings.Clone(name)
	x, y := constraintOf(first, name), constraintOf(second, name)
	if x.class != nil && y.class != nil && x.class != y.class {
		return false
	}
	if len(x.members) < len(y.members) {
		x, y = y, x
	}
	if x != y {
		if x.members = append(x.members, y.members...); x.class == nil {
			x.class = y.class
		}
		for _, l := range y.members {
			constraints[nameInLoader{l, name}] = x
		}
	}
	return true
}

func constraintOf(l *Loader, name string) *constraint {
	key := nameInLoader{l, name}
	if constraints[key] == nil {
		constraints[key] = &constraint{l.classes[name], []*Loader{l}}
	}
	return constraints[key]
}

func purgeConstraints(dead func(*Loader) bool) {
	purged := map[*constraint]bool{}
	for key, k := range constraints {
		if !purged[k] {
			purged[k] = true
			k.members = slices.DeleteFunc(k.members, dead)
			if k.class != nil && dead(loaders[k.class.Loader]) {
				k.class = nil
			}
		}
		if dead(key.loader) {
			delete(constraints, key)
		}
	}
}

// violation describes a conflict between the loaders of two classes.
func violation(a, b *meta.Class, format string, args ...any) error {
	return throw.Linkage.Newf("loader constraint violation%s (%s; %s)", fmt.Sprintf(format, args...), Describe(a, true), Describe(b, true))
}

const differentClasses = " have different Class objects for the type %s used in the signature"

// constrainField imposes the constraint of field resolution (JVMS 5.4.3.2).
func constrainField(from *meta.Class, f *meta.Field) error {
	name := classfile.ExternalName(constrain(from, f.Class, f.Descriptor))
	if name == "" {
		return nil
	}
	return violation(from, f.Class, `: when resolving field "%s" of type %s, the class loader %s of the current class, %s, `+
		"and the class loader %s for the field's defining %s, %s, have different Class objects for type %s",
		f.Name, name, LoaderOf(from), from, LoaderOf(f.Class), f.Class.Noun(), f.Class, name)
}

// constrainMethod imposes the constraints of method resolution (JVMS 5.4.3.3, 5.4.3.4).
func constrainMethod(from, referenced *meta.Class, m *meta.Method) error {
	name := constrain(from, m.Class, m.Descriptor())
	if name == "" {
		return nil
	}
	kind := "method"
	if referenced.IsInterface() {
		kind = "interface method"
	}
	return violation(from, m.Class, ": when resolving %s '%s' the class loader %s of the current class, %s, "+
		"and the class loader %s for the method's defining class, %s,"+differentClasses,
		kind, classfile.MethodName(referenced.Name, m.Name(), m.Descriptor()), LoaderOf(from), from.Name, LoaderOf(m.Class), m.Class.Name, name)
}

// constrainOverrides imposes the constraints of preparation (JVMS 5.4.2).
func constrainOverrides(c *meta.Class) error {
	isForeign := func(super *meta.Class) bool {
		switch meta.PackageOf(super.Name) {
		case "java/lang", "java/lang/annotation", "java/io", "java/util", "java/util/concurrent", "java/util/function":
			return false // What can be overridden here names only classes in java.*.
		default:
			return super.Loader != c.Loader
		}
	}
	hasForeign := slices.ContainsFunc(c.AllInterfaces, isForeign)
	for super := range c.Ancestry() {
		hasForeign = hasForeign || isForeign(super)
	}
	if !hasForeign || c.IsInterface() {
		return nil
	}
	override := func(selected, inherited *meta.Method) error {
		name := constrain(selected.Class, inherited.Class, inherited.Descriptor())
		if name == "" {
			return nil
		}
		return violation(selected.Class, inherited.Class, " for class %s: when selecting overriding method '%s' the class loader %s of the selected method's type %s, "+
			"and the class loader %s for its super type %s"+differentClasses,
			c, selected, LoaderOf(selected.Class), selected.Class, LoaderOf(inherited.Class), inherited.Class, classfile.ExternalName(name))
	}
	for i, inherited := range c.Super.Vtable() {
		if selected := c.Vtable()[i]; selected != inherited {
			if err := override(selected.Get(), inherited.Get()); err != nil {
				return err
			}
		}
	}
	for _, iface := range c.AllInterfaces {
		if strings.HasPrefix(iface.Name, "java/") { // its descriptors name only the JDK's own classes
			continue
		}
		for _, m := range iface.Methods {
			if m.Flags.Has(classfile.Static | classfile.Private) {
				continue
			}
			selected, err := link.Select(c, m)
			if err != nil {
				continue
			}
			if c.Super.IsSubtypeOf(iface) {
				if err := override(selected, m); err != nil {
					return err
				}
			} else if name := constrain(selected.Class, iface, m.Descriptor()); name != "" {
				return violation(iface, selected.Class, " in interface itable initialization for class %s: when selecting method '%s' the class loader %s for super interface %s, "+
					"and the class loader %s of the selected method's %s, %s"+differentClasses,
					c, m, LoaderOf(iface), iface, LoaderOf(selected.Class), selected.Class.Noun(), selected.Class, classfile.ExternalName(name))
			}
		}
	}
	return nil
}
