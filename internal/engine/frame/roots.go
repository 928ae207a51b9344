package frame

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Ref views a slot as a reference.
func (f Frame) Ref(slot int) *object.Ref { return raw.At[object.Ref](raw.AddressOf(f.Slot(slot))) }

// Depth returns how many slots of the operand stack are live in a frame that runs bytecode.
func (f Frame) Depth() int {
	if f.Tag() == Compiled {
		return int(f.Code().PointAt(f.PC).Depth)
	}
	return int(f.FP+raw.Address(f.Body().StackStart)-*f.Word(StackTopOffset)) / SlotSize
}

// VisitRefs calls visit for each slot of a Java frame that holds a reference.
func (f Frame) VisitRefs(visit func(*object.Ref)) {
	if f.IsOptimized() {
		if c := f.Code(); f.place == 0 { // The innermost method stands for all.
			offsets := code.Reader(c.Optimized.Data[f.stop.Refs:])
			for range offsets.Int() {
				visit(raw.At[object.Ref](f.FP + raw.Address(offsets.Int())))
			}
		}
		return
	}
	m := f.Method()
	if f.Tag() == Entering {
		f.visitArguments(m, visit)
		return
	}
	if m.Flags.Has(classfile.Synchronized) {
		visit(f.Ref(LockSlot(m)))
	}
	if m.IsNative() {
		f.visitArguments(m, visit)
		visit(f.Ref(int(m.ArgSlots)))
		return
	}
	for _, slot := range f.stackMap() {
		visit(f.Ref(int(slot)))
	}
}

func (f Frame) visitArguments(m *meta.Method, visit func(*object.Ref)) {
	slot := 0
	if !m.IsStatic() {
		visit(f.Ref(0))
		slot++
	}
	for parameter := range classfile.Parameters(m.Descriptor()) {
		kind := classfile.KindOf(parameter)
		if kind == classfile.Reference {
			visit(f.Ref(slot))
		}
		slot += kind.Slots()
	}
}

// Stack maps are worked out from the bytecode when a frame first needs one, and remembered up to a limit. Each yield of
// a continuation needs one for every frame, so finding a recent one takes no lock.
var maps struct {
	sync.Mutex
	methods map[*meta.Method]*bytecode.StackMaps
	recent  [1 << recentBits]atomic.Pointer[stackMap]
}

const (
	methodLimit = 1 << 13
	recentBits  = 12
)

type stackMap struct {
	place uint64 // an address in compiled code, or one in bytecode with the depth of the operand stack
	slots []int32
}

// ForgetStackMaps empties the cache of stack maps, as is needed when code is freed. The world must be stopped.
func ForgetStackMaps() {
	maps.Lock()
	defer maps.Unlock()
	maps.methods = nil
	clear(maps.recent[:])
}

// stackMap returns the locals and operands that hold references.
func (f Frame) stackMap() []int32 {
	const golden = 0x9e3779b97f4a7c15
	place := uint64(f.PC)
	if f.Tag() == Interpreted {
		place = uint64(*f.Word(BytecodeOffset)) | uint64(f.Depth())<<32
	}
	recent := &maps.recent[place*golden>>(64-recentBits)]
	if known := recent.Load(); known != nil && known.place == place {
		return known.slots
	}

	m := f.Method()
	locals := int(m.Info.MaxLocals)
	end, gap := locals+f.Depth(), StackBase(m)-locals
	slotOf := func(i int) int {
		if i >= locals {
			return i + gap
		}
		return i
	}
	all := stackMapsOf(m)
	refs, _ := all.At(f.BCI(), func(i int) uint32 { return uint32(*f.Slot(slotOf(i))) })
	var slots []int32
	for w, word := range refs {
		for ; word != 0; word &= word - 1 {
			if i := w*64 + bits.TrailingZeros64(word); i < end {
				slots = append(slots, int32(slotOf(i)))
			}
		}
	}
	if !all.Contextual() {
		recent.Store(&stackMap{place, slots})
	}
	return slots
}

func stackMapsOf(m *meta.Method) *bytecode.StackMaps {
	maps.Lock()
	defer maps.Unlock()
	all := maps.methods[m]
	if all == nil {
		if maps.methods == nil || len(maps.methods) > methodLimit {
			maps.methods = map[*meta.Method]*bytecode.StackMaps{}
		}
		all = bytecode.NewStackMaps(&m.Pool.File, m.Info)
		maps.methods[m] = all
	}
	return all
}
