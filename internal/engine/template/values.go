package template

import (
	"math"
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
)

// stackKinds returns the kinds of the last value that an instruction pops, and of the one that it pushes.
func stackKinds(op bytecode.Op) (popped, pushed classfile.Kind) {
	pop, push := op.Stack()
	if pop != "" {
		popped = classfile.Kind(pop[0])
	}
	return popped, classfile.Kind(push[0])
}

func (e *emitter) pushBits(kind classfile.Kind, bits uint64) {
	if kind.Slots() == 1 || bits == uint64(int32(bits)) {
		e.push(kind, Imm(bits))
		return
	}
	r := e.takeInteger()
	e.Move64(r, bits)
	e.push(kind, r)
}

func (e *emitter) pushFixed() {
	_, kind := stackKinds(e.in.Op)
	bits := uint64(e.in.Value)
	switch kind {
	case classfile.Float:
		bits = uint64(math.Float32bits(float32(e.in.Value)))
	case classfile.Double:
		bits = math.Float64bits(float64(e.in.Value))
	}
	e.pushBits(kind, bits)
}

func (e *emitter) loadConstant() {
	kind, s := e.form.kind, e.linkedSite()
	if s.linked != nil && kind != classfile.Reference {
		e.pushBits(kind, uint64(s.linked.Extra)<<32|uint64(s.linked.Target))
		return
	}
	r := e.takeInteger()
	if kind == classfile.Reference {
		e.loadHandle(r, s.target(code.ToHandle))
	} else {
		e.Move(slotWidth(kind), r, s.place.Plus(SiteTarget))
	}
	e.push(kind, r)
}

// loadHandle loads the reference behind a handle, which is an immediate or in memory.
func (e *emitter) loadHandle(to, handle Operand) {
	if handle.IsImm() {
		e.Move(W32, to, handle.Deref())
		return
	}
	e.Move(W32, to, handle)
	e.Move(W32, to, Mem(to, 0))
}

func (e *emitter) loadLocal(kind classfile.Kind) { e.push(kind, e.local(kind.Slots() == 2)) }

// overwrite makes sure that no entry of the stack still waits to be read from a local.
func (e *emitter) overwrite(local Operand) {
	for i := e.settled; i < len(e.stack); i++ {
		if e.stack[i] == local {
			r := e.takeInteger()
			e.Move(W64, r, local)
			e.stack[i] = r
		}
	}
}

func (e *emitter) storeLocal(kind classfile.Kind) {
	value, local := e.popAny(kind), e.local(kind.Slots() == 2)
	e.overwrite(local)
	if kind.Slots() == 2 { // Nothing is written there, but the collector no longer updates it.
		e.overwrite(local.Plus(8))
	}
	e.store(local, value)
}

func (e *emitter) increment() {
	step, local := e.constant(), e.local(false)
	e.overwrite(local)
	e.Move(W32, Scratch, local)
	e.Op(Add, W32, Scratch, step)
	e.Move(W64, local, Scratch)
}

func (e *emitter) shuffle() {
	pop, push := e.in.Op.Stack()
	var buffer [4]Operand
	taken := buffer[:len(pop)]
	for i := len(pop) - 1; i >= 0; i-- {
		top := len(e.stack) - 1
		if taken[i] = e.stack[top]; taken[i] == inFrame && push != "" {
			taken[i] = e.inInteger(W64, e.home(top))
		}
		e.drop(1)
	}
	var results []Operand
	for _, digit := range []byte(push) {
		o := taken[digit-'0']
		if o.IsRegister() && slices.Contains(results, o) {
			original := o
			if o = e.takeInteger(); original.IsFloat() {
				o = e.takeFloat()
			}
			e.Move(W64, o, original)
		}
		results = append(results, o)
	}
	e.stack = append(e.stack, results...)
}

func (e *emitter) arithmetic(kind classfile.Kind, op Operation, floatOp FloatOperation) {
	right, w := e.pop(kind), slotWidth(kind)
	left := e.pop(kind)
	if isFloat(kind) {
		left = e.inRegister(kind, left)
		e.FloatOp(floatOp, w, left, right)
	} else {
		if op != Sub && !left.IsRegister() && right.IsRegister() {
			left, right = right, left
		}
		left = e.inRegister(kind, left)
		e.Op(op, w, left, right)
	}
	e.push(kind, left)
}

// divide keeps the Quotient or the Remainder.
func (e *emitter) divide(kind classfile.Kind, result Operand) {
	w := slotWidth(kind)
	if isFloat(kind) && result == Quotient {
		e.arithmetic(kind, 0, FloatDiv)
		return
	}
	if isFloat(kind) {
		right, left := e.popRegister(kind), e.popRegister(kind)
		e.FloatRemainder(w, left, right)
		e.push(kind, left)
		return
	}
	divisor := e.popAny(kind)
	dividend := e.popAny(kind)
	e.claim(Quotient)
	e.claim(Remainder)
	e.Move(w, Scratch, divisor)
	e.Move(w, Quotient, dividend)
	if divisor.IsImm() && divisor.Value() > 0 {
		e.Divide(w, Scratch)
	} else {
		e.Test(w, Scratch, Scratch)
		e.Branch(Equal, e.thrower(stub.ThrowDivide))
		e.DivideByAny(w, Scratch)
	}
	e.push(kind, result)
}

func (e *emitter) negate(kind classfile.Kind) {
	w := slotWidth(kind)
	r := e.inInteger(w, e.popAny(kind))
	if isFloat(kind) {
		e.FlipBit(w, r, 8*int(w)-1)
	} else {
		e.Negate(w, r)
	}
	e.push(kind, r)
}

func (e *emitter) shift(kind classfile.Kind, d Direction) {
	count := e.pop(classfile.Int)
	r := e.popRegister(kind)
	if !count.IsImm() {
		e.Move(W32, ShiftCount, count)
	}
	e.Shift(d, slotWidth(kind), r, count)
	e.push(kind, r)
}

func (e *emitter) convert() {
	from, to := stackKinds(e.in.Op)
	value, fromWidth, w := e.popRegister(from), slotWidth(from), slotWidth(to)
	r := value
	switch {
	case isFloat(from) && isFloat(to):
		e.FloatOp(FloatConvert, fromWidth, r, value)
	case isFloat(from):
		r = e.takeInteger()
		e.FloatToInt(w, r, fromWidth, value, FloatScratch)
	case isFloat(to):
		r = e.takeFloat()
		e.IntToFloat(w, r, fromWidth, value)
	case to == classfile.Long:
		e.SignExtend(W32, r, value)
	default:
		e.Move(W32, r, value)
	}
	e.push(to, r)
}

func (e *emitter) narrow() {
	r := e.popRegister(classfile.Int)
	e.Load([...]classfile.Kind{classfile.Byte, classfile.Char, classfile.Short}[e.in.Op-bytecode.I2b], r, r)
	e.push(classfile.Int, r)
}
