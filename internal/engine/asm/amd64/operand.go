// Package amd64 assembles x86-64 instructions. It is the only package that knows their encodings, and it imports
// nothing of Kopi but raw. It needs only SSE2; CPU says what more there is.
package amd64

// Operand is a register, a place in memory or a 32-bit immediate.
type Operand uint64

// The registers.
const (
	RAX Operand = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	XMM0
	XMM15 = XMM0 + 15
	// None is no operand at all.
	None Operand = 1 << 20
)

// The parts of an Operand. The displacement or immediate is its upper half.
const (
	indexShift         = 5
	scaleShift         = 10
	hasBase    Operand = 1 << 12
	hasIndex   Operand = 1 << 13
	isMemory   Operand = 1 << 14
	isImm      Operand = 1 << 15
	markShift          = 16 // four bits: a relocation's kind plus one
)

// Imm makes an immediate. A 64-bit operation sign-extends it.
func Imm[T ~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](v T) Operand {
	return isImm | Operand(uint32(v))<<32
}

// Mem makes the place base+offset.
func Mem[T ~int | ~int32 | ~uint32 | ~uintptr](base Operand, offset T) Operand {
	return isMemory | hasBase | base | Operand(uint32(offset))<<32
}

// Abs makes the place at an address below 2 GiB.
func Abs[T ~int | ~int32 | ~uint32 | ~uintptr](address T) Operand {
	return isMemory | Operand(uint32(address))<<32
}

// Index adds index<<shift to a place.
func (o Operand) Index(index Operand, shift int) Operand {
	return o | hasIndex | index<<indexShift | Operand(shift)<<scaleShift
}

// Base adds a register to a place that has no base.
func (o Operand) Base(base Operand) Operand { return o | hasBase | base }

// Plus adds to a place's offset, or to an immediate.
func (o Operand) Plus(n int) Operand { return o + Operand(uint32(n))<<32 }

// Marked says that the offset or immediate is an address of some kind. The assembler records where it ends up.
func (o Operand) Marked(kind uint8) Operand { return o | Operand(kind+1)<<markShift }

// Deref turns an immediate into the place at that address.
func (o Operand) Deref() Operand { return o&^isImm | isMemory }

// Value returns an immediate, or a place's offset.
func (o Operand) Value() int32 { return int32(o >> 32) }

// IsRegister reports whether the operand is a register of either kind.
func (o Operand) IsRegister() bool { return o <= XMM15 }

// IsInteger reports whether the operand is a general register.
func (o Operand) IsInteger() bool { return o <= R15 }

// IsFloat reports whether the operand is a floating-point register.
func (o Operand) IsFloat() bool { return o >= XMM0 && o <= XMM15 }

// IsMemory reports whether the operand is a place in memory.
func (o Operand) IsMemory() bool { return o&isMemory != 0 }

// IsImm reports whether the operand is an immediate.
func (o Operand) IsImm() bool { return o&isImm != 0 }

func (o Operand) mark() uint8 { return uint8(o >> markShift & 15) }

func (o Operand) isShort() bool { return o.mark() == 0 && o.Value() == int32(int8(o.Value())) }

// Width is the size of an operation in bytes.
type Width uint8

// The widths.
const (
	W8  Width = 1
	W16 Width = 2
	W32 Width = 4
	W64 Width = 8
)

// Condition is a test of the flags.
type Condition uint8

// The conditions. Below and Above are unsigned, and follow a comparison of floats.
const (
	Overflow Condition = iota
	NoOverflow
	Below
	AboveOrEqual
	Equal
	NotEqual
	BelowOrEqual
	Above
	Negative
	NotNegative
	Unordered
	Ordered
	Less
	GreaterOrEqual
	LessOrEqual
	Greater
	Always
)

// Not returns the opposite condition.
func (c Condition) Not() Condition { return c ^ 1 }
