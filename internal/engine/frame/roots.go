package frame

import (
	"math/bits"
	"sync"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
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
	locals := int(m.Info.MaxLocals)
	end, gap := locals+f.Depth(), StackBase(m)-locals
	slotOf := func(i int) int {
		if i >= locals {
			return i + gap
		}
		return i
	}
	for w, word := range stackMap(m, f.BCI(), func(i int) uint32 { return uint32(*f.Slot(slotOf(i))) }) {
		for ; word != 0; word &= word - 1 {
			if i := w*64 + bits.TrailingZeros64(word); i < end {
				visit(f.Ref(slotOf(i)))
			}
		}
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

// Stack maps are worked out from the bytecode when a frame first needs one, and remembered up to a limit.
var maps struct {
	sync.Mutex
	methods map[*meta.Method]*bytecode.StackMaps
	points  map[uint64]bytecode.Bits
}

const mapLimit = 1 << 14

// ForgetStackMaps empties the cache of stack maps, as is needed when methods are freed.
func ForgetStackMaps() {
	maps.Lock()
	defer maps.Unlock()
	maps.methods, maps.points = nil, nil
}

func stackMap(m *meta.Method, bci int, slot func(int) uint32) bytecode.Bits {
	maps.Lock()
	defer maps.Unlock()
	key := uint64(meta.NearTo(m))<<32 | uint64(bci)
	if refs, ok := maps.points[key]; ok {
		return refs
	}
	if maps.points == nil || len(maps.points) > mapLimit {
		maps.methods, maps.points = map[*meta.Method]*bytecode.StackMaps{}, map[uint64]bytecode.Bits{}
	}
	all := maps.methods[m]
	if all == nil {
		all = bytecode.NewStackMaps(&m.Pool.File, m.Info)
		maps.methods[m] = all
	}
	refs, _ := all.At(bci, slot)
	if !all.Contextual() {
		maps.points[key] = refs
	}
	return refs
}
