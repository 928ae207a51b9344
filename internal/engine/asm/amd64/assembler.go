package amd64

import (
	"encoding/binary"
	"slices"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Label is a place in the code. 0 is no label.
type Label int32

// Mark records where a marked operand, or the address of a label or an outside routine, is in the code.
type Mark struct {
	Offset int32
	Kind   uint8
}

// Kinds of Mark that the assembler makes itself. Those of operands are lower.
const (
	MarkOutside = 14 // a displacement to code elsewhere
	MarkLabel   = 15 // the address of a label
)

type fixup struct {
	at    int32
	label Label
	size  uint8 // 1 or 4 for a displacement, 0 for an address
}

// Assembler collects one piece of code. Its zero value is ready.
type Assembler struct {
	Bytes   []byte
	Marks   []Mark
	labels  []int32
	fixups  []fixup
	aliases [][2]Label
}

// Reset starts another piece, in the same buffers.
func (a *Assembler) Reset() {
	a.Bytes, a.Marks, a.labels, a.fixups = a.Bytes[:0], a.Marks[:0], a.labels[:0], a.fixups[:0]
	a.aliases = a.aliases[:0]
}

// Here returns the offset of the next instruction.
func (a *Assembler) Here() int { return len(a.Bytes) }

// NewLabel makes a label that is yet to be bound.
func (a *Assembler) NewLabel() Label {
	a.labels = append(a.labels, -1)
	return Label(len(a.labels))
}

// Bind puts a label here.
func (a *Assembler) Bind(l Label) { a.labels[l-1] = int32(a.Here()) }

// BindTo puts a label where another is, or will be.
func (a *Assembler) BindTo(l, other Label) { a.aliases = append(a.aliases, [2]Label{l, other}) }

// BoundLabel makes a label here.
func (a *Assembler) BoundLabel() Label {
	l := a.NewLabel()
	a.Bind(l)
	return l
}

// OffsetOf returns where a label is bound.
func (a *Assembler) OffsetOf(l Label) int { return int(a.labels[l-1]) }

// CopyTo puts the finished code at an address below 2 GiB.
func (a *Assembler) CopyTo(start raw.Address) {
	code := raw.Bytes(start, len(a.Bytes))
	copy(code, a.Bytes)
	for _, pair := range slices.Backward(a.aliases) {
		a.labels[pair[0]-1] = a.labels[pair[1]-1]
	}
	for _, f := range a.fixups {
		target := a.labels[f.label-1]
		distance := target - f.at - int32(f.size)
		switch {
		case target < 0 || f.size == 1 && distance != int32(int8(distance)):
			panic("amd64: a label is unbound or out of reach")
		case f.size == 0:
			binary.LittleEndian.PutUint32(code[f.at:], uint32(start)+uint32(target))
		case f.size == 1:
			code[f.at] = byte(distance)
		default:
			binary.LittleEndian.PutUint32(code[f.at:], uint32(distance))
		}
	}
	for _, m := range a.Marks {
		if m.Kind == MarkOutside {
			field := code[m.Offset:]
			binary.LittleEndian.PutUint32(field, binary.LittleEndian.Uint32(field)-uint32(start)-uint32(m.Offset)-4)
		}
	}
}

func (a *Assembler) emit(bytes ...byte) { a.Bytes = append(a.Bytes, bytes...) }

func (a *Assembler) emit32(v uint32) { a.Bytes = binary.LittleEndian.AppendUint32(a.Bytes, v) }

func (a *Assembler) emitValue(o Operand) {
	if o.mark() != 0 {
		a.Marks = append(a.Marks, Mark{int32(a.Here()), o.mark() - 1})
	}
	a.emit32(uint32(o.Value()))
}

func (a *Assembler) emitImm(w Width, o Operand) {
	switch w {
	case W8:
		a.emit(byte(o.Value()))
	case W16:
		a.emit(byte(o.Value()), byte(o.Value()>>8))
	default:
		a.emitValue(o)
	}
}

// encode emits an instruction with a ModRM byte. The opcode is a mandatory prefix, the 0F escape and the opcode proper,
// a byte each from high to low, of which the first two may be zero. reg is a register or an opcode extension.
func (a *Assembler) encode(w Width, opcode uint32, reg, rm Operand) {
	base, index := byte(rm&15), byte(rm>>indexShift&15)
	rex := byte(reg&8)>>1 | index&8>>2 | base&8>>3
	switch w {
	case W64:
		rex |= 8
	case W16:
		a.emit(0x66)
	case W8:
		if reg >= RSP || rm.IsInteger() && rm >= RSP { // without a prefix these would be AH and its kin
			rex |= 0x40
		}
	}
	if opcode > 0xffff {
		a.emit(byte(opcode >> 16))
	}
	if rex != 0 {
		a.emit(0x40 | rex)
	}
	if opcode&0xff00 != 0 {
		a.emit(0x0f)
	}
	a.emit(byte(opcode))
	a.modRM(reg, rm, true)
}

// modRM emits the operands that follow an opcode. shortOffset allows an offset other than 0 to take one byte.
func (a *Assembler) modRM(reg, rm Operand, shortOffset bool) {
	base, index := byte(rm&15), byte(rm>>indexShift&15)
	field := byte(reg&7) << 3
	if rm.IsRegister() {
		a.emit(0xc0 | field | base&7)
		return
	}
	sib := byte(rm>>scaleShift&3)<<6 | index&7<<3
	if rm&hasIndex == 0 {
		sib = 4 << 3
	}
	if rm&hasBase == 0 {
		a.emit(field|4, sib|5)
		a.emitValue(rm)
		return
	}
	var mode byte
	switch {
	case !rm.isShort() || !shortOffset && rm.Value() != 0:
		mode = 0x80
	case rm.Value() != 0 || base&7 == 5:
		mode = 0x40
	}
	if rm&hasIndex != 0 || base&7 == 4 {
		a.emit(mode|field|4, sib|base&7)
	} else {
		a.emit(mode | field | base&7)
	}
	switch mode {
	case 0x40:
		a.emit(byte(rm.Value()))
	case 0x80:
		a.emitValue(rm)
	}
}

// sized returns the form of an opcode for a width: the byte form is one below the others.
func sized(w Width, opcode uint32) uint32 {
	if w == W8 {
		return opcode - 1
	}
	return opcode
}

// withRegister emits an instruction whose opcode holds the register.
func (a *Assembler) withRegister(w Width, opcode byte, r Operand) {
	if rex := byte(w&W64) | byte(r>>3); rex != 0 {
		a.emit(0x40 | rex)
	}
	a.emit(opcode | byte(r&7))
}
