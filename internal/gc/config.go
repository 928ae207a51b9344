package gc

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/kopi-jvm/kopi/internal/gc/plan"
	"github.com/kopi-jvm/kopi/internal/gc/sizing"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Config holds the user's choices, under the names of their flags. Zero means the default everywhere.
type Config struct {
	Collector  *Collector
	Memory     uint64 // of the machine or container
	Processors int

	InitialHeapSize, MaxHeapSize           uint64
	NewSize, MaxNewSize                    uint64
	PretenureSizeThreshold                 uint64
	MaxRAMPercentage, InitialRAMPercentage float64
	SurvivorRatio, NewRatio                int
	ParallelGCThreads, ConcGCThreads       int
	MaxGCPauseMillis                       int
	G1HeapRegionSize                       uint64
	// These take ExplicitZero for a user's 0. The last is CMSInitiatingOccupancyFraction or InitiatingHeapOccupancyPercent.
	MaxTenuringThreshold, SoftRefLRUPolicyMSPerMB, GCTimeRatio, OccupancyPercent int

	// Verify checks the heap before and after each collection, and poisons freed memory.
	Verify bool
	// StopTheWorld runs a pause for a concurrent collector's own thread, as a caller of Collect would.
	StopTheWorld func(pause func())
	// Log, if set, is called after each pause, with the world still stopped.
	Log func(Event)
	// LogPhase, if set, is called on a concurrent collector's own thread.
	LogPhase func(Phase)
}

// ExplicitZero stands for 0 in the settings where 0 is a valid choice but not the default.
const ExplicitZero = -1

const (
	defaultInitialHeap   = 15 * raw.MiB // with the default ratios, an Eden of 4 MiB
	defaultYoung         = defaultInitialHeap / (defaultNewRatio + 1)
	defaultRAMPercentage = 25
	// smallMachineHeap is the default maximum where that is at most half of the memory, but more than the percentage.
	smallMachineHeap     = 128 * raw.MiB
	defaultNewRatio      = 2
	defaultSurvivorRatio = 8
	defaultSoftMillis    = 1000
	defaultPauseMillis   = 50
	mostThreads          = 256

	smallestMaxHeap     = 2 * raw.MiB
	smallestInitialHeap = raw.MiB
	granule             = 64 * raw.KiB
	smallestYoung       = 3 * granule

	largestHeap = plan.AddressSpace - 512*raw.MiB
)

func (c Config) check() error {
	switch {
	case max(c.MaxHeapSize, c.InitialHeapSize) > uint64(raw.HeapLimit):
		return fmt.Errorf("the heap can't be larger than %d GiB, because references are 32 bits wide", raw.HeapLimit/raw.GiB)
	case c.MaxHeapSize != 0 && c.MaxHeapSize < smallestMaxHeap:
		return fmt.Errorf("too small maximum heap: it must be at least %d MiB", smallestMaxHeap/raw.MiB)
	case c.InitialHeapSize != 0 && c.InitialHeapSize < smallestInitialHeap:
		return fmt.Errorf("too small initial heap: it must be at least %d MiB", smallestInitialHeap/raw.MiB)
	case c.MaxHeapSize != 0 && c.InitialHeapSize > c.MaxHeapSize:
		return errors.New("initial heap size set to a larger value than the maximum heap size")
	case c.MaxHeapSize == 0 && c.Memory == 0:
		return errors.New("a maximum heap size is needed, because the size of the machine's memory is unknown")
	case !isPercentage(c.MaxRAMPercentage) || !isPercentage(c.InitialRAMPercentage):
		return errors.New("MaxRAMPercentage and InitialRAMPercentage must be between 0 and 100")
	case min(c.NewRatio, c.SurvivorRatio) < 0 || max(c.NewRatio, c.SurvivorRatio) > math.MaxInt32:
		return fmt.Errorf("NewRatio and SurvivorRatio must be between 1 and %d", math.MaxInt32)
	case c.MaxTenuringThreshold < ExplicitZero || c.MaxTenuringThreshold > object.MaxAge+1: // scripts for HotSpot pass 16
		return fmt.Errorf("MaxTenuringThreshold of %d is invalid: it must be between 0 and %d", c.MaxTenuringThreshold, object.MaxAge)
	case c.SoftRefLRUPolicyMSPerMB < ExplicitZero:
		return errors.New("SoftRefLRUPolicyMSPerMB can't be negative")
	case c.OccupancyPercent < ExplicitZero || c.OccupancyPercent > 100:
		return errors.New("the occupancy at which a concurrent cycle starts must be between 0 and 100")
	case min(c.ParallelGCThreads, c.ConcGCThreads, c.MaxGCPauseMillis) < 0 || c.GCTimeRatio < ExplicitZero:
		return errors.New("ParallelGCThreads, ConcGCThreads, MaxGCPauseMillis and GCTimeRatio can't be negative")
	}
	return nil
}

