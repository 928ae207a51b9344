package load

import (
	"fmt"
	"slices"
	"strings"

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
	if k := c.Summary(); k != nil && k.NestHost != nil && Recall(t, c.Pool, k.HostIndex, k.NestHost) && c.SamePackage(k.NestHost) {
		host = k.NestHost
	} else if c.Pool != nil && c.Pool.NestHost() != 0 && !c.Is(meta.HiddenClass) {
		claimed, err := ResolveClass(t, c.Pool, c.Pool.NestHost())
		var why string
		if err != nil {
			exception, err := Excuse(t, err)
			if err != nil {
				return nil, err
			}
			why = fmt.Sprintf("Nest host resolution of %s with host %s failed: %s", c, c.Pool.ClassName(c.Pool.NestHost()), lang.Describe(exception))
		} else if why = nestRefusal(claimed, c); why != "" {
			why = fmt.Sprintf("Type %s (loader: %s) is not a nest member of type %s (loader: %s): %s", c, LoaderOf(c), claimed, LoaderOf(claimed), why)
		}
		if why == "" {
			host = claimed
		} else {
			meta.Attached(c.Domain(), nestFailureKey{c}, func() string { return why })
		}
	}
	c.NestHost.CompareAndSwap(nil, host)
	return c.NestHost.Load(), nil
}

type (
	nestFailureKey struct{ member *meta.Class }
	nestMembersKey struct{ host *meta.Class }
)

// largeNest is the size from which a host's list of members is indexed, so that checking them all takes linear time.
const largeNest = 256

// nestRefusal says why c is not in the nest of host, or returns "".
func nestRefusal(host, c *meta.Class) string {
	switch {
	case !host.SamePackage(c):
		return "types are in different packages"
	case host.Pool == nil:
		return "host is not an instance class"
	case !listsMember(host, c.Name):
		return "current type is not listed as a nest member"
	default:
		return ""
	}
}

func listsMember(host *meta.Class, name string) bool {
	pool, key := host.Pool, nestMembersKey{host}
	if index := meta.Attached[map[string]bool](host.Domain(), key, nil); index != nil {
		return index[name]
	}
	members := pool.NestMembers()
	if len(members) < largeNest {
		return slices.ContainsFunc(members, func(i uint16) bool { return pool.ClassName(i) == name })
	}
	return meta.Attached(host.Domain(), key, func() map[string]bool {
		index := make(map[string]bool, len(members))
		for _, i := range members {
			index[pool.ClassName(i)] = true
		}
		return index
	})[name]
}

// whyDenied explains the refusal of access to a member of holder.
func whyDenied(from, holder *meta.Class, flags classfile.Flags) string {
	var failures []string
	for _, c := range [...]*meta.Class{from, holder} {
		if why := meta.Attached[string](c.Domain(), nestFailureKey{c}, nil); why != "" && flags.Has(classfile.Private) {
			failures = append(failures, why)
		}
	}
	text := "(" + DescribeBoth(from, holder) + ")"
	if failures != nil {
		text += ", (" + strings.Join(failures, ", ") + ")"
	}
	return text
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
