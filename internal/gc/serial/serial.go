// Package serial is the plan of the Serial collector: one thread copies the young generation, and marks and compacts
// the whole heap.
//
// It imports space, trace, sizing and usage. The capacities of Old, Eden and one survivor space never add up to more
// than Limits.Usable, and Old reserves addresses for all of that. So promotion can't fail, and a full collection leaves
// the young spaces empty.
package serial

import (
	"sync/atomic"
	"time"

	"github.com/kopi-jvm/kopi/internal/gc/sizing"
	"github.com/kopi-jvm/kopi/internal/gc/space"
	"github.com/kopi-jvm/kopi/internal/gc/trace"
	"github.com/kopi-jvm/kopi/internal/gc/usage"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// A TLAB is zeroed when it is handed out, so it should fit the processor's cache. Many threads should fit Eden.
const (
	smallestTLAB = 2 * raw.KiB
	largestTLAB  = 128 * raw.KiB
	tlabsInEden  = 64
)

// Options are the settings of the plan, with all defaults applied.
type Options struct {
	sizing.Limits
	PretenureSize    int // objects of at least this size start old
	MaxTenuringAge   int
	SoftMillisPerMiB int64 // how long an unused soft reference is kept, for each free MiB
	Verify           bool
	Log              func(usage.Event)
}

// Plan is a heap that the Serial collector manages.
type Plan struct {
	*usage.Recorder

	options     Options
	host        trace.Host
	references  *trace.References
	spaces      *space.Generations
	survivors   atomic.Pointer[space.Bump] // spaces.From, for readers that a pause does not stop
	policy      *sizing.Policy
	tenuringAge int
	usedAfter   int // by the last collection

	created, lastEnd, lastFullEnd time.Time
}

// New maps the heap and sets the write barrier.
func New(o Options, host trace.Host, references *trace.References) (*Plan, error) {
	eden, survivor := o.Split(o.MaxYoung)
	spaces, err := space.NewGenerations(o.Usable(), eden, survivor, o.Verify)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	p := &Plan{
		options: o, host: host, references: references, spaces: spaces, policy: sizing.NewPolicy(o.Limits),
		tenuringAge: o.MaxTenuringAge, created: now, lastEnd: now, lastFullEnd: now,
	}
	p.resize()
	pools := []string{"Eden Space", "Survivor Space", "Tenured Gen"}
	p.Recorder = usage.NewRecorder(
		usage.Collector{Name: "Copy", Pools: pools[:2]}, usage.Collector{Name: "MarkSweepCompact", Pools: pools}, p.measure, o.Log)
	object.Barrier = object.Barriers{CardTable: spaces.Cards.Base}
	return p, nil
}

// Close unmaps the heap.
func (p *Plan) Close() error { return p.spaces.Close() }

// Contains reports whether a lies in the heap's addresses.
func (p *Plan) Contains(a raw.Address) bool { return p.spaces.Contains(a) }

// IsYoung reports whether an address of the heap lies in the young generation.
func (p *Plan) IsYoung(a raw.Address) bool { return object.RefAt(a) >= p.spaces.FirstYoung() }

// MaxTLAB returns the size of the largest TLAB, and so of the largest object that should go through one.
func (p *Plan) MaxTLAB() int {
	size := min(max(p.spaces.Eden.Capacity()/tlabsInEden, smallestTLAB), largestTLAB, p.options.PretenureSize-1)
	return size &^ (object.Alignment - 1)
}

// NewTLAB returns at least minimum zeroed bytes of Eden, or zeros.
func (p *Plan) NewTLAB(minimum, desired int) (start, end raw.Address) {
	minimum = raw.AlignUp(minimum, object.Alignment)
	r := p.spaces.Eden.Allocate(minimum, max(minimum, min(desired, p.MaxTLAB())&^(object.Alignment-1)))
	return r.Start, r.End
}

// Allocate returns zeroed memory for one object, or 0.
func (p *Plan) Allocate(size int) raw.Address {
	if p.startsOld(size) {
		return p.spaces.AllocateOld(size)
	}
	return p.spaces.Eden.Allocate(size, size).Start
}

func (p *Plan) startsOld(size int) bool {
	return size >= p.options.PretenureSize || size > p.spaces.Eden.Capacity()/2
}

// Max returns the most that objects may take.
func (p *Plan) Max() uint64 { return uint64(p.options.Usable()) }

// Committed returns what objects may take at the present sizes.
func (p *Plan) Committed() uint64 {
	return uint64(p.spaces.Eden.Capacity() + p.survivors.Load().Capacity() + p.spaces.Old.Capacity())
}

// Used returns what objects and TLABs take.
func (p *Plan) Used() uint64 {
	return uint64(p.spaces.Eden.Used() + p.survivors.Load().Used() + p.spaces.Old.Used())
}

func (p *Plan) measure() []usage.Usage {
	of := func(s *space.Bump, initial, limit int) usage.Usage {
		used := s.Used()
		committed := max(used, s.Capacity())
		return usage.Usage{Init: uint64(initial), Used: uint64(used), Committed: uint64(committed), Max: uint64(max(committed, limit))}
	}
	o := &p.options
	eden, survivor := o.Split(o.InitialYoung)
	maxEden, maxSurvivor := o.Split(o.MaxYoung)
	return []usage.Usage{
		of(p.spaces.Eden, eden, maxEden), of(p.survivors.Load(), survivor, maxSurvivor), of(p.spaces.Old, o.InitialOld, o.MaxOld),
	}
}
