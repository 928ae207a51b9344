//go:build linux && amd64

package bridge

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// overloads are the methods of a class that a name stands for.
type overloads struct {
	class   *meta.Class
	name    string
	methods []*meta.Method
	choices atomic.Pointer[choice] // a list, newest first
}

// mostChoices bounds the list of a name that is called with ever new types. When it is full, it starts again.
const mostChoices = 32

// choice is the method that arguments of certain types select.
type choice struct {
	method     *meta.Method
	parameters []*meta.Class
	result     classfile.Kind
	spread     bool // the last arguments go in an array
	constructs bool

	shapes []uintptr
	cost   int
	next   *choice
	length int
}

// choose selects a method as Java would (JLS 15.12.2), with Go's conversions as a further phase.
func (o *overloads) choose(t *thread.Thread, args []Arg) (*choice, error) {
	first := o.choices.Load()
known:
	for c := first; c != nil; c = c.next {
		if len(c.shapes) == len(args) {
			for i, shape := range c.shapes {
				if shape != args[i].shape() {
					continue known
				}
			}
			return c, nil
		}
	}
	c, err := o.search(t, args)
	if err != nil {
		return nil, err
	}
	for i := range args {
		// The address of a class that is unloaded first could come to mean another.
		if class := args[i].class(); class != nil && class.Home != o.class.Home && !class.Domain().Permanent {
			return c, nil
		}
		c.shapes = append(c.shapes, args[i].shape())
	}
	if first != nil && first.length < mostChoices {
		c.next, c.length = first, first.length+1
	}
	o.choices.CompareAndSwap(first, c) // the loser is found again by a later call
	return c, nil
}

func (o *overloads) search(t *thread.Thread, args []Arg) (*choice, error) {
	var best []*choice
	for _, m := range o.methods {
		count, variadic := len(slices.Collect(classfile.Parameters(m.Descriptor()))), isVariadic(m)
		if count != len(args) && (!variadic || len(args) < count-1) {
			continue
		}
		parameters, err := parameterTypes(t, m)
		if err != nil && len(o.methods) > 1 { // an overload may name a class of a library that is absent
			if _, err = load.Excuse(t, err); err == nil {
				continue
			}
		}
		if err != nil {
			return nil, err
		}
		for _, spread := range [...]bool{false, true} {
			c := &choice{method: m, parameters: parameters, result: m.Result(), spread: spread, constructs: m.IsConstructor()}
			switch {
			case spread && !variadic || !spread && count != len(args) || !c.accepts(args):
			case len(best) == 0 || c.cost < best[0].cost:
				best = []*choice{c}
			case c.cost == best[0].cost:
				best = append(best, c)
			}
		}
	}
	var rivals []*meta.Method
	var chosen *choice
	for _, c := range best {
		beats := func(other *choice) bool { return other.isWithin(c, len(args)) && !c.isWithin(other, len(args)) }
		if !slices.ContainsFunc(best, beats) {
			chosen, rivals = c, append(rivals, c.method)
		}
	}
	switch len(rivals) {
	case 1:
		return chosen, nil
	case 0:
		return nil, fmt.Errorf("%s matches none of:%s", o.describe(args), listing(o.methods))
	default:
		return nil, fmt.Errorf("%s is ambiguous; use one of these as the name:%s", o.describe(args), listing(rivals))
	}
}

func (o *overloads) describe(args []Arg) string {
	types := make([]string, len(args))
	for i := range args {
		types[i] = args[i].typeName()
	}
	return o.class.TypeName() + "." + o.name + "(" + strings.Join(types, ", ") + ")"
}

func parameterTypes(t *thread.Thread, m *meta.Method) ([]*meta.Class, error) {
	var types []*meta.Class
	for descriptor := range classfile.Parameters(m.Descriptor()) {
		c, err := load.FindTypeFor(t, m.Class, descriptor)
		if err != nil {
			return nil, err
		}
		types = append(types, c)
	}
	return types, nil
}

// parameter returns the type that an argument must get.
func (c *choice) parameter(i int) *meta.Class {
	if last := len(c.parameters) - 1; c.spread && i >= last {
		return c.parameters[last].Element
	}
	return c.parameters[i]
}

// accepts reports whether the method is applicable, and sets its cost: first by phase, then by all the conversions.
func (c *choice) accepts(args []Arg) bool {
	worst, sum := exact, 0
	for i := range args {
		r := args[i].rank(c.parameter(i))
		worst, sum = max(worst, r), sum+int(r)
	}
	phase := int(worst)
	if c.spread {
		phase += int(unfit)
	}
	if worst == stretched { // after all that Java would try, variadic calls included
		phase += 2 * int(unfit)
	}
	c.cost = phase<<32 + sum
	return worst != unfit
}

// isWithin reports whether c is at least as specific as another for n arguments (JLS 15.12.2.5).
func (c *choice) isWithin(other *choice, n int) bool {
	for i := range max(n, len(c.parameters), len(other.parameters)) {
		a, b := c.parameter(i), other.parameter(i)
		if a.IsPrimitive() != b.IsPrimitive() || a.IsPrimitive() && !widens(a.Primitive, b.Primitive) || !a.IsPrimitive() && !a.IsSubtypeOf(b) {
			return false
		}
	}
	return true
}

// rank says how well a value suits a type. Less is better.
type rank int

const (
	exact     rank = iota // by subtyping, or by widening a primitive
	loose                 // by boxing or unboxing, or as a collection
	stretched             // by a conversion that Java would not make, and that may fail for the value at hand
	unfit
)

// widens implements JLS 4.10.1.
func widens(from, to classfile.Kind) bool {
	const order = "BSIJFD"
	if from == classfile.Char && to != classfile.Char {
		from = classfile.Int
	}
	i := strings.IndexByte(order, byte(from))
	return from == to || i >= 0 && i < strings.IndexByte(order, byte(to))
}

// narrows reports whether some values of one kind are values of another.
func narrows(from, to classfile.Kind) bool {
	return from != classfile.Boolean && to != classfile.Boolean && to != classfile.Void && (isFloating(to) || !isFloating(from))
}

// unboxed returns the kind that a wrapper class holds, or 0.
func unboxed(c *meta.Class) classfile.Kind {
	return classfile.Kind(max(slices.Index(lang.Boxes[:], c), 0))
}

func (v Value) rank(want *meta.Class) rank {
	ifBoxed, ifPrimitive := exact, exact
	switch v.form() {
	case null:
		if want.IsPrimitive() {
			return unfit
		}
		return exact
	case boxed:
		ifBoxed = loose
	case primitive:
		ifPrimitive = loose
	default:
		if !want.IsPrimitive() && v.class().IsSubtypeOf(want) {
			return exact
		}
		return unfit
	}
	kind := want.Primitive
	switch {
	case want.IsPrimitive() && widens(v.kind(), kind):
		return ifBoxed
	case want.IsPrimitive():
	case v.class().IsSubtypeOf(want):
		return ifPrimitive
	default:
		kind = unboxed(want)
	}
	if kind != 0 && narrows(v.kind(), kind) {
		return stretched
	}
	return unfit
}
