package engine

import (
	"slices"
	"time"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
)

// While the inspector is on, each method keeps a journal of its way through the tiers. The lock of tiers guards them.

// longestJournal is how many of a method's events are kept.
const longestJournal = 40

// EventKind says what happened to a method.
type EventKind string

// The kinds of event.
const (
	GotBaseline  EventKind = "baseline"
	GotOptimized EventKind = "optimized"
	Refused      EventKind = "refused"
	Deoptimized  EventKind = "deoptimized"
	Invalidated  EventKind = "invalidated"
)

// Event is an entry in a method's journal.
type Event struct {
	At    time.Duration // since the VM started
	Kind  EventKind
	Bytes int           // of new code
	Took  time.Duration // 0 if it came from the warm cache
	Why   string
	Site  ir.Site // the loop that new code takes over, or the speculation that failed
}

// Journal is what the compilers have done with a method.
type Journal struct {
	Events   []Event
	Discards int
	Notes    *ir.Notes // of its last optimized code, or nil if it has had none or that came from the warm cache
}

type journalKey struct{ method *meta.Method }

func journalOf(m *meta.Method) *Journal {
	return meta.Attached(m.Class.Domain(), journalKey{m}, func() *Journal { return new(Journal) })
}

func keepsJournals() bool { return config.Options.Inspector.On }

func newNotes() *ir.Notes {
	if keepsJournals() {
		return new(ir.Notes)
	}
	return nil
}

func record(m *meta.Method, e Event) {
	j := journalOf(m)
	e.At = time.Since(config.Start)
	j.Events = append(j.Events[max(len(j.Events)+1-longestJournal, 0):], e)
	if e.Kind == Deoptimized || e.Kind == Invalidated {
		j.Discards++
	}
}

func recordCode(c *code.Code, took time.Duration) {
	if !keepsJournals() || c.Kind == code.Native {
		return
	}
	e := Event{Kind: GotBaseline, Bytes: int(c.Size), Took: took}
	if c.Kind == code.Optimized {
		if took == 0 {
			journalOf(c.Body.Method).Notes = nil
		}
		if e.Kind = GotOptimized; c.Optimized.OSR != noOSR {
			e.Site = ir.SiteAt(c.Body.Method, int(c.Optimized.OSR))
		}
	}
	record(c.Body.Method, e)
}

func recordAttempt(m *meta.Method, notes *ir.Notes, err error) {
	switch {
	case notes == nil:
	case err != nil:
		record(m, Event{Kind: Refused, Why: err.Error()})
	default:
		journalOf(m).Notes = notes
	}
}

func recordTrap(c *code.Code, trap code.Trap) {
	if keepsJournals() {
		record(c.Body.Method, Event{Kind: Deoptimized, Why: trap.Reason.String(), Site: ir.SiteAt(trap.Method.Get(), int(trap.BCI))})
	}
}

func recordInvalidation(c *code.Code) {
	if !keepsJournals() {
		return
	}
	why := "a class that it names was unloaded"
	for _, d := range c.Dependencies {
		switch m := meta.Near[meta.Method](d.Subject).Get(); {
		case d.Assumption != code.NotOverridden && d.Assumption != code.NotRedefined:
		case m.Is(meta.Obsolete):
			why = ir.NameOf(m) + " was redefined"
		case d.Assumption == code.NotOverridden && m.Overridden.Load():
			why = "a new class overrides " + ir.NameOf(m)
		}
	}
	record(c.Body.Method, Event{Kind: Invalidated, Why: why})
}

// Standing is how a method runs now.
type Standing struct {
	Method *meta.Method
	// Code is its best: optimized for calls or else for a loop, or baseline. It is nil if the method is interpreted.
	Code *code.Code
	Journal
}

// Explain has a method optimized again if it runs code from the warm cache, which comes without notes.
func Explain(m *meta.Method) {
	tiers.Lock()
	defer tiers.Unlock()
	p := progressOf(m)
	if c := p.best(); c != nil && journalOf(m).Notes == nil && code.Of(m.Body.Load()) != nil && !m.Is(meta.Obsolete) {
		osr := int(c.Optimized.OSR)
		if kind := entryKind(osr); p.queued[kind] == nil && !p.refused[kind] {
			p.queued[kind] = enqueue(m, osr)
		}
	}
}

// best returns the optimized code for calls, or else the newest for a loop, or nil.
func (p *progress) best() *code.Code {
	if p.current == nil && len(p.loops) > 0 {
		return p.loops[len(p.loops)-1]
	}
	return p.current
}

// Standings calls visit for each method that has compiled bytecode. The caller is a running thread, so that no class is
// unloaded, and visit must not reach a safepoint.
func Standings(visit func(Standing)) {
	tiers.Lock()
	defer tiers.Unlock()
	seen := map[*meta.Method]bool{}
	for _, all := range tiers.code {
		for _, c := range all {
			m := c.Body.Method
			if c.Kind == code.Native || seen[m] {
				continue
			}
			seen[m] = true
			s := Standing{Method: m, Code: code.Of(m.Body.Load())}
			if j := meta.Attached[*Journal](m.Class.Domain(), journalKey{m}, nil); j != nil {
				s.Journal = Journal{slices.Clip(j.Events), j.Discards, j.Notes}
			}
			if p := meta.Attached[*progress](m.Class.Domain(), progressKey{m}, nil); p != nil && p.best() != nil {
				s.Code = p.best()
			}
			visit(s)
		}
	}
}
