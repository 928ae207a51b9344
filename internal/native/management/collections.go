package management

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/gc"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// A collection is what a GcInfo reports. Its Before and After cover all pools.
type collection struct {
	gc.Event
	number uint64 // among those of its collector, from 1
}

type outsideUsage [len(outside)]gc.Usage

func measureOutside() (all outsideUsage) {
	for i, o := range outside {
		all[i] = o.measure()
	}
	return all
}

// around has the usage outside the heap before and after the last pause of each collector. It is kept
// from the start, since a program may ask about a collection that ran before it used any bean.
var around [3]struct{ before, after outsideUsage }

// unloading is the usage before the pause in progress freed any class, if it did.
var unloading *outsideUsage

// BeforeUnloading is called after each marking, before any class is freed.
func BeforeUnloading() {
	mu.Lock()
	defer mu.Unlock()
	unloading = new(measureOutside())
}

// Collected is called at the end of each collection, with the world still stopped.
func Collected(e gc.Event) {
	mu.Lock()
	defer mu.Unlock()
	now, collector := measureOutside(), e.Collector
	around[collector].before, around[collector].after, unloading = *cmp.Or(unloading, &now), now, nil
	l := current.Load()
	if l == nil || l.managers[collector].collector != collector {
		return
	}
	m := l.managers[collector]
	c := m.lastCollection()
	for i, p := range l.pools {
		if !p.inHeap() {
			p.observe(c.Before[i])
		}
		p.level.gauge(c.Before[i])
		p.level.gauge(c.After[i])
	}
	for _, p := range m.pools {
		p.left.count(c.After[p.index])
	}
	if m.notifies {
		post(func(t *thread.Thread) error { return m.notify(t, c) })
	}
}

// lastCollection has the number 0 if there was none. The caller holds mu.
func (m *manager) lastCollection() collection {
	stats, other := heap.Java.Collectors()[m.collector], &around[m.collector]
	c := collection{stats.Last, stats.Count}
	c.Before, c.After = slices.Concat(c.Before, other.before[:]), slices.Concat(c.After, other.after[:])
	return c
}

// span returns when the collection began and ended, in milliseconds since the VM started.
func (c *collection) span() (start, end int64) {
	since := c.Start.Sub(config.Start)
	return since.Milliseconds(), (since + c.Duration).Milliseconds()
}

// extraAttribute is C's jmmExtAttributeInfo.
type extraAttribute struct {
	name        raw.Address
	kind        byte
	description raw.Address
}

var threadCountAttribute = sync.OnceValue(func() extraAttribute {
	arena := new(metaspace.Arena)
	text := func(s string) raw.Address { return raw.AddressOfSlice(metaspace.Clone(arena, []byte(s+"\x00"))) }
	return extraAttribute{text("GcThreadCount"), 'I', text("Number of GC threads")}
})

func getExtraAttributeInfo(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	room := raw.Slice[extraAttribute](a.Skip(1).Address(), a.Int())
	return thread.Int(copy(room, []extraAttribute{threadCountAttribute()})), nil
}

// gcStat is C's jmmGCStat.
type gcStat struct {
	number        uint64
	start, end    int64
	before, after handle.Handle
	extraRoom     int32
	extras        raw.Address
	extraCount    int32
}

func getLastCollection(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	m, err := collectorOf(a.Handle())
	if err != nil {
		return thread.Void, err
	}
	mu.Lock()
	c := m.lastCollection()
	mu.Unlock()
	stat := raw.At[gcStat](a.Address())
	if stat.number = c.number; c.number == 0 {
		return thread.Void, nil
	}
	stat.start, stat.end = c.span()
	stat.extraCount = int32(copy(raw.Slice[uint64](stat.extras, int(stat.extraRoom)), []uint64{uint64(c.Workers)}))
	usage := func(u gc.Usage) (handle.Handle, error) { return newUsage(t, u) }
	if err := fill(t, stat.before, c.Before, usage); err != nil {
		return thread.Void, err
	}
	return thread.Void, fill(t, stat.after, c.After, usage)
}

func setCollectionNotifications(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	m, err := collectorOf(a.Handle())
	if err != nil {
		return thread.Void, err
	}
	mu.Lock()
	m.notifies = a.Bool()
	mu.Unlock()
	return thread.Void, startNotifier(t)
}

// notify tells the listeners of a collector's bean about a collection.
func (m *manager) notify(t *thread.Thread, c collection) error {
	const infoClass, builder = "com/sun/management/GcInfo", "Lcom/sun/management/internal/GcInfoBuilder;"
	const usages, text = "[L" + usageClass + ";", "Ljava/lang/String;"
	self := thread.Object(m.handle())
	infoBuilder, err := lang.Invoke(t, "getGcInfoBuilder", "()"+builder, self)
	if err != nil {
		return err
	}
	start, end := c.span()
	args := []thread.Value{infoBuilder, thread.Long(c.number), thread.Long(start), thread.Long(end)}
	for _, all := range [...][]gc.Usage{c.Before, c.After} {
		array, err := newArray(t, usageClass, all, func(u gc.Usage) (handle.Handle, error) { return newUsage(t, u) })
		if err != nil {
			return err
		}
		args = append(args, thread.Object(array))
	}
	extras, err := lang.NewArrayOf(t, lang.Classes.ObjectArray, []int{c.Workers}, func(n int) (handle.Handle, error) {
		return load.Box(t, classfile.Int, thread.Int(n))
	})
	if err != nil {
		return err
	}
	info, err := load.New(t, infoClass, "("+builder+"JJJ"+usages+usages+"[Ljava/lang/Object;)V", append(args, thread.Object(extras))...)
	if err != nil {
		return err
	}

	action := [...]string{"end of minor GC", "end of major GC", "end of concurrent GC pause"}[c.Collector]
	args = []thread.Value{self, thread.Long(time.Now().UnixMilli())}
	for _, part := range [...]string{m.name, action, cmp.Or(c.Cause, "No GC")} {
		s, err := lang.NewString(t, part)
		if err != nil {
			return err
		}
		args = append(args, thread.Object(s))
	}
	_, err = lang.Invoke(t, "createGCNotification", "(J"+text+text+text+"L"+infoClass+";)V", append(args, thread.Object(info))...)
	return err
}
