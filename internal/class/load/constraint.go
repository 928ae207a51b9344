package load

import (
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

type constraintKey struct {
	loader *Loader
	name   string
}

var constraints = map[constraintKey]*constraint{}

// satisfyConstraint notes that l now knows c, unless that conflicts with the class that it returns.
func satisfyConstraint(l *Loader, c *meta.Class) (conflict *meta.Class) {
	if k := constraints[constraintKey{l, c.Name}]; k != nil {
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
	for {
		start := strings.IndexByte(descriptor, 'L')
		if start < 0 {
			return ""
		}
		var name string
		name, descriptor, _ = strings.Cut(descriptor[start+1:], ";")
		// Only the JDK's own loaders can define classes in java.*, and they agree.
		if !strings.HasPrefix(name, "java/") && !unify(a, b, name) {
			return name
		}
	}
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
			constraints[constraintKey{l, name}] = x
		}
	}
	return true
}

func constraintOf(l *Loader, name string) *constraint {
	key := constraintKey{l, name}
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

func violation(action string, from, holder *meta.Class, name string) error {
	return throw.Linkage.Newf("loader constraint violation: %s the class loader %s of the current class, %s, and the class loader %s for the member's defining class, %s, "+
		"have different Class objects for the type %s used in the signature (%s; %s)",
		action, LoaderOf(from), from.Name, LoaderOf(holder), holder.Name, name, Describe(from, true), Describe(holder, true))
}

// constrainOverrides imposes the constraints of preparation (JVMS 5.4.2).
func constrainOverrides(c *meta.Class) error {
	if c.Loader == Boot.Domain.ID || c.IsInterface() {
		return nil
	}
	check := func(selected, inherited *meta.Method) error {
		if name := constrain(selected.Class, inherited.Class, inherited.Descriptor()); name != "" {
			return violation("when selecting overriding method '"+selected.String()+"'", selected.Class, inherited.Class, name)
		}
		return nil
	}
	for i, inherited := range c.Super.Vtable() {
		if selected := c.Vtable()[i]; selected != inherited {
			if err := check(selected.Get(), inherited.Get()); err != nil {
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
			if selected, err := link.Select(c, m); err == nil {
				if err := check(selected, m); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
