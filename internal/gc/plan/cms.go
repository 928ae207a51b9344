package plan

import (
	"github.com/kopi-jvm/kopi/internal/gc/space"
	"github.com/kopi-jvm/kopi/internal/gc/usage"
)

// cms is the strategy of Concurrent Mark Sweep: old objects stay in place, and promotion fills the holes between them.
type cms struct{ cycles }

func newCMS(p *Plan) (strategy, error) {
	c := new(cms)
	p.spaces.Free.Smallest = space.SmallestHole
	c.init(p, c)
	return c, nil
}

func (c *cms) young(r request) {
	if c.isDue(r) {
		c.collect("Pause Initial Mark", true, r, c.order(), nil)
	} else {
		c.collect("Pause Young", false, r, c.order(), nil)
	}
}

func (c *cms) run(y *cycle) {
	if c.mark(y, usage.Phase{Name: "Concurrent Mark"}, "CMS Final Remark") {
		c.sweep(y, usage.Phase{Name: "Concurrent Sweep"})
	}
}

func (c *cms) marked([]int)  {}
func (c *cms) sweepSome()    { c.spaces.Sweep(sweepStep, c.spaces.Free.Add) }
func (c *cms) drop()         {}
func (c *cms) swept()        { c.end() }
func (c *cms) capacity() int { return max(c.policy.Old(), c.spaces.Old.Used()) }
