package load

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// isMagic reports whether c is an accessor that the library's reflection has generated, which may reach anything.
func isMagic(c *meta.Class) bool {
	if lang.Feature >= 25 {
		return false
	}
	for c := range c.Ancestry() {
		if c.Name == "jdk/internal/reflect/MagicAccessorImpl" {
			return c.Loader == Boot.Domain.ID
		}
	}
	return false
}

// classAccess implements JVMS 5.4.4 for classes. why is empty unless modules are the reason.
func classAccess(from, to *meta.Class) (ok bool, why string) {
	to = to.Bottom()
	if to.IsPrimitive() || from.SamePackage(to) {
		return true, ""
	}
	if to.Flags.Has(classfile.Public) {
		if why = moduleAccess(from, to); why == "" {
			return true, ""
		}
	}
	return isMagic(from), why
}

// CheckClassAccess returns an IllegalAccessError unless one class is accessible to another.
func CheckClassAccess(from, to *meta.Class) error {
	ok, why := classAccess(from, to)
	switch {
	case ok:
		return nil
	case why != "":
		return throw.IllegalAccess.New(why)
	default:
		return throw.IllegalAccess.Newf("failed to access class %s from class %s (%s)", to.Bottom(), from, DescribeBoth(to.Bottom(), from))
	}
}

// MemberAccess implements JVMS 5.4.4 for a member of holder, which is named through the class referenced.
func MemberAccess(t *thread.Thread, from, referenced, holder *meta.Class, flags classfile.Flags) (bool, error) {
	switch {
	case from == holder || flags.Has(classfile.Public):
		return true, nil
	case flags.Has(classfile.Private):
		if mates, err := AreNestmates(t, from, holder); mates || err != nil {
			return mates, err
		}
	case from.SamePackage(holder):
		return true, nil
	case flags.Has(classfile.Protected) && from.IsSubtypeOf(holder):
		if flags.Has(classfile.Static) || referenced.IsSubtypeOf(from) || from.IsSubtypeOf(referenced) {
			return true, nil
		}
	}
	return isMagic(from), nil
}

// AreNestmates reports whether two classes have the same nest host.
func AreNestmates(t *thread.Thread, a, b *meta.Class) (bool, error) {
	hostA, err := NestHost(t, a)
	if err != nil {
		return false, err
	}
	hostB, err := NestHost(t, b)
	return hostA == hostB, err
}

// NestHost determines a class's nest host (JVMS 5.4.4). A class whose claim is false is its own host.
func NestHost(t *thread.Thread, c *meta.Class) (*meta.Class, error) {
	if host := c.NestHost.Load(); host != nil {
		return host, nil
	}
	host := c
	if c.Pool != nil && c.Pool.NestHost() != 0 && !c.Is(meta.HiddenClass) {
		claimed, err := ResolveClass(t, c.Pool, c.Pool.NestHost())
		if err != nil {
			if exception := t.Catch(err).Ref(); IsA(exception, "java/lang/VirtualMachineError") {
				return nil, t.Throw(exception)
			}
		} else if claimed.Pool != nil && claimed.SamePackage(c) &&
			slices.ContainsFunc(claimed.Pool.NestMembers(), func(i uint16) bool { return claimed.Pool.ClassName(i) == c.Name }) {
			host = claimed
		}
	}
	c.NestHost.CompareAndSwap(nil, host)
	return c.NestHost.Load(), nil
}

func visibility(flags classfile.Flags) string {
	switch {
	case flags.Has(classfile.Private):
		return "private "
	case flags.Has(classfile.Protected):
		return "protected "
	default:
		return ""
	}
}
