package gc_test

import (
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kopi-jvm/kopi/internal/gc"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

// roomy never collects unless it is asked to, so the benchmarks may hold references while they allocate.
func roomy() gc.Config {
	return gc.Config{
		Collector: gc.Parallel, Processors: runtime.GOMAXPROCS(0), // which -cpu sets
		InitialHeapSize: 1200 * miB, MaxHeapSize: 1200 * miB, SurvivorRatio: 2,
	}
}

func (v *vm) tree(depth int) object.Ref {
	r := v.newPair()
	if depth > 1 {
		r.SetField(left, v.tree(depth-1))
		r.SetField(right, v.tree(depth-1))
	}
	return r
}

// replaceChains stores new chains of six pairs at random places of the table in root 0.
func (v *vm) replaceChains(random *rand.Rand, count int) {
	table := v.roots[0]
	for range count {
		head := object.Null
		for range 6 {
			r := v.newPair()
			r.SetField(left, head)
			head = r
		}
		table.Element(random.IntN(table.Length())).SetField(left, head)
	}
}

func (v *vm) oldTable(random *rand.Rand, length int) {
	v.roots[0] = v.newArray(v.array, length)
	for i := range length {
		v.roots[0].SetElement(i, v.newPair())
	}
	v.replaceChains(random, 2*length)
	v.collect(true)
}

func processorTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) // Linux always has this clock
	return time.Duration(now.Nano())
}

// measure reports the collector's best times for each unit of work, leaving out the mutator's.
func measure(b *testing.B, v *vm, full bool, units int, unit string, mutate func()) {
	b.Helper()
	best, quickest := time.Hour, time.Hour
	for b.Loop() {
		mutate()
		used, start := processorTime(), time.Now()
		v.collect(full)
		best, quickest = min(best, processorTime()-used), min(quickest, time.Since(start))
	}
	b.ReportMetric(float64(best)/float64(units), "cpu-ns/"+unit)
	b.ReportMetric(float64(quickest)/float64(units), "wall-ns/"+unit)
}

func BenchmarkYoungEmpty(b *testing.B) {
	v := newVM(b, gc.Config{MaxHeapSize: 256 * miB})
	measure(b, v, false, 1, "pause", func() { v.roots[0] = v.newPair() })
}

func BenchmarkYoungTree(b *testing.B) {
	v := newVM(b, roomy())
	measure(b, v, false, 1<<19, "object", func() { v.roots[0] = v.tree(19) })
}

func BenchmarkYoungCards(b *testing.B) {
	c := roomy()
	c.MaxTenuringThreshold = gc.ExplicitZero
	v, random := newVM(b, c), rand.New(rand.NewPCG(1, 2))
	v.oldTable(random, 400_000)
	measure(b, v, false, 10_000, "chain", func() { v.replaceChains(random, 10_000) })
}

func BenchmarkFullDense(b *testing.B) {
	v := newVM(b, roomy())
	v.roots[0] = v.tree(21)
	measure(b, v, true, 1<<21, "object", func() {})
}

func BenchmarkFullScattered(b *testing.B) {
	v, random := newVM(b, roomy()), rand.New(rand.NewPCG(1, 2))
	v.oldTable(random, 400_000)
	measure(b, v, true, 7*400_000, "object", func() { v.replaceChains(random, 100_000) })
}

// BenchmarkChurn keeps replacing parts of 100 MiB of small objects, so that all new ones are promoted and die old.
func BenchmarkChurn(b *testing.B) {
	const entries, chain = 450_000, 6
	for _, name := range slices.Sorted(maps.Keys(collectors)) {
		b.Run(name, func(b *testing.B) {
			v, random := newVM(b, gc.Config{Collector: collectors[name], MaxHeapSize: 400 * miB, Processors: runtime.GOMAXPROCS(0)}), rand.New(rand.NewPCG(1, 2))
			v.roots[1] = v.newArray(v.array, entries)
			replace := func(i int, whole bool) {
				v.roots[0] = object.Null
				if !whole {
					v.prepend(v.newPair(), left)
					head := v.roots[1].Element(i).Field(left)
					v.roots[0].SetField(left, head.Field(left).Field(left))
					head.SetField(left, v.roots[0])
					return
				}
				for range chain {
					v.prepend(v.newPair(), left)
				}
				v.roots[1].Element(i).SetField(left, v.roots[0])
			}
			for i := range entries {
				entry := v.newPair()
				v.roots[1].SetElement(i, entry)
				replace(i, true)
			}
			start := processorTime()
			for i := 0; b.Loop(); i++ {
				if replace(random.IntN(entries), i%2 == 0); i%4096 == 0 {
					v.poll()
				}
			}
			b.ReportMetric(float64(processorTime()-start)/float64(b.N), "cpu-ns/op")
			b.ReportMetric(float64(v.Collectors()[1].Count), "major")
		})
	}
}
