package exception

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

// HeldMonitor is one entry to a monitor, with the depth of the frame that made it, or -1 if native code did.
type HeldMonitor struct {
	Object object.Ref
	Depth  int
}

// HeldMonitors finds the frames that made a lock stack's entries. The stack doesn't record them, so each frame in turn,
// from the oldest, gets as many of the entries as its bytecode has entered.
func HeldMonitors(entries []object.Ref, awaited object.Ref, frames []frame.Frame) []HeldMonitor {
	if len(entries) == 0 {
		return nil
	}
	type claim struct {
		frame.Frame
		depth int
	}
	var claims []claim
	for depth, f := range frames {
		for range monitorsOf(f) {
			claims = append(claims, claim{f, depth})
		}
	}
	if len(claims) > 0 && awaited != object.Null && !slices.Contains(entries, awaited) &&
		isEnteringMethod(claims[0].Frame, claims[0].depth) {
		claims = claims[1:]
	}
	var held []HeldMonitor
	for i, r := range entries {
		m, last := HeldMonitor{r, -1}, len(claims)-1
		// When entries outnumber claims, some are native code's, which no frame refers to.
		if last >= 0 && (len(entries)-i <= len(claims) || refersTo(claims[last].Frame, r)) {
			m.Depth, claims = claims[last].depth, claims[:last]
		}
		held = append(held, m)
	}
	return held
}

// isEnteringMethod reports whether a frame of a blocked thread still waits for its synchronized method's monitor.
func isEnteringMethod(f frame.Frame, depth int) bool {
	return depth == 0 && f.BCI() == 0 && f.Method().Flags.Has(classfile.Synchronized)
}

func monitorsOf(f frame.Frame) (n int) {
	m := f.Method()
	if f.Tag() == frame.Entering {
		return 0
	}
	if m.Flags.Has(classfile.Synchronized) {
		n++
	}
	if !m.IsNative() {
		n += bytecode.MonitorsAt(&m.Pool.File, m.Info, f.BCI())
	}
	return n
}

func refersTo(f frame.Frame, r object.Ref) (found bool) {
	f.VisitRefs(func(slot *object.Ref) { found = found || *slot == r })
	return found
}
