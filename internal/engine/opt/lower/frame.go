package lower

import (
	"math/bits"
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// A FrameArray is never in a register. Its elements lie as in the heap, in a run of slots, and it has no header.

func (l *Lowerer) isFrameArray(v ir.Value) bool { return l.g.At(v).Op == ir.FrameArray }

func frameArrayBytes(n *ir.Node) int {
	return raw.AlignUp(int(n.Aux)<<n.Class.Get().ElementShift, VectorSize)
}

// firstElement returns the place at which a FrameArray starts.
func (l *Lowerer) firstElement(array ir.Value) Operand {
	info := &l.values[array]
	if info.slot == 0 {
		l.slotEnds = append(l.slotEnds, slices.Repeat([]int32{info.end}, frameArrayBytes(l.g.At(array))/frame.SlotSize)...)
		info.slot = int32(frame.SlotOffset(l.firstSlot + len(l.slotEnds) - 1))
	}
	return InFrame(int(info.slot))
}

func (l *Lowerer) frameElement(kind classfile.Kind, array ir.Value, index Operand) Operand {
	if index.IsImm() {
		return l.firstElement(array).Plus(int(index.Value()) * kind.Size())
	}
	return l.firstElement(array).Index(index, bits.TrailingZeros(uint(kind.Size())))
}

func (l *Lowerer) clearFrameArray(array ir.Value, n *ir.Node) {
	l.Vector(XORPS, VectorSize, FloatScratch, FloatScratch, FloatScratch)
	for offset := 0; offset < frameArrayBytes(n); offset += VectorSize {
		l.MoveBytes(VectorSize, l.firstElement(array).Plus(offset), FloatScratch)
	}
}

// appendRoots adds the offsets in the frame at which the collector finds a reference, or those in a FrameArray.
func (l *Lowerer) appendRoots(offsets []int, v ir.Value) []int {
	if !l.isFrameArray(v) {
		return append(offsets, int(l.slot(v).Value()))
	}
	if n := l.g.At(v); !n.Class.Get().Element.IsPrimitive() {
		for i := range n.Aux {
			offsets = append(offsets, int(l.frameElement(classfile.Reference, v, Imm(i)).Value()))
		}
	}
	return offsets
}

// frameArraysOf returns those that a state names.
func (l *Lowerer) frameArraysOf(id ir.StateID) (arrays []ir.Value) {
	l.g.EachStateValue(id, func(v ir.Value) {
		if l.isFrameArray(v) && !slices.Contains(arrays, v) {
			arrays = append(arrays, v)
		}
	})
	return arrays
}
