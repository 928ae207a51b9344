package load

import (
	"slices"
	"sync"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// clearance holds the classes that a loader has handed to one protection domain. It is kept from the start, because a
// security manager's own code could not run if each class that it names had first to be put to it.
type clearance struct {
	domain  handle.Handle
	classes map[meta.Near[meta.Class]]bool
}

// systemFields are System's static fields security and allowSecurityManager. JDK 24 and later have neither.
var systemFields = sync.OnceValues(func() (manager, policy *meta.Field) {
	system := Boot.Loaded("java/lang/System")
	return system.DeclaredField("security"), system.DeclaredField("allowSecurityManager")
})

// securityManager reports whether a security manager may ever be installed that has a say in what l finds, and whether one is.
func (l *Loader) securityManager() (allowed, installed bool) {
	const never = 1 // System.NEVER
	if l == Boot {
		return false, false
	}
	manager, policy := systemFields()
	if manager == nil || policy == nil {
		return false, false
	}
	statics := manager.Class.Mirror.Ref()
	return object.Get[int32](statics, policy.Offset) != never, statics.Field(manager.Offset) != object.Null
}

// ProtectionDomain returns a local handle of a class's protection domain.
func ProtectionDomain(t *thread.Thread, c *meta.Class) handle.Handle {
	return t.Handle(lang.MirrorProtectionDomain.Get(c.Mirror.Ref()))
}

// FindFor is Find for a name that the code of the class from uses.
func (l *Loader) FindFor(t *thread.Thread, from *meta.Class, name string) (*meta.Class, error) {
	c, err := l.Find(t, name)
	if err != nil {
		return nil, err
	}
	return l.handTo(t, from, c)
}

// FindTypeFor is FindType for a descriptor in the class from.
func FindTypeFor(t *thread.Thread, from *meta.Class, descriptor string) (*meta.Class, error) {
	l := LoaderOf(from)
	c, err := l.FindType(t, descriptor)
	if err != nil {
		return nil, err
	}
	return l.handTo(t, from, c)
}

func (l *Loader) handTo(t *thread.Thread, from, c *meta.Class) (*meta.Class, error) {
	defer t.Release(t.Mark())
	if err := l.CheckPackageAccess(t, c, ProtectionDomain(t, from)); err != nil {
		return nil, err
	}
	return c, nil
}

// CheckPackageAccess asks the security manager whether code of a protection domain may have a class that l has found.
func (l *Loader) CheckPackageAccess(t *thread.Thread, c *meta.Class, domain handle.Handle) error {
	if c = c.Bottom(); l == Boot || domain.IsNull() || c.IsPrimitive() {
		return nil
	}
	allowed, installed := l.securityManager()
	if !allowed {
		return nil
	}
	mu.Lock()
	cleared := l.clearedFor(domain.Ref())
	known := cleared[meta.NearTo(c)]
	mu.Unlock()
	if known {
		return nil
	}
	if installed {
		check := lang.Classes.ClassLoader.DeclaredMethod("checkPackageAccess", "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V")
		if _, err := lang.Call(t, check, thread.Object(l.Object), lang.MirrorOf(c), thread.Object(domain)); err != nil {
			return err
		}
	}
	mu.Lock()
	defer mu.Unlock()
	cleared[meta.NearTo(c)] = true
	return nil
}

func (l *Loader) clearedFor(domain object.Ref) map[meta.Near[meta.Class]]bool {
	i := slices.IndexFunc(l.clearances, func(c clearance) bool { return c.domain.Ref() == domain })
	if i < 0 {
		i, l.clearances = len(l.clearances), append(l.clearances, clearance{l.Domain.Roots.New(domain), map[meta.Near[meta.Class]]bool{}})
	}
	return l.clearances[i].classes
}
