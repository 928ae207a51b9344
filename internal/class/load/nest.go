package load

import (
	"fmt"
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/thread"
)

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
	if k := c.Summary(); k != nil && k.NestHost != nil && RecallClass(t, c.Pool, k.HostIndex, k.NestHost) && c.SamePackage(k.NestHost) {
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