func isPercentage(p float64) bool { return p >= 0 && p <= 100 }

// options applies the defaults to a Config that has passed check.
func (c Config) options() plan.Options {
	o := plan.Options{
		Limits:           c.limits(),
		PretenureSize:    int(min(cmp.Or(c.PretenureSizeThreshold, math.MaxInt), math.MaxInt)),
		MaxTenuringAge:   min(max(cmp.Or(c.MaxTenuringThreshold, object.MaxAge), 0), object.MaxAge),
		SoftMillisPerMiB: int64(min(max(cmp.Or(c.SoftRefLRUPolicyMSPerMB, defaultSoftMillis), 0), math.MaxInt32)),
		OccupancyPercent: -1, RegionSize: int(min(c.G1HeapRegionSize, raw.GiB)),
		Verify: c.Verify, StopTheWorld: c.StopTheWorld, Log: c.Log, LogPhase: c.LogPhase,
	}
	o.Workers, o.ConcurrentWorkers = c.threads()
	if c.OccupancyPercent != 0 {
		o.OccupancyPercent = max(c.OccupancyPercent, 0)
	}
	if c.GCTimeRatio != 0 {
		o.TimeShare = 1 / float64(1+max(c.GCTimeRatio, 0))
	}
	switch o.PauseGoal = c.PauseGoal(); {
	case c.NewSize != 0:
	case o.PauseGoal != 0:
		o.MinYoung = min(o.InitialYoung, defaultYoung)
	case !o.KeepInitial: // the first Eden is larger, so that the shortest runs never collect
		o.MinYoung = min(o.InitialYoung, defaultYoung/2)
	}
	if o.LogPhase == nil {
		o.LogPhase = func(Phase) {}
	}
	return o
}

// threads returns the most threads that work in a pause, and beside the program. Past eight processors, memory is the limit.
func (c Config) threads() (parallel, concurrent int) {
	n := max(c.Processors, 1)
	parallel = min(cmp.Or(c.ParallelGCThreads, min(n, 8+(n-8)*5/8)), mostThreads)
	return parallel, min(cmp.Or(c.ConcGCThreads, max((parallel+2)/4, 1)), mostThreads)
}

// PauseGoal returns how long a young or mixed pause should take at most, or 0.
func (c Config) PauseGoal() time.Duration {
	if c.Collector != nil && c.Collector.IsConcurrent() && c.MaxGCPauseMillis == 0 {
		return defaultPauseMillis * time.Millisecond
	}
	return time.Duration(min(c.MaxGCPauseMillis, math.MaxInt32)) * time.Millisecond
}

// limits settles sizes that conflict in the order: maximum heap, initial heap, young generation.
func (c Config) limits() sizing.Limits {
	ofMemory := func(percentage float64) uint64 { return uint64(float64(c.Memory) * percentage / 100) }
	clamp := func(size uint64, low, high int) int {
		return raw.AlignUp(max(int(min(size, uint64(high))), low), granule)
	}

	byMemory := ofMemory(c.MaxRAMPercentage)
	if c.MaxRAMPercentage == 0 {
		byMemory = max(ofMemory(defaultRAMPercentage), min(c.Memory/2, smallMachineHeap))
	}
	chosenInitial := cmp.Or(c.InitialHeapSize, ofMemory(c.InitialRAMPercentage))
	maxHeap := clamp(cmp.Or(c.MaxHeapSize, max(byMemory, chosenInitial)), smallestMaxHeap, largestHeap)
	initialHeap := clamp(cmp.Or(chosenInitial, defaultInitialHeap), smallestInitialHeap, maxHeap)

	parts := cmp.Or(c.NewRatio, defaultNewRatio) + 1
	maxYoung := clamp(max(cmp.Or(c.MaxNewSize, uint64(maxHeap/parts)), c.NewSize), smallestYoung, min(maxHeap-granule, plan.AddressSpace-maxHeap))
	initialYoung := clamp(cmp.Or(c.NewSize, uint64(initialHeap/parts)), smallestYoung, maxYoung)
	maxOld := maxHeap - maxYoung
	initialOld := initialHeap - initialYoung
	if chosenInitial == 0 {
		initialOld = initialHeap - initialHeap/parts
	}
	initialOld = clamp(uint64(max(initialOld, 0)), granule, maxOld)
	initialYoung = max(initialYoung, initialHeap-maxOld)
	return sizing.Limits{
		InitialYoung: initialYoung, MinYoung: initialYoung, MaxYoung: maxYoung,
		InitialOld: initialOld, MaxOld: maxOld,
		SurvivorRatio: cmp.Or(c.SurvivorRatio, defaultSurvivorRatio),
		KeepInitial:   chosenInitial != 0,
	}
}
