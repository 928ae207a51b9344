package gc_test

import (
	"runtime"
	"testing"

	"github.com/kopi-jvm/kopi/internal/gc"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

const (
	kiB = raw.KiB
	miB = raw.MiB

	left, right object.Offset = 8, 12 // of a pair, which has 16 more bytes

	referent, queue, next, discovered, timestamp object.Offset = 8, 12, 16, 20, 24

	justUsed, longUnused int64 = 1 << 60, -1 << 60
)

// fataler is what testing and rapid have in common.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

type domain struct {
	roots    [2]object.Ref
	active   bool
	instance *object.Layout
}

// vm is a host with one thread, which allocates as the real ones do.
type vm struct {
	*gc.Heap
	t           fataler
	arena       metaspace.Arena
	roots, weak []object.Ref
	domains     []domain
	unloaded    []object.Domain // by the last marking
	clock       int64
	top, end    raw.Address
	pauses      chan func() // that a concurrent collector asks for
	closed      chan struct{}
	counts      map[string]int // of the pauses, by name

	empty, pair, wide, bytes, array, mirror, loader *object.Layout
	references                                      map[object.Shape]*object.Layout
}

func openVM(t fataler, c gc.Config) *vm {
	t.Helper()
	if err := metaspace.Init(0); err != nil {
		t.Fatalf("%v", err)
	}
	v := &vm{t: t, roots: make([]object.Ref, 8), weak: make([]object.Ref, 4), domains: make([]domain, 4)}
	v.pauses, v.closed, c.StopTheWorld = make(chan func()), make(chan struct{}), v.stopTheWorld
	log := c.Log
	v.counts, c.Log = map[string]int{}, func(e gc.Event) {
		if v.counts[e.Name]++; log != nil {
			log(e)
		}
	}
	var err error
	if v.Heap, err = gc.NewHeap(c, v); err != nil {
		t.Fatalf("%v", err)
	}
	v.SetReferenceFields(gc.ReferenceFields{
		Referent: referent, Next: next, Discovered: discovered, Timestamp: timestamp, Clock: func(now int64) { v.clock = now },
	})
	v.empty = v.layout(object.Instance, 8)
	v.pair = v.layout(object.Instance, 32, object.Run{Offset: left, Count: 2})
	v.wide = v.layout(object.Instance, 1208, object.Run{Offset: 12, Count: 1}, object.Run{Offset: 500, Count: 3}, object.Run{Offset: 1204, Count: 1})
	v.bytes = v.layout(object.PrimitiveArray, 0)
	v.array = v.layout(object.ReferenceArray, 0)
	v.array.ElementShift = 2
	v.mirror = v.layout(object.Mirror, 32, object.Run{Offset: object.MirrorFieldsOffset, Count: 2})
	v.loader = v.layout(object.Loader, 16, object.Run{Offset: object.LoaderFieldsOffset, Count: 1})
	v.references = map[object.Shape]*object.Layout{}
	for shape := object.SoftReference; shape <= object.PhantomReference; shape++ {
		v.references[shape] = v.layout(shape, 32, object.Run{Offset: queue, Count: 3})
	}
	for d := 1; d < len(v.domains); d++ {
		v.define(object.Domain(d))
	}
	return v
}

func newVM(t testing.TB, c gc.Config) *vm {
	t.Helper()
	v := openVM(t, c)
	t.Cleanup(v.close)
	return v
}

func (v *vm) close() {
	close(v.closed)
	if err := v.Close(); err != nil {
		v.t.Fatalf("%v", err)
	}
	v.arena.Release()
}

// stopTheWorld has the one Java thread run a pause when it next polls.
func (v *vm) stopTheWorld(pause func()) {
	done := make(chan struct{})
	select {
	case v.pauses <- func() { defer close(done); v.top, v.end = 0, 0; pause() }:
		<-done
	case <-v.closed:
	}
}

func (v *vm) poll() {
	select {
	case pause := <-v.pauses:
		pause()
	default:
		runtime.Gosched()
	}
}

func (v *vm) layout(shape object.Shape, size uint32, refs ...object.Run) *object.Layout {
	l := raw.At[object.Layout](v.arena.Alloc(raw.SizeOf[object.Layout](), object.ClassAlignment))
	*l = object.Layout{Shape: shape, Size: size, Refs: metaspace.Clone(&v.arena, refs)}
	return l
}

func (v *vm) define(d object.Domain) {
	v.domains[d] = domain{instance: v.layout(object.Instance, 16, object.Run{Offset: left, Count: 1})}
	v.domains[d].instance.Domain = d
}

func visitAll(slots []object.Ref, visit func(*object.Ref)) {
	for i := range slots {
		visit(&slots[i])
	}
}

func (v *vm) Roots(visit func(*object.Ref))     { visitAll(v.roots, visit) }
func (v *vm) WeakRoots(visit func(*object.Ref)) { visitAll(v.weak, visit) }
func (v *vm) Domains() int                      { return len(v.domains) }

func (v *vm) DomainRoots(d object.Domain, visit func(*object.Ref)) {
	visitAll(v.domains[d].roots[:], visit)
}

func (v *vm) ActiveDomains(visit func(object.Domain)) {
	for d := range v.domains {
		if v.domains[d].active {
			visit(object.Domain(d))
		}
	}
}

// Unload wrecks the layouts of dead domains, and gives their numbers to new ones.
func (v *vm) Unload(live func(object.Domain) bool) {
	v.unloaded = nil
	for d := range object.Domain(len(v.domains)) {
		if !live(d) {
			v.unloaded = append(v.unloaded, d)
			*v.domains[d].instance = object.Layout{}
			v.define(d)
		}
	}
}

func (v *vm) collect(full bool) {
	v.top, v.end = 0, 0
	v.Collect(full, "test")
}

// allocate returns null for an OutOfMemoryError.
func (v *vm) allocate(l *object.Layout, size int) object.Ref {
	if size > int(v.end-v.top) && size <= v.MaxTLAB() {
		v.top, v.end = v.NewTLAB(size, 1<<30)
	}
	a := v.top
	if size <= int(v.end-v.top) {
		v.top += raw.Address(size)
	} else if a = v.Allocate(size); a == 0 {
		v.top, v.end = 0, 0
		if a = v.CollectFor(size); a == 0 {
			return object.Null
		}
	}
	*raw.At[object.Header](a) = object.NewHeader(l)
	return object.RefAt(a)
}

func (v *vm) newPair() object.Ref { return v.allocate(v.pair, int(v.pair.Size)) }

func (v *vm) newArray(l *object.Layout, length int) object.Ref {
	r := v.allocate(l, l.ArraySize(length))
	if r != object.Null {
		object.Set(r, object.LengthOffset, int32(length))
	}
	return r
}

// newReference puts a Reference to the object in root target into root to.
func (v *vm) newReference(to int, shape object.Shape, target int, lastUsed int64) {
	r := v.allocate(v.references[shape], 32)
	r.SetField(referent, v.roots[target])
	object.Set(r, timestamp, lastUsed)
	v.roots[to] = r
}

// prepend puts a new object, with its first slot at link, in front of the list in root 0.
func (v *vm) prepend(r object.Ref, link object.Offset) bool {
	if r != object.Null {
		r.SetField(link, v.roots[0])
		v.roots[0] = r
	}
	return r != object.Null
}

func (v *vm) takePending() []object.Ref {
	var list []object.Ref
	for r := v.TakePending(); r != object.Null; {
		list = append(list, r)
		following := r.Field(discovered)
		r.SetField(discovered, object.Null)
		r = following
	}
	return list
}

// The indexes of the pools.
const (
	eden = iota
	survivor
	tenured
)

func (v *vm) used(pool int) int { return int(v.Pools()[pool].Used) }
