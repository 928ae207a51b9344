package code

import (
	"iter"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Contains reports whether an address is in the code, or just after its last call.
func (c *Code) Contains(pc raw.Address) bool { return pc-c.Start <= raw.Address(c.Size) }

// Locate yields the methods and bytecode indexes that any instruction of the code comes from, innermost first. An index
// is -1 if it is unknown. With returning, the address is one that a call returns to.
func (c *Code) Locate(pc raw.Address, returning bool) iter.Seq2[*meta.Method, int] {
	return func(yield func(*meta.Method, int) bool) {
		offset := uint32(pc - c.Start)
		place := Place{Method: meta.NearTo(c.Body.Method), Caller: -1}
		switch o := c.Optimized; {
		case c.Kind == Baseline && len(c.Points) > 0 && offset <= c.Points[len(c.Points)-1].PC:
			place.BCI = c.PointAt(pc).BCI
		case c.Kind == Optimized && !returning && o.originOf(offset, &place):
		case c.Kind == Optimized && len(o.Stops) > 0 && c.StopAt(pc).Place >= 0:
			place = o.Places[c.StopAt(pc).Place]
		default:
			yield(c.Body.Method, -1)
			return
		}
		for yield(place.Method.Get(), int(place.BCI)) && place.Caller >= 0 {
			place = c.Optimized.Places[place.Caller]
		}
	}
}

// Origin starts a run of instructions in Optimization.Origins: it gives the run's length in bytes, a place with its
// method and callers, and its bytecode index.
func (w *Writer) Origin(length int, place int32, bci uint16) {
	w.Int(length)
	w.Int(int(place))
	w.Int(int(bci))
}

// originOf fails for the code that is out of line, which always leads to a stop.
func (o *Optimization) originOf(offset uint32, place *Place) bool {
	for runs, end := Reader(o.Data[o.Origins:]), 0; o.Origins != 0 && len(runs) > 0; {
		end += runs.Int()
		if number, bci := runs.Int(), runs.Int(); int(offset) < end {
			*place = o.Places[number]
			place.BCI = uint16(bci)
			return true
		}
	}
	return false
}
