package amd64

import "encoding/binary"

// Move copies between any two operands that aren't both in memory. Into a general register, 32 bits zero-extend. It
// leaves the flags alone.
func (a *Assembler) Move(w Width, to, from Operand) {
	switch {
	case to.IsFloat() || from.IsFloat():
		a.moveFloat(w, to, from)
	case from.IsImm() && to.IsRegister() && (w == W32 || from.Value() >= 0):
		a.withRegister(W32, 0xb8, to)
		a.emitValue(from)
	case from.IsImm():
		a.encode(w, sized(w, 0xc7), 0, to)
		a.emitImm(w, from)
	case to == from && w == W64:
	case to.IsRegister():
		a.encode(w, sized(w, 0x8b), to, from)
	default:
		a.encode(w, sized(w, 0x89), from, to)
	}
}

// Move64 puts any constant in a general register.
func (a *Assembler) Move64(to Operand, v uint64) {
	switch v {
	case uint64(uint32(v)):
		a.Move(W32, to, Imm(v))
	case uint64(int32(v)):
		a.Move(W64, to, Imm(v))
	default:
		a.withRegister(W64, 0xb8, to)
		a.Bytes = binary.LittleEndian.AppendUint64(a.Bytes, v)
	}
}

// ZeroExtend loads a narrow value into a general register.
func (a *Assembler) ZeroExtend(from Width, to, o Operand) { a.extend(0x0fb7, from, to, o) }

// SignExtend loads a byte or short as an int, or an int as a long.
func (a *Assembler) SignExtend(from Width, to, o Operand) {
	if from == W32 {
		a.encode(W64, 0x63, to, o)
	} else {
		a.extend(0x0fbf, from, to, o)
	}
}

// SignExtendShort loads a short as a long.
func (a *Assembler) SignExtendShort(to, o Operand) { a.encode(W64, 0x0fbf, to, o) }

func (a *Assembler) extend(opcode uint32, from Width, to, o Operand) {
	switch from {
	case W8:
		a.encode(W8, opcode-1, to, o)
	case W16:
		a.encode(W32, opcode, to, o)
	default:
		a.Move(from, to, o)
	}
}

// Lea puts a place's address in a register. It leaves the flags alone.
func (a *Assembler) Lea(to, place Operand) { a.encode(W64, 0x8d, to, place) }

// Lea32 is Lea for the low 32 bits of the address.
func (a *Assembler) Lea32(to, place Operand) { a.encode(W32, 0x8d, to, place) }

// Operation is an integer operation on two operands, whose result replaces the first.
type Operation uint8

// The operations.
const (
	Add           Operation = 0
	Or            Operation = 1
	AddWithCarry  Operation = 2
	SubWithBorrow Operation = 3
	And           Operation = 4
	Sub           Operation = 5
	Xor           Operation = 6
	Cmp           Operation = 7 // only sets the flags
	Mul           Operation = 8 // only into a register
)

// Op emits an operation.
func (a *Assembler) Op(op Operation, w Width, to, o Operand) {
	switch {
	case op == Mul && o.IsImm():
		a.encode(w, 0x69, to, to)
		a.emitValue(o)
	case op == Mul:
		a.encode(w, 0x0faf, to, o)
	case o.IsImm() && w != W8 && o.isShort():
		a.encode(w, 0x83, Operand(op), to)
		a.emit(byte(o.Value()))
	case o.IsImm():
		a.encode(w, sized(w, 0x81), Operand(op), to)
		a.emitImm(w, o)
	case to.IsRegister():
		a.encode(w, sized(w, uint32(op)<<3|3), to, o)
	default:
		a.encode(w, sized(w, uint32(op)<<3|1), o, to)
	}
}

// Compare sets the flags from left minus right.
func (a *Assembler) Compare(w Width, left, right Operand) {
	if right == Imm(0) && left.IsRegister() {
		a.Test(w, left, left)
	} else {
		a.Op(Cmp, w, left, right)
	}
}

// Test sets the flags from the bits that two operands share.
func (a *Assembler) Test(w Width, left, right Operand) {
	if right.IsImm() {
		a.encode(w, sized(w, 0xf7), 0, left)
		a.emitImm(w, right)
	} else {
		a.encode(w, sized(w, 0x85), right, left)
	}
}

// Increment adds one.
func (a *Assembler) Increment(w Width, o Operand) { a.encode(w, sized(w, 0xff), 0, o) }

// Negate changes the sign.
func (a *Assembler) Negate(w Width, o Operand) { a.encode(w, sized(w, 0xf7), 3, o) }

// Direction says how bits shift.
type Direction uint8

