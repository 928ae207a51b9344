package code

import (
	"maps"
	"slices"
	"sync"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/meta"
)

// History records the speculations about a method that have failed, by bytecode index, so that none is made twice.
type History map[int]Reason

type historyKey struct{ method *meta.Method }

var historyLock sync.Mutex

// Note records a failed speculation, and reports whether it is news.
func Note(m *meta.Method, bci int, r Reason) bool {
	h := meta.Attached(m.Class.Domain(), historyKey{m}, func() History { return History{} })
	historyLock.Lock()
	defer historyLock.Unlock()
	known := h[bci]&r != 0
	h[bci] |= r
	return !known
}

// HistoryOf returns a copy of a method's history.
func HistoryOf(m *meta.Method) History {
	h := meta.Attached[History](m.Class.Domain(), historyKey{m}, nil)
	historyLock.Lock()
	defer historyLock.Unlock()
	h = maps.Clone(h)
	if k := KeptOf(m); k != nil && k.Body.Inherited {
		for _, failure := range k.Failures {
			if h == nil {
				h = History{}
			}
			h[int(failure.BCI)] |= failure.Reason
		}
	}
	return h
}

// ReceiverRows is how many classes a CountReceivers probe tells apart.
const ReceiverRows = 4

// Words returns how many counters a probe has.
func (c *Code) Words(p Probe) int {
	switch p.Kind {
	case CountBranch:
		return 2
	case CountReceivers:
		return 2*ReceiverRows + 1
	case CountCases:
		instructions := c.Body.Method.Code()
		in := bytecode.Decode(instructions, int(p.BCI))
		return in.CaseCount(instructions) + 1
	default:
		return 1
	}
}

// Counters returns the profile from an instruction's first counter on, or nil if it has none.
func (c *Code) Counters(bci int, kind ProbeKind) []uint32 {
	if c == nil {
		return nil
	}
	i, _ := slices.BinarySearchFunc(c.Probes, bci, func(p Probe, bci int) int { return int(p.BCI) - bci })
	for ; i < len(c.Probes) && int(c.Probes[i].BCI) == bci; i++ {
		if c.Probes[i].Kind == kind {
			return c.Profile[c.Probes[i].First:]
		}
	}
	return nil
}

// ForgetReceivers drops classes from the code's profile. What they had counted goes to "all others".
func (c *Code) ForgetReceivers(isGone func(*meta.Class) bool) {
	for _, p := range c.Probes {
		for row := 0; p.Kind == CountReceivers && row < ReceiverRows; row++ {
			counters := c.Profile[p.First:]
			if class := meta.Near[meta.Class](counters[2*row]).Get(); class != nil && isGone(class) {
				counters[2*ReceiverRows] += counters[2*row+1]
				counters[2*row], counters[2*row+1] = 0, 0
			}
		}
	}
}
