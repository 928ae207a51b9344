package load

import (
	"slices"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/link"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// ArrayOf returns the class of arrays of a type (JVMS 5.3.3).
func ArrayOf(t *thread.Thread, element *meta.Class) (*meta.Class, error) {
	if c := element.Array.Load(); c != nil {
		return c, nil
	}
	if element.Primitive == classfile.Void || strings.LastIndexByte(element.Name, '[')+1 >= classfile.MaxDimensions {
		return nil, throw.IllegalArgument.Bare()
	}
	parent, others := lang.Classes.Object, []*meta.Class{lang.Classes.Cloneable, lang.Classes.Serializable}
	for _, super := range link.Secondaries(element) {
		if super != element {
			array, err := ArrayOf(t, super)
			if err != nil {
				return nil, err
			}
			others = append(others, array)
		}
	}
	for _, primary := range slices.Backward(element.Display[:]) {
		if super := primary.Get(); super != nil && super != element {
			var err error
			if parent, err = ArrayOf(t, super); err != nil {
				return nil, err
			}
			break
		}
	}
	c := adoptArray(element, parent, others)
	if c == nil {
		c = link.Array(element, lang.Classes.Object, parent, others)
	}
	if err := lang.NewMirror(t, c, LoaderOf(c).Object, ModuleOf(c).Object); err != nil {
		return nil, err
	}
	if element.Array.CompareAndSwap(nil, c) {
		c.Life.Store(meta.Live)
	}
	return element.Array.Load(), nil
}

func (l *Loader) loadArray(t *thread.Thread, name string) (c *meta.Class, err error) {
	if !classfile.ValidFieldDescriptor(name) {
		return nil, nil
	}
	switch element := name[1:]; element[0] {
	case 'L':
		c, err = l.Load(t, element[1:len(element)-1])
	case '[':
		c, err = l.loadArray(t, element)
	default:
		c = lang.Primitives[classfile.KindOf(element)]
	}
	if c == nil {
		return nil, err
	}
	return ArrayOf(t, c)
}
