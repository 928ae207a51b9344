package load

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/link"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/class/verify"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Verify verifies a version of a class (JVMS 4.10).
func Verify(t *thread.Thread, c *meta.Class, file *classfile.File) error {
	return AsJavaError(verify.Class(file, &hierarchy{t: t, current: c, loader: LoaderOf(c)}))
}

// verifyFirst verifies a class as it was defined, and notes what the verdict rests on.
func verifyFirst(t *thread.Thread, c *meta.Class) error {
	if verified, err := replayVerdict(t, c); verified || err != nil {
		return err
	}
	pool, h := c.Pool, hierarchy{t: t, current: c, loader: LoaderOf(c)}
	if err := verify.Class(&pool.File, &h); err != nil {
		return AsJavaError(err)
	}
	mu.Lock()
	defer mu.Unlock()
	if reuse.Verified++; !pool.Verified {
		pool.Consulted = metaspace.Clone(&c.Domain().Arena, h.consulted)
		pool.Verified = true
	}
	return nil
}

type hierarchy struct {
	t         *thread.Thread
	current   *meta.Class
	loader    *Loader
	consulted []meta.Near[meta.Class]
}

func (h *hierarchy) Lookup(name string) (verify.Type, error) {
	if name == h.current.Name {
		return verifierType{h.current, h}, nil
	}
	c, err := h.loader.FindFor(h.t, h.current, name)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(h.consulted, meta.NearTo(c)) {
		h.consulted = append(h.consulted, meta.NearTo(c))
	}
	return verifierType{c, h}, nil
}

type verifierType struct {
	class *meta.Class
	*hierarchy
}

func (v verifierType) Name() string               { return v.class.Name }
func (v verifierType) IsInterface() bool          { return v.class.IsInterface() }
func (v verifierType) SamePackageAsCurrent() bool { return v.class.SamePackage(v.current) }

func (v verifierType) Super() verify.Type {
	if v.class.Super == nil {
		return nil
	}
	return verifierType{v.class.Super, v.hierarchy}
}

func (v verifierType) FindMember(name, descriptor string, method bool) (verify.Type, classfile.Flags, bool) {
	if !method {
		if f := link.LookupField(v.class, name, descriptor); f != nil {
			return verifierType{f.Class, v.hierarchy}, f.Flags, true
		}
	} else if m := link.LookupMethod(v.class, name, descriptor); m != nil {
		return verifierType{m.Class, v.hierarchy}, m.Flags, true
	}
	return nil, 0, false
}
