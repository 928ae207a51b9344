package verify

import "slices"

// load returns the class behind t, which isn't an array.
func (v *verifier) load(t vtype) Type {
	c := &v.classes[t.payload()]
	if c.loaded == nil {
		loaded, err := v.hierarchy.Lookup(c.name)
		if err != nil {
			panic(&failure{err: err, final: true})
		}
		c.loaded = loaded
	}
	return c.loaded
}

func isSubclass(sub, super Type) bool {
	for ; sub != nil; sub = sub.Super() {
		if sub == super {
			return true
		}
	}
	return false
}

// namesSuperclass reports whether t has the name of a proper superclass of the current class.
func (v *verifier) namesSuperclass(t vtype) bool {
	if t == v.current || t.isArray() {
		return false
	}
	for super := v.load(v.current).Super(); super != nil; super = super.Super() {
		if super.Name() == v.classes[t.payload()].name {
			return true
		}
	}
	return false
}

// loadNamedSuperclasses asks the loader for each superclass that the code has named, as programs
// with old class files expect.
func (v *verifier) loadNamedSuperclasses() {
	for super := v.load(v.current).Super(); super != nil; super = super.Super() {
		if t, ok := v.ids[super.Name()]; ok {
			v.load(t)
		}
	}
}

// ofArrays reports whether t is one of the two interfaces that arrays implement.
func (t vtype) ofArrays() bool { return t == cloneable || t == serializable }

// assignable is isAssignable of JVMS 4.10.1.2. Any class will do for an interface, which is
// checked at run time.
func (v *verifier) assignable(from, to vtype) bool {
	return from == to || to == top || v.assignableObject(from, to)
}

func (v *verifier) assignableObject(from, to vtype) bool {
	if !from.isObject() || !to.isObject() || to == null {
		return false
	}
	if from == null {
		return true
	}
	for from.holdsReferences() && to.holdsReferences() {
		from, to = from-dimension, to-dimension
	}
	switch {
	case to == object:
		return true
	case to.isArray():
		return false
	case v.inferring && from.isArray():
		// Inference takes an array of primitives for an Object, and so lets it be any interface.
		return to.ofArrays() || !from.holdsReferences() && v.load(to).IsInterface()
	case v.load(to).IsInterface():
		return !from.isArray() || to.ofArrays()
	}
	return !from.isArray() && (from != object || !v.inferring) && isSubclass(v.load(from), v.load(to))
}

// join returns the type of a slot that was old, now that a path brings it t (JVMS 4.10.2.2).
func (v *verifier) join(old, t vtype) vtype {
	switch {
	case v.assignable(t, old):
		return old
	case !old.isObject() || !t.isObject():
		return top
	case old == null:
		return t
	}
	var dimensions vtype
	for old.holdsReferences() && t.holdsReferences() {
		old, t, dimensions = old-dimension, t-dimension, dimensions+dimension
	}
	switch {
	case old.isArray() && t.ofArrays():
		return t + dimensions
	case old.isArray() || t.isArray() || t == object:
		return object + dimensions
	}
	return v.commonSuperclass(old, t) + dimensions
}

func (v *verifier) commonSuperclass(a, b vtype) vtype {
	first, second := v.load(a), v.load(b)
	common := second
	for common != nil && !isSubclass(first, common) {
		common = common.Super()
	}
	switch {
	case common == nil || common.Super() == nil:
		return object
	case common == second:
		return b
	}
	if i := slices.IndexFunc(v.classes, func(c namedClass) bool { return c.loaded == common }); i >= 0 {
		return class.with(i)
	}
	// It gets no entry in ids: to this class's loader its name may mean another class, or none.
	return v.addClass(common.Name(), common)
}
