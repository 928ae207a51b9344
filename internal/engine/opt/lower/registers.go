package lower

import (
	"slices"

	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
)

// registers says what each register holds.
type registers struct {
	holds [XMM15 + 1]ir.Value
	dirty uint32
}

var (
	integers = []Operand{RAX, RDX, RSI, RDI, RBX, R8, R9, R10, R11, R12, R13, R14}
	floats   = func() (all []Operand) {
		for r := XMM0; r < FloatScratch; r++ {
			all = append(all, r)
		}
		return all
	}()
)

func registersFor(t ir.Type) []Operand {
	if t.IsFloat() || t == ir.Vector {
		return floats
	}
	return integers
}

// find returns the register that holds a value, or None.
func (r *registers) find(v ir.Value) Operand {
	if i := slices.Index(r.holds[:], v); i >= 0 {
		return Operand(i)
	}
	return None
}

func (r *registers) isDirty(register Operand) bool { return r.dirty>>register&1 != 0 }

func (r *registers) clear(register Operand) { r.holds[register], r.dirty = 0, r.dirty&^(1<<register) }

// define says that a new value is in a register.
func (r *registers) define(v ir.Value, register Operand) {
	r.holds[register], r.dirty = v, r.dirty|1<<register
}

// release frees the registers of the values that have died.
func (l *Lowerer) release() {
	for r, v := range l.holds {
		if v != 0 && !l.isLiveAfter(v, l.position+1) {
			l.clear(Operand(r))
		}
	}
}

// slot returns a value's place in the frame. Values that are never live together share one.
func (l *Lowerer) slot(v ir.Value) Operand {
	info := &l.values[v]
	if info.slot == 0 {
		if l.g.At(v).Type == ir.Vector {
			panic(ir.Bailout("too many vectors"))
		}
		i := slices.IndexFunc(l.slotEnds, func(end int32) bool { return end < info.start })
		if i < 0 {
			i, l.slotEnds = len(l.slotEnds), append(l.slotEnds, 0)
		}
		l.slotEnds[i], info.slot = info.end, int32(frame.SlotOffset(l.firstSlot+i))
	}
	return InFrame(int(info.slot))
}

// constant returns a constant as an immediate, or as a place in memory if none can hold it.
func (l *Lowerer) constant(n *ir.Node) Operand {
	switch {
	case n.Op == ir.Object:
		return Pointer(uint32(n.Aux), code.ToHandle).Deref()
	case n.Op == ir.ClassConst:
		return ClassPointer(n.Named().Get())
	case n.Type.IsFloat() || n.Aux != int64(int32(n.Aux)):
		return l.literal(uint64(n.Aux))
	default:
		return Imm(n.Aux)
	}
}

// where returns a value's register, or else its slot or constant.
func (l *Lowerer) where(in *registers, v ir.Value) Operand {
	if r := in.find(v); r != None {
		return r
	}
	if n := l.g.At(v); n.Op.IsConstant() {
		return l.constant(n)
	}
	return l.slot(v)
}

// any is where for an argument, whose register then stays as it is during the node.
func (l *Lowerer) any(v ir.Value) Operand {
	o := l.where(&l.registers, v)
	if o.IsRegister() {
		l.locked |= 1 << o
	}
	return o
}

// copy moves a value between any two places. It changes FloatScratch, but not the flags.
func (l *Lowerer) copy(v ir.Value, to, from Operand) {
	n := l.g.At(v)
	switch {
	case to == from:
	case n.Type == ir.Vector:
		l.MoveBytes(l.vectorSize(v), to, from)
	case to.IsMemory() && from.IsMemory():
		l.Move(width(n.Type), FloatScratch, from)
		l.Move(W64, to, FloatScratch)
	case to.IsMemory():
		l.Move(W64, to, from)
	default:
		l.Move(width(n.Type), to, from)
	}
}

func (l *Lowerer) spill(r Operand) {
	if l.isDirty(r) {
		l.copy(l.holds[r], l.slot(l.holds[r]), r)
		l.dirty &^= 1 << r
	}
}

func (l *Lowerer) isFree(r Operand) bool { return l.holds[r] == 0 && l.locked>>r&1 == 0 }

// preferred returns the register in which a value would save a move, or None.
func (l *Lowerer) preferred(v ir.Value) Operand {
	info := &l.values[v]
	if info.phi != 0 {
		if merge := &l.blocks[l.g.At(info.phi).Block.Index]; merge.hasEntry {
			return merge.entry.find(info.phi)
		}
	}
	if info.hint != 0 {
		return info.hint - 1
	}
	return None
}

