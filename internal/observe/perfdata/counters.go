package perfdata

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/gc"
	"github.com/kopi-jvm/kopi/internal/gc/usage"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/native/misc"
	"github.com/kopi-jvm/kopi/internal/native/system"
	"github.com/kopi-jvm/kopi/internal/native/threads"
)

// describe writes the counters that never change. A tick is a nanosecond.
func (b *buffer) describe() {
	const longest, capabilities = 4096, 64
	fixed := func(name, value string) { b.text(name, constant, min(len(value), longest), value) }
	o, properties := config.Options, system.InitialProperties()
	properties["java.version"] = config.JDK.Version
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		if strings.HasPrefix(key, "java.vm.") || key == "java.version" || key == "java.home" || key == "java.class.path" {
			fixed("java.property."+key, properties[key])
		}
	}
	fixed("sun.rt.javaCommand", properties["sun.java.command"])
	fixed("java.rt.vmArgs", strings.Join(o.Arguments, " "))
	fixed("java.rt.vmFlags", "")
	attachable := "1"
	if o.DisableAttachMechanism {
		attachable = "0"
	}
	fixed("sun.rt.jvmCapabilities", attachable+strings.Repeat("0", capabilities-1))
	fixed("sun.gc.policy.name", heap.Java.Collector().Name)
	for i, c := range heap.Java.Collectors() {
		fixed("sun.gc.collector."+strconv.Itoa(i)+".name", c.Name)
	}
	b.number("sun.os.hrt.frequency", hertz, int64(time.Second))
	b.number("sun.rt.createVmBeginTime", none, config.Start.UnixMilli())
	b.number("sun.gc.policy.maxTenuringThreshold", none, int64(o.MaxTenuringThreshold))
	// Kopi has no shared archive of classes, and no space for them apart from Metaspace.
	for name := range strings.FieldsSeq("java.cls.sharedLoadedClasses java.cls.sharedUnloadedClasses sun.cls.sharedLoadedBytes sun.cls.sharedUnloadedBytes") {
		b.number(name, none, 0)
	}
	b.space("sun.gc.compressedclassspace", gc.Usage{})
}

// refresh writes the counters that change. None of them needs a thread to stop.
func (b *buffer) refresh() {
	b.number("sun.os.hrt.ticks", ticks, int64(time.Since(config.Start)))
	b.refreshHeap()

	loaded, gone := load.Counts()
	totals := load.Totals()
	b.number("java.cls.loadedClasses", events, int64(loaded+gone))
	b.number("java.cls.unloadedClasses", events, int64(gone))
	b.number("sun.cls.loadedBytes", bytes, int64(totals.Loaded))
	b.number("sun.cls.unloadedBytes", bytes, int64(totals.Unloaded))
	b.number("sun.cls.time", ticks, int64(totals.Time))
	b.number("java.ci.totalTime", ticks, int64(code.CompileTime()))
	b.number("sun.ci.totalCompiles", events, code.Compilations())

	census := threads.TakeCensus()
	b.number("java.threads.live", none, int64(census.Live))
	b.number("java.threads.daemon", none, int64(census.Daemons))
	b.number("java.threads.livePeak", none, int64(census.Peak))
	b.number("java.threads.started", events, int64(census.Started))
	for _, c := range misc.Counters() {
		b.set(c)
	}
}

func (b *buffer) refreshHeap() {
	const young, old, causeSize = "sun.gc.generation.0", "sun.gc.generation.1", 80
	pools := heap.Java.Pools()
	eden, survivor, tenured := pools[0].Usage, pools[1].Usage, pools[2].Usage
	empty := survivor
	empty.Used = 0
	b.space(young, gc.Usage{Init: eden.Init + 2*survivor.Init, Used: eden.Used + survivor.Used,
		Committed: eden.Committed + 2*survivor.Committed, Max: eden.Max + 2*survivor.Max})
	b.space(young+".space.0", eden)
	b.space(young+".space.1", empty)
	b.space(young+".space.2", survivor)
	b.space(old, tenured)
	b.space(old+".space.0", tenured)
	used, committed, _ := metaspace.Usage()
	b.space("sun.gc.metaspace", gc.Usage{Used: uint64(used), Committed: uint64(committed), Max: metaspace.Capacity})

	var collectors [3]usage.Collector // young, full and concurrent
	copy(collectors[:], heap.Java.Collectors())
	var last gc.Event
	for i, c := range collectors {
		b.number("sun.gc.collector."+strconv.Itoa(i)+".invocations", events, int64(c.Count))
		b.number("sun.gc.collector."+strconv.Itoa(i)+".time", ticks, int64(c.Time))
		if c.Last.Start.After(last.Start) {
			last = c.Last
		}
	}
	b.text("sun.gc.lastCause", variable, causeSize, cmp.Or(last.Cause, last.Name, "No GC"))
}

func (b *buffer) space(name string, u gc.Usage) {
	b.number(name+".used", bytes, int64(u.Used))
	b.number(name+".capacity", bytes, int64(u.Committed))
	b.number(name+".minCapacity", bytes, int64(u.Init))
	b.number(name+".maxCapacity", bytes, int64(u.Max))
}
