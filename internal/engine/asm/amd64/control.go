package amd64

import (
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Branch jumps to a label if a condition holds.
func (a *Assembler) Branch(c Condition, l Label) {
	if target := a.OffsetOf(l); target >= 0 && a.Here()+2-target <= 128 {
		a.Skip(c, l)
		return
	}
	a.farBranch(c)
	a.fixups = append(a.fixups, fixup{int32(a.Here()), l, 4})
	a.emit32(0)
}

// Skip is a shorter Branch, for a label that is known to be within 127 bytes.
func (a *Assembler) Skip(c Condition, l Label) {
	if c == Always {
		a.emit(0xeb, 0)
	} else {
		a.emit(0x70|byte(c), 0)
	}
	a.fixups = append(a.fixups, fixup{int32(a.Here() - 1), l, 1})
}

func (a *Assembler) farBranch(c Condition) {
	if c == Always {
		a.emit(0xe9)
	} else {
		a.emit(0x0f, 0x80|byte(c))
	}
}

// Jump jumps to a label.
func (a *Assembler) Jump(l Label) { a.Branch(Always, l) }

func (a *Assembler) emitOutside(target raw.Address) {
	a.Marks = append(a.Marks, Mark{int32(a.Here()), MarkOutside})
	a.emit32(uint32(target))
}

// BranchOut is Branch to other code below 2 GiB.
func (a *Assembler) BranchOut(c Condition, target raw.Address) {
	a.farBranch(c)
	a.emitOutside(target)
}

// JumpOut jumps to other code below 2 GiB.
func (a *Assembler) JumpOut(target raw.Address) { a.BranchOut(Always, target) }

// Call calls other code below 2 GiB.
func (a *Assembler) Call(target raw.Address) {
	a.emit(0xe8)
	a.emitOutside(target)
}

// CallLabel calls a place in this code.
func (a *Assembler) CallLabel(l Label) {
	a.emit(0xe8)
	a.fixups = append(a.fixups, fixup{int32(a.Here()), l, 4})
	a.emit32(0)
}

// CallVia calls the address that an operand holds.
func (a *Assembler) CallVia(o Operand) { a.encode(W32, 0xff, 2, o) }

// JumpVia jumps to the address that an operand holds.
func (a *Assembler) JumpVia(o Operand) { a.encode(W32, 0xff, 4, o) }

// CallSize is the size of a Call.
const CallSize = 5

// PatchCall overwrites code with a call. No thread may be running it.
func PatchCall(at, target raw.Address) {
	*raw.At[byte](at), *raw.At[uint32](at + 1) = 0xe8, uint32(target-at-CallSize)
}

// Return returns from a call.
func (a *Assembler) Return() { a.emit(0xc3) }

// Enter pushes the frame pointer, and points it at the new frame.
func (a *Assembler) Enter() {
	a.Push(RBP)
	a.Move(W64, RBP, RSP)
}

// Leave undoes Enter.
func (a *Assembler) Leave() { a.emit(0xc9) }

// Trap marks a place that is never reached.
func (a *Assembler) Trap() { a.emit(0xcc) }

// Pause tells the processor that this is a spin loop.
func (a *Assembler) Pause() { a.emit(0xf3, 0x90) }

// Align pads with instructions that do nothing, up to a multiple of n, which is at most the alignment of the code.
func (a *Assembler) Align(n int) {
	nops := [...]string{1: "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
		"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00"}
	for a.Here()%n != 0 {
		a.Bytes = append(a.Bytes, nops[min(n-a.Here()%n, len(nops)-1)]...)
	}
}

// Address emits a label's address, as 32 bits of data.
func (a *Assembler) Address(l Label) {
	a.fixups = append(a.fixups, fixup{int32(a.Here()), l, 0})
	a.Marks = append(a.Marks, Mark{int32(a.Here()), MarkLabel})
	a.emit32(0)
}

// JumpTable jumps to targets[index], and changes index.
func (a *Assembler) JumpTable(index Operand, targets []Label) {
	table := a.NewLabel()
	a.Move(W32, index, Abs(0).Index(index, 2))
	a.Bytes = a.Bytes[:a.Here()-4]
	a.Address(table)
	a.JumpVia(index)
	a.Align(4)
	a.Bind(table)
	for _, l := range targets {
		a.Address(l)
	}
}
