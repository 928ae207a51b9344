package serial

import (
	"time"

	"github.com/kopi-jvm/kopi/internal/gc/sizing"
	"github.com/kopi-jvm/kopi/internal/gc/trace"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

const allocationFailure = "Allocation Failure"

// request says why a collection runs.
type request struct {
	cause     string
	size      int // of the allocation that failed, or 0. Only then does the cost of the collection steer the sizes.
	clearSoft bool
}

// CollectFor collects as much as it takes to allocate one object, and returns 0 if nothing is enough.
func (p *Plan) CollectFor(size int) raw.Address {
	r := request{cause: allocationFailure, size: size}
	if !p.startsOld(size) && !p.wantsFull() {
		p.young(r)
		if a := p.Allocate(size); a != 0 {
			return a
		}
	}
	// Soft references are cleared before any OutOfMemoryError, even one that is certain.
	r.clearSoft = !p.policy.Fits(size)
	p.full(r)
	if !p.fits(size) && p.references.KeptSoft() {
		r.clearSoft = true
		p.full(r)
	}
	if !p.fits(size) {
		return 0
	}
	return p.Allocate(size)
}

// Collect collects on request. A young collection becomes a full one if the old generation is due for it.
func (p *Plan) Collect(full bool, cause string) {
	eden := p.spaces.Eden
	top := eden.Top()
	if full || p.wantsFull() {
		p.full(request{cause: cause})
	} else {
		p.young(request{cause: cause})
	}
	switch {
	case p.options.Verify:
		// Under stress, new objects would at once cover the poison that stale references should hit.
		if int(top-eden.Top()) < eden.Capacity()/2 {
			eden.SkipTo(top)
		}
	case full:
		p.releaseFreePages()
	}
}

// CollectSoft runs a full collection that keeps nothing for a soft reference.
func (p *Plan) CollectSoft(cause string) { p.full(request{cause: cause, clearSoft: true}) }

func (p *Plan) wantsFull() bool {
	return p.policy.WantsFull(p.spaces.Old.Used(), p.spaces.Eden.Used()+p.spaces.From.Used())
}

func (p *Plan) fits(size int) bool {
	return p.policy.Fits(size) && p.policy.Fits(p.spaces.Old.Used()+size)
}

func (p *Plan) young(r request) {
	p.pause(false, r, func(start time.Time) {
		g := p.spaces
		survival := trace.Scavenge(g, p.host, p.references, p.tenuringAge)
		p.policy.Promoted(survival.Promoted)
		if r.size > 0 {
			p.policy.AdaptYoung(cost(start, p.lastEnd), survival.Promoted+g.From.Used(), g.Old.Used())
		}
		p.resize()
		p.chooseTenuringAge(survival)
	})
}

// chooseTenuringAge promotes from the age at which the survivors fill half of their space.
func (p *Plan) chooseTenuringAge(s trace.Survival) {
	total := 0
	for p.tenuringAge = 0; p.tenuringAge < p.options.MaxTenuringAge; p.tenuringAge++ {
		if total += s.ByAge[p.tenuringAge]; total > p.spaces.To.Capacity()/2 {
			return
		}
	}
}

func (p *Plan) full(r request) {
	p.pause(true, r, func(start time.Time) {
		marking := trace.Mark(p.spaces, p.host, p.references)
		trace.Compact(p.spaces, marking, p.options.Usable())
		live := p.spaces.Old.Used()
		if r.size > 0 && p.fits(r.size) {
			p.policy.AdaptOld(cost(start, p.lastFullEnd))
			if p.startsOld(r.size) && r.size < p.options.PretenureSize {
				p.policy.AdaptYoung(cost(start, p.lastEnd), 0, live)
			}
			live += r.size
		}
		p.policy.ResizeOld(live, time.Since(start))
		p.resize()
		p.host.Unload(marking.IsLive)
	})
	p.lastFullEnd = p.lastEnd
}

func cost(start, periodStart time.Time) sizing.Cost {
	now := time.Now()
	return sizing.Cost{Pause: now.Sub(start), Period: now.Sub(periodStart)}
}

// pause wraps a collection in what both kinds need.
func (p *Plan) pause(full bool, r request, collect func(start time.Time)) {
	p.verify("before", full)
	p.Record(full, r.cause, func() {
		softMillis := int64(p.options.Usable()-p.usedAfter) / raw.MiB * p.options.SoftMillisPerMiB
		if r.clearSoft {
			softMillis = -1
		}
		p.references.Begin(softMillis)
		collect(time.Now())
		p.references.End(time.Since(p.created).Milliseconds())
		p.usedAfter = int(p.Used())
	})
	p.verify("after", full)
	p.lastEnd = time.Now()
}

func (p *Plan) verify(when string, full bool) {
	if !p.options.Verify {
		return
	}
	kind := " a young collection"
	if full {
		kind = " a full collection"
	}
	trace.Verify(p.spaces, p.host, p.references, when+kind)
}

// resize gives the spaces the sizes that the policy wants. Eden is empty.
func (p *Plan) resize() {
	g := p.spaces
	eden, survivor := p.policy.Young(g.Old.Used(), g.From.Used())
	g.Old.Resize(p.policy.Old())
	g.Eden.Resize(eden)
	g.From.Resize(survivor)
	g.To.Resize(survivor)
	p.survivors.Store(g.From)
}

// releaseFreePages also gives back the free pages within the spaces' capacities, which a program that keeps allocating
// would soon touch again.
func (p *Plan) releaseFreePages() {
	var old, eden, survivor int
	if o := &p.options; o.KeepInitial {
		old = o.InitialOld
		eden, survivor = o.Split(o.InitialYoung)
	}
	p.spaces.Old.Release(old)
	p.spaces.Eden.Release(eden)
	p.spaces.From.Release(survivor)
	p.spaces.To.Release(survivor)
}