// The shifts.
const (
	RotateLeft    Direction = 0
	Left          Direction = 4
	RightUnsigned Direction = 5
	Right         Direction = 7
)

// ShiftCount is the register that holds a count that isn't constant.
const ShiftCount = RCX

// Shift shifts by an immediate or by ShiftCount, modulo the width in bits.
func (a *Assembler) Shift(d Direction, w Width, o, count Operand) {
	if count.IsImm() {
		a.encode(w, 0xc1, Operand(d), o)
		a.emit(byte(count.Value()) & (8*byte(w) - 1))
	} else {
		a.encode(w, 0xd3, Operand(d), o)
	}
}

// The registers of Divide.
const (
	Quotient  = RAX
	Remainder = RDX
)

// Divide divides Quotient by a signed divisor that is neither 0 nor -1.
func (a *Assembler) Divide(w Width, divisor Operand) {
	if w == W64 {
		a.emit(0x48)
	}
	a.emit(0x99)
	a.encode(w, 0xf7, 7, divisor)
}

// DivideByAny is Divide for any divisor but 0. The processor would trap on the least integer divided by -1.
func (a *Assembler) DivideByAny(w Width, divisor Operand) {
	other, done := a.NewLabel(), a.NewLabel()
	a.Op(Cmp, w, divisor, Imm(-1))
	a.Skip(NotEqual, other)
	a.Negate(w, Quotient)
	a.Move(W32, Remainder, Imm(0))
	a.Skip(Always, done)
	a.Bind(other)
	a.Divide(w, divisor)
	a.Bind(done)
}

// MultiplyWide multiplies Quotient by a long, and leaves the upper half of the product in Remainder.
func (a *Assembler) MultiplyWide(signed bool, o Operand) {
	if signed {
		a.encode(W64, 0xf7, 5, o)
	} else {
		a.encode(W64, 0xf7, 4, o)
	}
}

// ReverseBytes reverses the order of a register's bytes.
func (a *Assembler) ReverseBytes(w Width, r Operand) {
	a.emit(0x40|byte(w&W64)|byte(r>>3), 0x0f, 0xc8|byte(r&7))
}

// Set makes a register 1 if a condition holds, and else 0. It leaves the flags alone.
func (a *Assembler) Set(c Condition, to Operand) {
	a.encode(W8, 0x0f90|uint32(c), 0, to)
	a.ZeroExtend(W8, to, to)
}

// MoveIf moves into a register if a condition holds.
func (a *Assembler) MoveIf(c Condition, w Width, to, from Operand) {
	a.encode(w, 0x0f40|uint32(c), to, from)
}

// FlipBit inverts one bit.
func (a *Assembler) FlipBit(w Width, o Operand, bit int) {
	a.encode(w, 0x0fba, 7, o)
	a.emit(byte(bit))
}

// Push pushes 64 bits.
func (a *Assembler) Push(o Operand) {
	switch {
	case o.IsRegister():
		a.withRegister(W32, 0x50, o)
	case o.IsImm():
		a.emit(0x68)
		a.emitValue(o)
	default:
		a.encode(W32, 0xff, 6, o)
	}
}

// Pop pops 64 bits.
func (a *Assembler) Pop(o Operand) {
	if o.IsRegister() {
		a.withRegister(W32, 0x58, o)
	} else {
		a.encode(W32, 0x8f, 0, o)
	}
}

const lockPrefix = 0xf0

// Swap exchanges a register with another operand. With memory it is atomic, and a full fence.
func (a *Assembler) Swap(w Width, o, r Operand) { a.encode(w, sized(w, 0x87), r, o) }

// Expected is the register in which CompareAndSwap takes the value to expect, and leaves the one that it found.
const Expected = RAX

// CompareAndSwap atomically stores a register if a place holds Expected. The condition Equal says that it did.
func (a *Assembler) CompareAndSwap(w Width, place, r Operand) {
	a.emit(lockPrefix)
	a.encode(w, sized(w, 0x0fb1), r, place)
}

// FetchAndAdd atomically adds a register to a place, and leaves the old value in the register.
func (a *Assembler) FetchAndAdd(w Width, place, r Operand) {
	a.emit(lockPrefix)
	a.encode(w, sized(w, 0x0fc1), r, place)
}

// TestAndSet atomically sets a bit. The condition Below says that it was already set.
func (a *Assembler) TestAndSet(place Operand, bit int) {
	a.emit(lockPrefix)
	a.encode(W32, 0x0fba, 5, place)
	a.emit(byte(bit))
}

// Fence keeps later loads after earlier stores. The processor keeps all other orders by itself.
func (a *Assembler) Fence() {
	a.emit(lockPrefix)
	a.Op(Add, W32, Mem(RSP, -64), Imm(0))
}
