package plan

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/kopi-jvm/kopi/internal/gc/space"
	"github.com/kopi-jvm/kopi/internal/gc/trace"
	"github.com/kopi-jvm/kopi/internal/gc/usage"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

const (
	// mostLivePercent is how full a region may be and still be worth evacuating.
	mostLivePercent = 75
	// mixedShare is the part of the pause goal that a mixed collection plans to use.
	mixedShare = 0.6
	// firstRate is a cautious guess at the bytes that are evacuated in a second. Each cycle starts from it, because a
	// byte of the emptiest regions costs several times as much as one of the fullest.
	firstRate = 50 * raw.MiB
)

// g1 is the strategy of Garbage First. The final mark ranks the old regions by their garbage. The sweep frees the dead
// regions and humongous objects, and finds the references into the others. Then each young collection also evacuates the
// best regions that are left, as many as fit the pause goal.
type g1 struct {
	cycles
	candidates []region // with the most garbage last, so that a region's rank is its index plus 1
	rebuilder  *trace.Rebuilder
	rate       float64 // live bytes of old regions for each second of a mixed pause
}

type region struct {
	start raw.Address
	live  int
}

func newG1(p *Plan) (strategy, error) {
	c := new(g1)
	var err error
	if c.regions, err = p.spaces.NewRegions(p.RegionSize()); err != nil {
		return nil, err
	}
	p.spaces.Free.Smallest = p.RegionSize() / 16
	c.init(p, c)
	return c, nil
}

// RegionSize returns the size of G1's regions.
func (p *Plan) RegionSize() int {
	usable := p.options.Usable()
	size := cmp.Or(p.options.RegionSize, max(min(usable/64, raw.MiB), usable/2048))
	return 1 << bits.Len(uint(max(size, 4*raw.PageSize, p.spaces.Old.Reserved().Size()/space.MostRegions+1)-1))
}

func (c *g1) young(r request) {
	o := c.order()
	if len(c.candidates) > 0 {
		o.Regions = c.regions
	}
	switch {
	case len(c.candidates) > 0 && c.current == nil:
		c.mixed(r, o)
	case c.isDue(r):
		c.collect("Pause Young (Concurrent Start)", true, r, o, nil)
	default:
		c.collect("Pause Young (Normal)", false, r, o, nil)
	}
}

// mixed evacuates regions along with the young generation. When the heap has no room for the copies they go to spare
// addresses beyond it, and the next collection is a full one.
func (c *g1) mixed(r request, o trace.Order) {
	g := c.spaces
	room, debt := c.copyRoom()*7/8, c.policy.Debt(c.youngUsed())
	budget := min(c.budget(), g.Free.Size()+c.policy.OldRoom(g.Old.Used())/2)
	var condemned []space.Range
	left, live, freed := len(c.candidates), 0, 0
	for ; left > 0; left-- {
		next := c.candidates[left-1]
		if live+next.live > room || freed > debt && live+next.live > budget {
			break
		}
		owned := c.regions.Owned(next.start)
		condemned, live, freed = append(condemned, owned), live+next.live, freed+owned.Size()-next.live
	}
	if live == 0 {
		c.full(r)
		return
	}
	o.LowestRank = left + 1
	c.collect("Pause Young (Mixed)", false, r, o, func(pause time.Duration) {
		for _, evacuated := range c.candidates[left:] {
			c.regions.SetRank(evacuated.start, 0)
		}
		c.free(condemned)
		c.candidates, c.work = c.candidates[:left], c.work+pause
		if left == 0 {
			c.drop()
			c.end()
		} else { // a slow pause counts at once
			rate := float64(live) / max(pause, time.Microsecond).Seconds()
			c.rate = min(rate, (c.rate+rate)/2)
			c.policy.Pace(freed)
		}
	})
}

// budget returns how many live bytes of old regions fit a pause.
func (c *g1) budget() int { return int(c.rate * mixedShare * c.options.PauseGoal.Seconds()) }

// free frees evacuated regions, with neighbours joined so that a humongous object can use them.
func (c *g1) free(dead []space.Range) {
	slices.SortFunc(dead, func(a, b space.Range) int { return cmp.Compare(a.Start, b.Start) })
	for i, r := range dead {
		if i+1 < len(dead) && dead[i+1].Start == r.End {
			dead[i+1].Start = r.Start
		} else {
			c.regions.Free(r)
		}
	}
}

func (c *g1) drop() {
	c.candidates, c.rebuilder = nil, nil
	c.regions.Clear()
	c.policy.Relax()
}

func (c *g1) run(y *cycle) {
	c.phase(y, usage.Phase{Name: "Concurrent Mark Cycle"}, func() bool {
		return c.mark(y, usage.Phase{Name: "Concurrent Mark", Detail: true}, c.collector.youngCause) &&
			c.sweep(y, usage.Phase{Name: "Concurrent Rebuild Remembered Sets and Scrub Regions", Detail: true})
	})
}

func (c *g1) marked(live []int) {
	size, old := raw.Address(1)<<c.regions.Shift, c.spaces.Unswept
	for start := raw.AlignUp(old.Start, size); start+size < old.End; start += size {
		if n := live[start/size]; n > 0 && n <= int(size)*mostLivePercent/100 {
			c.candidates = append(c.candidates, region{start, n})
		}
	}
	slices.SortFunc(c.candidates, func(a, b region) int { return cmp.Compare(b.live, a.live) })
	for i, r := range c.candidates {
		c.regions.SetRank(r.start, i+1)
	}
	c.rebuilder, c.rate = trace.NewRebuilder(c.spaces, c.regions, c.references), firstRate
}

func (c *g1) sweepSome() {
	c.spaces.Sweep(sweepStep, c.regions.Free)
	if len(c.candidates) > 0 {
		c.rebuilder.ScanTo(c.spaces.Unswept.Start)
	}
}

func (c *g1) swept() {
	if c.rebuilder = nil; len(c.candidates) == 0 {
		c.end()
	} else {
		c.policy.Pace(c.budget())
	}
}

func (c *g1) capacity() int { return c.policy.Capacity(c.spaces.Old.Used()) }
