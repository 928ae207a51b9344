package pass

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/link"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
	"github.com/kopi-jvm/kopi/internal/engine/template"
)

// What a callee does with an object that it is given, judged by its bytecode. The analysis follows only calls whose
// target no new class can change: those that are bound statically, and those on the object itself, whose class is known.
// A dependency on the hierarchy would not do, since a frame deoptimizes only once its callee has returned.

const (
	deepestCallee = 5
	largestCallee = 600 // bytes of bytecode
	trackedSlots  = 64
)

// fate is the most that a method may do with an object.
type fate uint8

const (
	dropped fate = iota
	returned
	kept
)

// loan is a call that is given an object of exactly one class.
type loan struct {
	method *meta.Method
	class  *meta.Class
	slots  uint64 // the arguments that may be the object
}

// onlyBorrows reports whether nothing knows of a call's ith argument, a new object, once the call is over.
func (o *optimizer) onlyBorrows(call ir.Value, i int, isResultUsed bool) bool {
	info, slot := o.CallOf(o.At(call)), 0
	for _, arg := range o.Args(call)[:i] {
		slot += o.At(arg).Type.Kind().Slots()
	}
	if info.Mode != ir.Direct || slot >= trackedSlots {
		return false
	}
	f := o.fateOf(loan{info.Method, o.At(o.Root(o.Arg(call, i))).Class.Get(), 1 << slot}, deepestCallee)
	return f == dropped || f == returned && !isResultUsed
}

func (o *optimizer) fateOf(l loan, depth int) fate {
	m := l.method.Current()
	l.method = m
	if f, ok := o.fates[l]; ok {
		return f
	}
	if depth == 0 || m.Flags.Has(classfile.Native|classfile.Abstract) || m.Body.Load() == nil || len(m.Code()) > largestCallee ||
		int(m.Info.MaxLocals)+int(m.Info.MaxStack) >= trackedSlots {
		return kept
	}
	o.fates[l] = kept // for a call of itself
	t := tracker{optimizer: o, loan: l, depth: depth, before: make([]holders, len(m.Code()))}
	f := t.run()
	if o.fates[l] = f; f != kept {
		o.dependencies = append(o.dependencies, code.Dependency{Assumption: code.NotRedefined, Subject: uint32(meta.NearTo(m))})
	}
	return f
}

// holders are the slots of a frame that may hold the object: the locals, then the operands up to top.
type holders struct {
	slots   uint64
	top     int
	reached bool
}

func (h *holders) pop(n int) (slots uint64) {
	h.top -= n
	slots = h.slots >> h.top
	h.slots &= 1<<h.top - 1
	return slots
}

func (h *holders) push(n int, slots uint64) { h.slots, h.top = h.slots|slots<<h.top, h.top+n }

// tracker follows an object through one method.
type tracker struct {
	*optimizer
	loan
	depth  int
	before []holders // by bytecode index
	work   []int
}

func (t *tracker) reach(bci int, h holders) {
	if old := &t.before[bci]; !old.reached || h.slots&^old.slots != 0 {
		*old, t.work = holders{old.slots | h.slots, h.top, true}, append(t.work, bci)
	}
}

func (t *tracker) run() (worst fate) {
	m := t.method
	locals := int(m.Info.MaxLocals)
	for t.reach(0, holders{slots: t.slots, top: locals}); len(t.work) > 0; {
		in := bytecode.Decode(m.Code(), t.work[len(t.work)-1])
		t.work = t.work[:len(t.work)-1]
		h := t.before[in.BCI]
		for i := range m.Pool.HandlerCount(m.Info) {
			if handler := m.Pool.Handler(m.Info, i); handler.Covers(in.BCI) {
				t.reach(int(handler.Target), holders{slots: h.slots & (1<<locals - 1), top: locals + 1})
			}
		}
		if worst = max(worst, t.step(&in, &h)); worst == kept {
			break
		}
		for target := range in.Targets(m.Code()) {
			t.reach(target, h)
		}
		if in.Op.FallsThrough() {
			t.reach(in.Next, h)
		}
	}
	return worst
}

func (t *tracker) step(in *bytecode.Instruction, h *holders) fate {
	pop, push, _ := in.Effect(&t.method.Pool.File)
	operands, result := h.pop(pop), uint64(0)
	switch op := in.Op; {
	case op == bytecode.Jsr:
		return kept
	case op == bytecode.Aload:
		result = h.slots >> in.Index & 1
	case op.Stores():
		h.slots = h.slots&^((1<<pop-1)<<in.Index) | operands<<in.Index
	case operands == 0:
	case op.Shuffles():
		bits := make([]uint64, pop)
		for i := range bits {
			bits[i] = operands >> i & 1
		}
		for _, bit := range slices.Backward(bytecode.Shuffle(op, bits)) {
			result = result<<1 | bit
		}
	case op == bytecode.Checkcast:
		result = operands
	case op == bytecode.Areturn:
		return returned
	case op >= bytecode.Invokevirtual && op <= bytecode.Invokeinterface:
		f := t.call(in, pop, operands)
		if f == kept {
			return kept
		}
		if f == returned {
			result = 1
		}
	case op == bytecode.Putfield || op == bytecode.Aastore:
		if operands != 1 { // not just the holder
			return kept
		}
	case op == bytecode.Putstatic || op == bytecode.Athrow || op == bytecode.Invokedynamic:
		return kept
	}
	h.push(push, result)
	return dropped
}

func (t *tracker) call(in *bytecode.Instruction, argSlots int, operands uint64) fate {
	site := template.SiteOf(t.method.Body.Load(), in)
	state := site.State
	if state == meta.Unlinked {
		return kept
	}
	target := meta.Near[meta.Method](site.Target).Get()
	if state != meta.Plain {
		if operands != 1 || !t.class.IsSubtypeOf(target.Class) {
			return kept
		}
		target, _ = link.Select(t.class, target)
	}
	if target == nil || int(target.ArgSlots) != argSlots {
		return kept
	}
	return t.fateOf(loan{target, t.class, operands}, t.depth-1)
}
