package lower

import (
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
)

// origins says which instruction each run of machine code comes from, so that a profile can place a sample between stops.
type origins struct {
	code.Writer
	current ir.Origin
	start   int
}

// noteOrigin comes before a node's code. A node that has no origin continues the run.
func (l *Lowerer) noteOrigin(o ir.Origin) {
	if o.Scope != 0 && o != l.origins.current {
		l.endOrigin()
		l.origins.current = o
	}
}

func (l *Lowerer) endOrigin() {
	if o := &l.origins; o.current.Scope != 0 && l.Here() > o.start {
		o.Origin(l.Here()-o.start, l.placeOf(o.current.Scope), o.current.BCI)
		o.start = l.Here()
	}
}