// take returns a free register for a value, or with 0 for a temporary. It evicts what is needed last.
func (l *Lowerer) take(t ir.Type, v ir.Value) Operand {
	all := registersFor(t)
	r := l.preferred(v)
	if r == None || !l.isFree(r) {
		if i := slices.IndexFunc(all, l.isFree); i >= 0 {
			r = all[i]
		} else {
			r = l.victim(all)
			l.spill(r)
			l.clear(r)
		}
	}
	l.locked |= 1 << r
	return r
}

func (l *Lowerer) victim(among []Operand) Operand {
	best, farthest := None, int64(-1)
	for _, r := range among {
		if l.locked>>r&1 != 0 {
			continue
		}
		d := 2 * int64(l.distance(l.holds[r]))
		if !l.isDirty(r) { // It costs no store.
			d += d/2 + 1
		}
		if l.g.At(l.holds[r]).Type == ir.Vector {
			d = 0
		}
		if d > farthest {
			best, farthest = r, d
		}
	}
	return best
}

// use returns a register that holds an argument.
func (l *Lowerer) use(v ir.Value) Operand {
	from := l.any(v)
	if from.IsRegister() {
		return from
	}
	r := l.take(l.g.At(v).Type, v)
	l.copy(v, r, from)
	l.holds[r] = v
	return r
}

// operand returns an argument as an immediate if it can be one, and else in a register.
func (l *Lowerer) operand(v ir.Value) Operand {
	if o := l.any(v); o.IsImm() {
		return o
	}
	return l.use(v)
}

// second returns an argument for an instruction that can read memory. If it is needed again, loading it saves more.
func (l *Lowerer) second(v ir.Value) Operand {
	o := l.any(v)
	if o.IsMemory() && l.values[v].lastUse > l.position+1 && slices.ContainsFunc(registersFor(l.g.At(v).Type), l.isFree) {
		return l.use(v)
	}
	return o
}

// own returns a register with a copy of an argument that the node may change, and that will hold its result.
func (l *Lowerer) own(arg, result ir.Value) Operand {
	from := l.any(arg)
	if from.IsRegister() && !l.outlasts(arg) {
		l.clear(from)
		return from
	}
	r := l.take(l.g.At(arg).Type, result)
	l.copy(arg, r, from)
	return r
}

// result returns the register of a node's result, for code that has read all arguments by the time it writes that.
func (l *Lowerer) result(v ir.Value) Operand {
	t, reusable := l.g.At(v).Type, None
	for _, arg := range l.g.Args(v) {
		if r := l.find(arg); r != None && !l.isLiveAfter(arg, l.position+1) {
			l.clear(r)
			if l.locked &^= 1 << r; reusable == None && registersFor(l.g.At(arg).Type)[0] == registersFor(t)[0] {
				reusable = r
			}
		}
	}
	r := l.preferred(v)
	if r == None || !l.isFree(r) {
		if r = reusable; r == None {
			r = l.take(t, 0)
		}
	}
	l.locked |= 1 << r
	l.define(v, r)
	return r
}

// claim empties one particular register for the node, before it has taken any other.
func (l *Lowerer) claim(all ...Operand) {
	for _, r := range all {
		l.locked |= 1 << r
	}
	for _, r := range all {
		v, wasDirty := l.holds[r], l.isDirty(r)
		if v == 0 {
			continue
		}
		if i := slices.IndexFunc(integers, l.isFree); i < 0 {
			l.spill(r)
		} else {
			l.copy(v, integers[i], r)
			if l.holds[integers[i]] = v; wasDirty {
				l.dirty |= 1 << integers[i]
			}
		}
		l.clear(r)
	}
}

type move struct {
	value    ir.Value
	to, from Operand
}

// moveAll makes moves as if at once. It changes Scratch and FloatScratch.
func (l *Lowerer) moveAll(moves []move) {
	for len(moves) > 0 {
		i := slices.IndexFunc(moves, func(m move) bool {
			return m.to == m.from || !slices.ContainsFunc(moves, func(other move) bool { return other.from == m.to })
		})
		if i >= 0 {
			l.copy(moves[i].value, moves[i].to, moves[i].from)
			moves = slices.Delete(moves, i, i+1)
			continue
		}
		// Only cycles are left.
		m, aside := moves[0], Scratch
		if l.g.At(m.value).Type == ir.Vector {
			aside = FloatScratch
		}
		l.copy(m.value, aside, m.from)
		for i := range moves {
			if moves[i].from == m.from {
				moves[i].from = aside
			}
		}
	}
}
