package engine

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/flags"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// OnStep is called before an instruction that the thread watches for, and before the first of a method with a
// breakpoint. Until the inspector sets it, no breakpoint counts.
var OnStep = func(t *thread.Thread) { t.Watch = 0 }

func canStep() bool { return len(config.Options.Inspector.Breaks) > 0 }

func hasBreakpoint(m *meta.Method) bool {
	return canStep() && slices.Contains(config.Options.Inspector.Breaks, flags.Breakpoint{Class: classfile.StandardUTF(m.Class.Name), Method: classfile.StandardUTF(m.Name())})
}
