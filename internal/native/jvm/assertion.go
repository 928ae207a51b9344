package jvm

import (
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/flags"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
)

const directivesClass = "java/lang/AssertionStatusDirectives"

var (
	directivesClasses        = lang.Field{Class: directivesClass, Name: "classes"}
	directivesClassEnabled   = lang.Field{Class: directivesClass, Name: "classEnabled"}
	directivesPackages       = lang.Field{Class: directivesClass, Name: "packages"}
	directivesPackageEnabled = lang.Field{Class: directivesClass, Name: "packageEnabled"}
	directivesDefault        = lang.Field{Class: directivesClass, Name: "deflt"}
)

func desiredAssertionStatus(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	c := lang.ClassAt(a.Skip(1).Handle())
	return thread.Bool(c.Pool != nil && assertionsEnabled(config.Options, c.Name, c.Loader == object.Permanent)), nil
}

// assertionsEnabled applies the most specific option that covers a class, and among equals the last.
func assertionsEnabled(o *flags.Options, class string, system bool) bool {
	enabled, best := o.UserAssertions, -1
	if system {
		enabled = o.SystemAssertions
	}
	for _, option := range o.Assertions {
		name := strings.ReplaceAll(option.Name, ".", "/")
		covers := name == class
		if option.Package {
			covers = name == meta.PackageOf(class) || strings.HasPrefix(class, name+"/")
		}
		if covers && len(name) >= best {
			enabled, best = option.Enable, len(name)
		}
	}
	return enabled
}

func assertionStatusDirectives(t *thread.Thread, _ *thread.Args) (thread.Value, error) {
	b := build(t, directivesClass)
	b.setDirectives(false, &directivesClasses, &directivesClassEnabled)
	b.setDirectives(true, &directivesPackages, &directivesPackageEnabled)
	b.setBool(&directivesDefault, config.Options.UserAssertions)
	return native.Reference(b.done())
}

func (b *builder) setDirectives(ofPackages bool, namesField, enabledField *lang.Field) {
	var names []string
	var enabled []bool
	for _, option := range config.Options.Assertions {
		if option.Package == ofPackages {
			names, enabled = append(names, classfile.ExternalName(option.Name)), append(enabled, option.Enable)
		}
	}
	b.make(namesField, func() (handle.Handle, error) { return lang.NewStringArray(b.t, names) })
	b.make(enabledField, func() (handle.Handle, error) {
		array, err := heap.NewArray(b.t, lang.ArrayOf(classfile.Boolean), len(enabled))
		if err == nil {
			copy(object.Elements[bool](array.Ref()), enabled)
		}
		return array, err
	})
}
