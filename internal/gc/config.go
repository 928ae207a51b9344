package gc

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/kopi-jvm/kopi/internal/gc/serial"
	"github.com/kopi-jvm/kopi/internal/gc/sizing"
	"github.com/kopi-jvm/kopi/internal/gc/space"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Config holds the user's choices, under the names of their flags. Zero means the default everywhere.
type Config struct {
	Memory uint64 // of the machine or container

	InitialHeapSize, MaxHeapSize           uint64
	NewSize, MaxNewSize                    uint64
	PretenureSizeThreshold                 uint64
	MaxRAMPercentage, InitialRAMPercentage float64
	SurvivorRatio, NewRatio                int
	// These two take ExplicitZero for a user's 0.
	MaxTenuringThreshold, SoftRefLRUPolicyMSPerMB int

	// Verify checks the heap before and after each collection, and poisons freed memory.
	Verify bool
	// Log, if set, is called after each collection, with the world still stopped.
	Log func(Event)
}

// ExplicitZero stands for 0 in the settings where 0 is a valid choice but not the default.
const ExplicitZero = -1

const (
	defaultInitialHeap   = 15 * raw.MiB // with the default ratios, an Eden of 4 MiB
	defaultRAMPercentage = 25
	// smallMachineHeap is the default maximum where that is at most half of the memory, but more than the percentage.
	smallMachineHeap     = 128 * raw.MiB
	defaultNewRatio      = 2
	defaultSurvivorRatio = 8
	defaultSoftMillis    = 1000

	smallestMaxHeap     = 2 * raw.MiB
	smallestInitialHeap = raw.MiB
	granule             = 64 * raw.KiB
	smallestYoung       = 3 * granule

	// addressSpace holds the whole heap's size for the old generation, and the young generation's besides.
	addressSpace = int(raw.HeapLimit-raw.NearLimit) - space.Padding
	largestHeap  = addressSpace - 512*raw.MiB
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
	}
	return nil
}

func isPercentage(p float64) bool { return p >= 0 && p <= 100 }

// options applies the defaults to a Config that has passed check.
func (c Config) options() serial.Options {
	return serial.Options{
		Limits:           c.limits(),
		PretenureSize:    int(min(cmp.Or(c.PretenureSizeThreshold, math.MaxInt), math.MaxInt)),
		MaxTenuringAge:   min(max(cmp.Or(c.MaxTenuringThreshold, object.MaxAge), 0), object.MaxAge),
		SoftMillisPerMiB: int64(min(max(cmp.Or(c.SoftRefLRUPolicyMSPerMB, defaultSoftMillis), 0), math.MaxInt32)),
		Verify:           c.Verify,
		Log:              c.Log,
	}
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
	maxYoung := clamp(max(cmp.Or(c.MaxNewSize, uint64(maxHeap/parts)), c.NewSize), smallestYoung, min(maxHeap-granule, addressSpace-maxHeap))
	initialYoung := clamp(cmp.Or(c.NewSize, uint64(initialHeap/parts)), smallestYoung, maxYoung)
	maxOld := maxHeap - maxYoung
	initialOld := initialHeap - initialYoung
	if chosenInitial == 0 {
		initialOld = initialHeap - initialHeap/parts
	}
	initialOld = clamp(uint64(max(initialOld, 0)), granule, maxOld)
	return sizing.Limits{
		InitialYoung: max(initialYoung, initialHeap-maxOld), MaxYoung: maxYoung,
		InitialOld: initialOld, MaxOld: maxOld,
		SurvivorRatio: cmp.Or(c.SurvivorRatio, defaultSurvivorRatio),
		KeepInitial:   chosenInitial != 0,
	}
}
