package meta

import (
	"math"
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Body is what a method gains when it is first called. Its sites follow it in memory.
type Body struct {
	Method *Method
	// Bytecode is the interpreter's copy of the code. Its instructions are where the class file has them.
	Bytecode raw.Address
	// Compiled is the address of the method's current machine code, as a code.Code, or 0.
	Compiled atomic.Uintptr
	// Counter runs down with calls and loop iterations. The method is compiled when it turns negative.
	Counter int32
	// Heat does the same in baseline code, which is optimized when it turns negative.
	Heat int32
	// granted is what Heat was last set to, and burnt how much had been used by then.
	granted, burnt int32
	StackStart     int32  // the offset from the frame pointer of an empty operand stack
	FrameBytes     int32  // with a full operand stack
	Headroom       uint16 // the stack that must remain below the frame
	Unwinds        bool   // an exception just passes through: there is no handler, and no monitor to release
	Unbalanced     bool   // its locking is checked as it runs, which only the interpreter does
	Breakpoint     bool
	// Inherited says that the profile and the history of failed speculations hold those of earlier runs.
	Inherited bool
	// The bytes of machine code that it was last optimized into, and of that code's frame.
	OptimizedSize, OptimizedFrame int32
	// Serial counts the bodies that were first called before this one.
	Serial    uint32
	SiteCount uint32
}

// Sites returns the method's sites.
func (b *Body) Sites() []Site {
	return raw.Slice[Site](raw.AddressOf(b)+raw.Address(raw.SizeOf[Body]()), int(b.SiteCount))
}

// NumberOf returns the place of one of the body's sites.
func (b *Body) NumberOf(s *Site) int {
	return int(raw.AddressOf(s)-raw.AddressOfSlice(b.Sites())) / raw.SizeOf[Site]()
}

// SetHeat sets Heat.
func (b *Body) SetHeat(heat int32) { b.burnt, b.granted, b.Heat = b.HeatUsed(), heat, heat }

// HeatUsed returns all that has been taken from Heat.
func (b *Body) HeatUsed() int32 {
	return int32(min(int64(b.burnt)+max(int64(b.granted)-int64(b.Heat), 0), math.MaxInt32))
}

// SiteState says whether a site is linked, and how.
type SiteState uint8

// The states of a site. A site that needs a class stays Unlinked until that class is initialized, but is filled in, and
// the thread that initializes the class uses it as Plain.
const (
	Unlinked  SiteState = iota
	Plain               // for a call: Target is the method to call
	Virtual             // a call through the vtable
	Interface           // a call through the itable
	Volatile  = Virtual // a volatile field
)

// Site is what one instruction that names a constant has resolved it to (JVMS 5.4.3).
//
//	instruction        Target             Holder              Extra
//	field              offset             class, if static    the handle of its mirror
//	call               method             class, if static    the handle of an appendix, for a method handle
//	virtual call       resolved method                        offset of the vtable entry in a class
//	interface call     resolved method    interface           offset in the itable
//	new                class              class
//	other types        class
//	ldc                bits, or a handle                      upper bits
type Site struct {
	Target uint32
	Extra  uint32
	Holder Near[Class]
	Index  uint16 // in the constant pool
	Slots  uint8  // of a call: the slots that it takes from the operand stack
	State  SiteState
}

// Snapshot reads a site that another thread may be linking. What its state or its Holder vouch for is there.
func (s *Site) Snapshot() Site {
	state := SiteState(raw.At[atomic.Uint32](raw.AddressOf(&s.Index)).Load() >> 24)
	holder := Near[Class](raw.At[atomic.Uint32](raw.AddressOf(&s.Holder)).Load())
	return Site{Target: s.Target, Extra: s.Extra, Holder: holder, Index: s.Index, Slots: s.Slots, State: state}
}

// Publish sets the state, after the other fields.
func (s *Site) Publish(state SiteState) {
	raw.At[atomic.Uint32](raw.AddressOf(&s.Index)).Store(uint32(s.Index) | uint32(s.Slots)<<16 | uint32(state)<<24)
}
