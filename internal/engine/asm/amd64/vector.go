package amd64

// The parts of an Operand that only vector instructions take.
const (
	isMask    Operand = 1 << 21
	isMasking Operand = 1 << 22
	isZeroing Operand = 1 << 23
)

// K returns a mask register of AVX-512, from 1 to 7. As a limit on an instruction, number 0 means all elements.
func K(n int) Operand { return isMask | Operand(n) }

// Merging makes the extra operand that limits an instruction to the elements in a mask. The others keep their values.
func Merging(mask Operand) Operand { return isMasking | mask&7 }

// Zeroing is like Merging, but the other elements become zero.
func Zeroing(mask Operand) Operand { return Merging(mask) | isZeroing }

// parts holds operands by where they are encoded. source is None if there is none.
type parts struct{ reg, source, rm, imm, masking Operand }

func (in Instruction) place(operands []Operand) (p parts) {
	p.source = None
	for ; ; operands = operands[:len(operands)-1] {
		if last := operands[len(operands)-1]; last&isMasking != 0 {
			p.masking = last
		} else if last.IsImm() {
			p.imm = last
		} else if len(operands) == 4 {
			p.imm = Imm(int(last&15) << 4)
		} else {
			break
		}
	}
	p.reg, p.rm = operands[0], operands[len(operands)-1]
	switch {
	case in&digitBits != 0:
		p.reg, p.source = Operand(in&digitBits/digit), p.reg
	case in&toRM != 0:
		p.reg, p.rm = p.rm, p.reg
	case in&countLast != 0:
		p.source, p.rm = p.rm, operands[1]
	case len(operands) == 3:
		p.source = operands[1]
	}
	return p
}

// Vector emits an instruction on registers of 16, 32 or 64 bytes, in the shortest encoding that suits CPU. Its operands
// are those of the AVX form in Intel's order, then any immediate, then any Merging or Zeroing.
//
// Without AVX, the left source is first copied to the destination, so the right one must be another register, or
// memory that is aligned to 16 bytes. Only moves and widening loads take any alignment then.
func (a *Assembler) Vector(in Instruction, size int, operands ...Operand) {
	p := in.place(operands)
	switch {
	case size == 64 || in&evexOnly != 0 || p.masking != 0 || p.reg&isMask != 0 && in&onMask == 0:
		a.evex(in, size, p)
	case CPU.AVX > 0 && in&noVEX == 0:
		a.vex(in, size, p)
	case in&digitBits != 0:
		a.moveFloat(W64, p.source, p.rm)
		p.rm = p.source
		a.legacy(in, p)
	default:
		if p.source != None && p.source != p.reg {
			if p.rm == p.reg {
				panic("amd64: without AVX, the destination can't be the right source alone")
			}
			a.moveFloat(W64, p.reg, p.source)
		}
		a.legacy(in, p)
	}
}

// Scalar emits an instruction of an extension on general registers, of 32 or 64 bits.
func (a *Assembler) Scalar(in Instruction, w Width, operands ...Operand) {
	if w == W64 {
		in |= w1
	}
	if in&noVEX != 0 {
		a.legacy(in, in.place(operands))
	} else {
		a.vex(in, 16, in.place(operands))
	}
}

// MoveBytes moves 4 to 64 bytes between a vector register and another or memory. Up to 8 can also be in a general register.
func (a *Assembler) MoveBytes(size int, to, from Operand) {
	load, store := MOVUPS, MOVUPSOut
	switch {
	case to.IsFloat() && from.IsFloat():
	case size == 4:
		load, store = MOVD, MOVDOut
	case size == 8:
		load, store = MOVQ, MOVQOut
	}
	if !to.IsFloat() {
		load = store
	}
	a.Vector(load, max(size, 16), to, from)
}

// ZeroUpper clears all but the low 16 bytes of each vector register. Code that has used more must do it before SSE
// code runs, which is slow otherwise.
func (a *Assembler) ZeroUpper() {
	if CPU.AVX > 0 {
		a.emit(0xc5, 0xf8, 0x77)
	}
}

// extensions returns the R, X and B bits, as REX has them.
func (p parts) extensions() byte { return byte(p.reg&8>>1 | p.rm>>indexShift&8>>2 | p.rm&8>>3) }

func (in Instruction) fields() (prefix, escape, w byte) {
	if in&w1 != 0 {
		w = 0x80
	}
	return byte(in & prefixBits / p66), byte(in & escapeBits / x0F), w
}

func (a *Assembler) legacy(in Instruction, p parts) {
	prefix, escape, w := in.fields()
	if prefix != 0 {
		a.emit([...]byte{1: 0x66, 0xf3, 0xf2}[prefix])
	}
	if rex := w>>4 | p.extensions(); rex != 0 || in == CRC32Byte {
		a.emit(0x40 | rex)
	}
	a.Bytes = append(a.Bytes, [...]string{1: "\x0f", "\x0f\x38", "\x0f\x3a"}[escape]...)
	a.finish(in, p, true)
}

func (a *Assembler) vex(in Instruction, size int, p parts) {
	prefix, escape, w := in.fields()
	last, inverted := w|byte(^p.source&15)<<3|byte(size/32)<<2|prefix, ^p.extensions()<<5
	if escape == 1 && w == 0 && p.extensions()&3 == 0 {
		a.emit(0xc5, inverted&0x80|last)
	} else {
		a.emit(0xc4, inverted|escape, last)
	}
	a.finish(in, p, true)
}

func (a *Assembler) evex(in Instruction, size int, p parts) {
	prefix, escape, w := in.fields()
	if in&evexW1 != 0 {
		w = 0x80
	}
	last := byte(size/32)<<5 | 8 | byte(p.masking&7)
	if p.masking&isZeroing != 0 {
		last |= 0x80
	}
	a.emit(0x62, ^p.extensions()<<5|0x10|escape, w|byte(^p.source&15)<<3|4|prefix, last)
	a.finish(in, p, false) // EVEX scales a short offset by a factor that depends on the instruction
}

func (a *Assembler) finish(in Instruction, p parts, shortOffset bool) {
	a.emit(byte(in))
	if !p.rm.IsMemory() {
		p.rm &= 15
	}
	a.modRM(p.reg, p.rm, shortOffset)
	if p.imm != 0 {
		a.emit(byte(p.imm.Value()))
	}
}

// UpperHalf extracts the upper half of a vector of a size.
func (a *Assembler) UpperHalf(size int, to, from Operand) {
	switch size {
	case 64:
		a.Vector(EXTRACTI64X4, size, to, from, Imm(1))
	case 32:
		a.Vector(EXTRACTI128, size, to, from, Imm(1))
	default:
		a.Vector(PSRLDQ, VectorSize, to, from, Imm(size/2))
	}
}
