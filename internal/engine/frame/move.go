package frame

import "github.com/kopi-jvm/kopi/internal/memory/raw"

// The frames of the stubs that enter and leave a continuation have fixed sizes below their frame pointers.
const (
	// BaseSize is that of the Entry frame on which a continuation's frames stand.
	BaseSize = SlotSize
	// SwitchSlots and SwitchSize are those of the frame that is the newest when it is unmounted.
	SwitchSlots = 4
	SwitchSize  = HeaderSize + SwitchSlots*SlotSize
)

// Relocate corrects the frames from f up to base, which were copied from delta bytes further down, and returns the oldest.
func (f Frame) Relocate(base, delta raw.Address) Frame {
	for {
		if f.Tag() == Interpreted {
			*f.Word(StackTopOffset) += delta
		}
		if *f.Word(0) += delta; *f.Word(0) == base {
			return f
		}
		f = Frame{FP: *f.Word(0)}
	}
}

// Entries counts the Entry frames that are newer than base.
func (f Frame) Entries(base raw.Address) (n int) {
	for ; f.FP != base; f = (Frame{FP: *f.Word(0)}) {
		if f.Tag() == Entry {
			n++
		}
	}
	return n
}
