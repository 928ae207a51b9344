package engine

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
	"github.com/kopi-jvm/kopi/internal/engine/template"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
)

const (
	// firstRecall is the Heat after which a method first looks for kept optimized code. One that is called less isn't worth it.
	firstRecall = 8 * template.CallCost
	// leastUses is the Heat that a method must take in each run, for optimized code to pay for its installation.
	leastUses = 300 * template.CallCost
)

// Warmth is how the engine works with the warm cache. It is set before any Java runs.
var Warmth struct {
	// Keeps asks for optimized code that other runs can use.
	Keeps bool
	// Runs, unless it is 0, has a method optimized if that many runs together make it hot.
	Runs int
	// Log is told why kept code is not used. It may be nil.
	Log func(format string, arguments ...any)
}

// Reuse counts the code that came from the image, and the work of compiling the rest.
type Reuse struct {
	Baseline, Optimized, Compiled int
	Compiling                     time.Duration
}

// reuse is guarded by the lock of tiers.
var reuse Reuse

// Reused returns the counts so far.
func Reused() Reuse {
	tiers.Lock()
	defer tiers.Unlock()
	return reuse
}

// Fingerprint spells all that the engine's code takes for granted. Kept code serves only where it is the same.
func Fingerprint() string {
	o := config.Options
	return fmt.Sprint(amd64.CPU, stub.Addresses(), meta.NearTo(meta.Stubs.Unselected), object.Barrier.CardTable, tiers.Options, o.Mode, o.CompileThresholdScaling,
		o.DoEscapeAnalysis, o.EliminateAllocations, o.EliminateLocks, o.DeoptimizeInterval, o.Finalization,
		o.BytecodeVerificationLocal) // With both kinds of run, an image would have two of Object, but one of int[].
}

// IsWatched reports whether someone wants to see the optimizing compiler at work, so that it makes no code to be kept.
func IsWatched() bool { return keepsJournals() || isPrinted() }

// isPrinted reports whether they want to see all its work, so that kept code is no use. The inspector calls Explain instead.
func isPrinted() bool { return config.Options.PrintGraph != "" || config.Options.PrintInlining }

// wake gives a method its kept body at its first call, with the sites linked that can be. The lock of tiers must be held.
func wake(t *thread.Thread, m *meta.Method, k *code.Kept) *meta.Body {
	b := k.Body
	sites := b.Sites()
	for i := range k.Hints {
		if h := &k.Hints[i]; h.Kind != meta.NoHint && sites[i].State == meta.Unlinked {
			load.FollowHint(t, m.Pool, &sites[i], h)
		}
	}
	startCounting(b)
	b.Breakpoint = hasBreakpoint(m)
	if k.Due = b.Heat; len(k.Versions) > 0 {
		b.SetHeat(min(firstRecall, k.Due))
	} else if k.Uses >= leastUses && int64(k.Uses)*int64(Warmth.Runs) >= int64(k.Due) {
		k.Due = min(k.Due, k.Uses/2) // By then it has met most of its sites.
		b.SetHeat(k.Due)
	}
	m.Body.Store(b)
	if c := code.Of(b); c != nil {
		setEntry(m, c.Start)
		install(c, 0)
		reuse.Baseline++
	} else if b.Counter >= 0 {
		setEntry(m, tiers.Entry(m))
	}
	return b
}

// hintFor returns a site's hint, or nil.
func hintFor(m *meta.Method, site *meta.Site) *meta.Hint {
	if k := code.KeptOf(m); k != nil && len(k.Hints) > 0 {
		if h := &k.Hints[k.Body.NumberOf(site)]; h.Kind != meta.NoHint {
			return h
		}
	}
	return nil
}

// followHint links a site as an earlier run did, and reports whether that was still right.
func (l *linker) followHint() (bool, error) {
	h := hintFor(l.method, l.site)
	if h == nil {
		return false, nil
	}
	if h.Kind == meta.StringHint {
		s, err := load.ResolveText(l.t, l.pool, l.site.Index, h.Text())
		if err != nil {
			return false, err
		}
		return true, l.publish(uint32(s), meta.Plain)
	}
	if !load.FollowHint(l.t, l.pool, l.site, h) {
		if err := load.ResolveForHint(l.t, l.pool, h); err != nil || !load.FollowHint(l.t, l.pool, l.site, h) {
			return false, err
		}
	}
	if l.site.State == meta.Unlinked {
		return true, l.publishInitialized(h.Holder.Get(), h.Target, h.State)
	}
	return true, nil
}

// recall installs the newest kept version of a method, or of one of its loops, that is right for this run. The lock of
// tiers must be held.
func recall(t *thread.Thread, k *code.Kept, osr int) {
	m := k.Body.Method
	p := progressOf(m)
	if isPrinted() || m.Is(meta.Obsolete) || p.refreshes > 0 || osr == noOSR && p.current != nil || osr != noOSR && p.loopAt(osr) != nil {
		return
	}
	for i := range k.Versions {
		v := &k.Versions[i]
		if int(v.OSR) != osr || k.Tried&(1<<i) != 0 {
			continue
		}
		r := recaller{t: t, version: v}
		if !r.check(k, i == 0) {
			continue
		}
		// An older version would only fail where this one was made not to.
		for older := i; older < len(k.Versions); older++ {
			if int(k.Versions[older].OSR) == osr {
				k.Tried |= 1 << older
			}
		}
		if c := r.attach(m); c != nil && use(c, 0) {
			k.Adopted |= 1 << i
			reuse.Optimized++
		}
		return
	}
}

// awaitsRecall reports whether a method has a version that may yet be installed.
func awaitsRecall(k *code.Kept) bool { return k != nil && int(k.Tried) != 1<<len(k.Versions)-1 }

// postpone gives a method more Heat if it has only come to look for kept code.
func postpone(b *meta.Body, k *code.Kept) bool {
	used := b.HeatUsed()
	if used >= k.Due {
		if Warmth.Log != nil && k.Adopted == 0 && len(k.Versions) > 0 && progressOf(b.Method).queued == [entryKinds]*request{} {
			Warmth.Log("%s is optimized anew: its kept code needs %s", name(b.Method), describeFact(k.Versions[0].Facts, int(k.Blocker)))
		}
		return false
	}
	if awaitsRecall(k) {
		b.SetHeat(min(max(used/2, firstRecall), k.Due-used))
	} else {
		b.SetHeat(k.Due - used)
	}
	return true
}

// Detached returns the optimized code that this run has made and that others can use, newest first.
func Detached() map[*meta.Method][]*code.Version {
	tiers.Lock()
	defer tiers.Unlock()
	versions := map[*meta.Method][]*code.Version{}
	for _, all := range tiers.code {
		for _, c := range slices.Backward(all) {
			if c.Kind == code.Optimized && c.Optimized.IsKeepable {
				versions[c.Body.Method] = append(versions[c.Body.Method], c.Detach())
			}
		}
	}
	return versions
}

// Uses returns the Heat that this run has taken from a method, in any tier but the top one.
func Uses(b *meta.Body) int32 {
	interpreted := int64(scaled(threshold))
	if b.Counter >= 0 && int64(b.Counter) <= interpreted {
		interpreted -= int64(b.Counter)
	}
	return int32(min(interpreted+int64(b.HeatUsed()), math.MaxInt32))
}

// ImageCompiler returns a baseline compiler of its own, for the bodies in a new image.
func ImageCompiler(place template.Place) *template.Compiler {
	if !tiers.compiles {
		return nil
	}
	return template.NewCompiler(tiers.Options, place)
}
