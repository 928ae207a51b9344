// Package sizing decides how large the generations are, trading memory against the time spent in collection.
//
// It imports only raw, and touches no memory. The generations share one budget, Limits.Usable: the old one takes from
// the young one's share when live data needs it, so promotion and compaction always have room.
package sizing

import (
	"time"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Limits are the bounds on the generations, in bytes. The young sizes count both survivor spaces.
type Limits struct {
	InitialYoung, MaxYoung int
	InitialOld, MaxOld     int
	SurvivorRatio          int
	// KeepInitial says that the user chose the initial size, whose pages are then never given back.
	KeepInitial bool
}

// Split divides a young generation into Eden and one of the two survivor spaces.
func (l Limits) Split(young int) (eden, survivor int) {
	survivor = wholePages(young / (l.SurvivorRatio + 2))
	return young - 2*survivor, survivor
}

// Usable returns the most that objects may take, which is all but one survivor space.
func (l Limits) Usable() int {
	eden, survivor := l.Split(l.MaxYoung)
	return l.MaxOld + eden + survivor
}

func wholePages(size int) int { return size &^ (raw.PageSize - 1) }

const (
	// youngShare is the share of the time that young collections may take before a small young generation grows.
	// A generation that is large next to the old objects needs a proportionally larger share.
	youngShare = 0.03
	// smallHeap is added to the size of the old objects wherever a size is made proportional to it.
	smallHeap = 8 * raw.MiB
	// The free part of the old generation, relative to its objects, follows the share of the time that full collections take.
	minSlack, maxSlack, slackPerShare = 0.4, 1.5, 10
	// A heap with less than 1/exhaustedPart free is exhausted, since it would do little but collect.
	exhaustedPart = 64
	// While the old generation takes much of the young one's room, young collections may cost this many full ones before
	// another looks for garbage there. Nothing else would, if the program has let go and promotes no more.
	squeezedPatience = 4
)

// Policy holds the sizes that the generations should have.
type Policy struct {
	Limits
	young, old int
	youngShare float64 // a moving average
	slack      float64
	promotion  int // a moving average of the bytes promoted
	patience   time.Duration
}

// NewPolicy starts at the initial sizes.
func NewPolicy(l Limits) *Policy {
	return &Policy{Limits: l, young: l.InitialYoung, old: l.InitialOld, slack: minSlack, youngShare: youngShare / 2}
}

// Old returns the capacity of the old generation.
func (p *Policy) Old() int { return p.old }

// Young returns the capacities of Eden and of a survivor space, given what the old generation and the survivors hold.
func (p *Policy) Young(oldUsed, survivorsUsed int) (eden, survivor int) {
	maxEden, _ := p.Split(p.MaxYoung)
	eden, survivor = p.Split(p.young)
	room := p.Usable() - max(p.old, oldUsed)
	if eden+survivor > room {
		survivor = wholePages(room / (p.SurvivorRatio + 1))
	}
	return wholePages(min(eden, maxEden, room-max(survivor, survivorsUsed))), survivor
}

// WantsFull reports whether the old generation is due, mostly because the next promotion is not expected to fit.
func (p *Policy) WantsFull(oldUsed, youngUsed int) bool {
	squeezed := p.Usable()-p.old < p.young/2
	return oldUsed+min(p.promotion, youngUsed) > p.old || squeezed && p.patience < 0
}

// Fits reports whether the program can go on with this much live data.
func (p *Policy) Fits(live int) bool { return live <= p.Usable()-p.Usable()/exhaustedPart }

// Promoted records the outcome of a young collection.
func (p *Policy) Promoted(bytes int) { p.promotion = (p.promotion + bytes) / 2 }

// Cost is the length of a pause, and of the period that it ends.
type Cost struct{ Pause, Period time.Duration }

func (c Cost) share() float64 { return float64(c.Pause) / float64(max(c.Period, 1)) }

// AdaptYoung resizes the young generation after a collection that a larger one would have put off.
func (p *Policy) AdaptYoung(cost Cost, survived, oldUsed int) {
	p.youngShare = (p.youngShare + cost.share()) / 2
	p.patience -= cost.Pause
	modest := smallHeap + oldUsed/2
	goal := youngShare * max(1, float64(p.young)/float64(modest))
	switch {
	case p.youngShare > goal, survived > p.young/4 && p.young < modest:
		p.young += p.young / 2
		p.youngShare /= 1.5
	case p.youngShare < goal/8:
		p.young -= p.young / 8
	}
	p.young = min(max(wholePages(p.young), p.InitialYoung), p.MaxYoung)
}

// AdaptOld takes account of a full collection that the heap itself called for.
func (p *Policy) AdaptOld(cost Cost) {
	p.slack = min(max(cost.share()*slackPerShare, minSlack), maxSlack)
}

// ResizeOld sizes the old generation after a full collection. live is at most Usable.
func (p *Policy) ResizeOld(live int, pause time.Duration) {
	p.patience = squeezedPatience * pause
	wanted := max(live+int(p.slack*float64(live+smallHeap))+p.promotion, p.InitialOld)
	limit := p.MaxOld
	if free := p.Usable() - live; limit-live < free/8 {
		limit = live + free/2
	}
	p.old = max(wholePages(min(wanted, limit)), live)
	// A forecast that only young collections could lower would keep them from ever running again.
	p.promotion /= 2
}
