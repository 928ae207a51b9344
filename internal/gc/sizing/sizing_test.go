package sizing

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

var limits = Limits{InitialYoung: 5 * raw.MiB, MaxYoung: 400 * raw.MiB, InitialOld: 10 * raw.MiB, MaxOld: 800 * raw.MiB, SurvivorRatio: 8}

// settle runs young collections of a fixed length for a program that allocates 1 GiB in a second.
func settle(p *Policy, pause time.Duration, oldUsed int) int {
	for range 200 {
		p.AdaptYoung(Cost{pause, pause + time.Duration(p.young)}, 0, oldUsed)
	}
	return p.young / raw.MiB
}

func TestYoungFollowsItsCost(t *testing.T) {
	p := NewPolicy(limits)
	for _, step := range []struct {
		pause              time.Duration
		oldUsed, low, high int // MiB
	}{
		{50 * time.Microsecond, 2, 5, 5},
		{time.Millisecond, 2, 15, 30},
		{50 * time.Millisecond, 500, 400, 400},
		{5 * time.Microsecond, 500, 5, 5},
	} {
		if got := settle(p, step.pause, step.oldUsed*raw.MiB); got < step.low || got > step.high {
			t.Errorf("%+v: the young generation has %d MiB", step, got)
		}
	}
}

func TestSqueezedYoungGenerationCallsForAFullCollection(t *testing.T) {
	for live, want := range map[int]bool{100 * raw.MiB: false, limits.Usable() - raw.MiB: true} {
		p := NewPolicy(limits)
		p.ResizeOld(live, time.Millisecond)
		if p.WantsFull(live, 0) {
			t.Errorf("with %d live, one full collection follows another", live)
		}
		settle(p, time.Millisecond, live)
		if got := p.WantsFull(live, 0); got != want {
			t.Errorf("with %d live, WantsFull = %v", live, got)
		}
	}
}

func TestGenerationsShareOneBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := NewPolicy(limits)
		settle(p, time.Duration(rapid.IntRange(0, 1e8).Draw(t, "pause")), 500*raw.MiB)
		live := limits.Usable() - rapid.IntRange(0, limits.Usable()).Draw(t, "free")
		p.ResizeOld(live, 0)
		eden, survivor := p.Young(live, 0)
		survivors := rapid.IntRange(0, min(eden, survivor)).Draw(t, "survivors")
		oldUsed := live + rapid.IntRange(0, eden-survivors).Draw(t, "promoted")
		eden, survivor = p.Young(oldUsed, survivors)
		if p.Old() < live || min(eden, survivor) < 0 || max(p.Old(), oldUsed)+eden+max(survivor, survivors) > p.Usable() {
			t.Fatalf("old %d, Eden %d, survivor %d", p.Old(), eden, survivor)
		}
	})
}
