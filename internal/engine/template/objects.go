package template

import (
	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

// fieldPlace pops the object, or finds the mirror, and returns it with the place of the site's field.
func (e *emitter) fieldPlace(s site) (holder, place Operand) {
	if e.in.Op == bytecode.Getstatic || e.in.Op == bytecode.Putstatic {
		holder = e.takeInteger()
		e.loadHandle(holder, s.extra(code.ToHandle))
	} else {
		holder = e.popRegister(classfile.Reference)
	}
	offset := s.target(plain)
	if offset.IsImm() {
		return holder, Field(holder, offset.Value())
	}
	e.Move(W32, Scratch, offset)
	return holder, Mem(Scratch, 0).Index(holder, object.AlignmentShift)
}

// pushFrom pushes the value at a place in the heap. It may reuse a register that the place uses.
func (e *emitter) pushFrom(kind classfile.Kind, place, reusable Operand) {
	r := reusable
	if e.floatsInPlace && isFloat(kind) {
		r = e.takeFloat()
	}
	e.Load(kind, r, place)
	e.push(kind, r)
}

// storeTo writes a register or an immediate to a place in the heap, with the barrier.
func (e *emitter) storeTo(kind classfile.Kind, place, value Operand) {
	e.Move(WidthOf(kind), place, value)
	e.mayThrow()
	if kind == classfile.Reference && !value.IsImm() {
		e.AfterWrite(place)
	}
}

func (e *emitter) getField() {
	holder, place := e.fieldPlace(e.linkedSite())
	e.pushFrom(e.form.kind, place, holder)
	e.mayThrow()
}

func (e *emitter) putField() {
	s, kind := e.linkedSite(), e.form.kind
	value := e.popStorable(kind)
	if kind == classfile.Boolean { // JVMS 6.5, putfield
		value = e.lowBit(value)
	}
	_, place := e.fieldPlace(s)
	e.storeTo(kind, place, value)
	if s.linked == nil {
		done := e.NewLabel()
		e.Compare(W8, s.state(), Imm(meta.Volatile))
		e.Branch(Equal, e.Cold(func() {
			e.Fence()
			e.Jump(done)
		}))
		e.Bind(done)
	} else if s.linked.State == meta.Volatile {
		e.Fence()
	}
}

func (e *emitter) lowBit(value Operand) Operand {
	if value.IsImm() {
		return Imm(value.Value() & 1)
	}
	e.Op(And, W32, value, Imm(1))
	return value
}

// allocated pushes the object that fast makes in a register, or that a routine makes from a class and a length.
func (e *emitter) allocated(r stub.Routine, class, length Operand, fast func(to Operand, full Label)) {
	to, done := e.takeInteger(), e.NewLabel()
	fast(to, e.slowPath(done, func() {
		e.Move(W32, Arg1, length)
		e.Move(W32, Arg0, class)
		e.call(r)
		e.Move(W32, to, Result)
	}))
	e.Bind(done)
	e.push(classfile.Reference, to)
}

func (e *emitter) newInstance() {
	c := e.linkedSite().class()
	class := e.loadClass(c)
	e.allocated(stub.NewInstance, class, Imm(0), func(to Operand, full Label) {
		size := Scratch
		if c.known != nil {
			size = Imm(c.known.Size)
		} else {
			e.Move(W32, size, Mem(class, ClassSize))
		}
		e.Allocate(to, class, size, full)
	})
}

// checkType falls through if an object that isn't null is an instance of a class. It leaves its class in Scratch.
func (e *emitter) checkType(ref Operand, c classOperand, temporary Operand, fail func(wanted Operand) Label) {
	wanted := e.loadClass(c)
	e.LoadClass(Scratch, ref)
	if c.known != nil {
		e.CheckSubtypeOf(Scratch, c.known, temporary, fail(wanted))
	} else {
		e.CheckSubtype(Scratch, wanted, temporary, fail(wanted))
	}
}

// testType leaves the top of the stack in a register, and jumps to null before it links the site (JVMS 6.5, checkcast).
func (e *emitter) testType(null Label, fail func(wanted Operand) Label) (ref Operand) {
	ref = e.popRegister(classfile.Reference)
	temporary := e.takeInteger()
	e.push(classfile.Reference, ref)
	e.Test(W32, ref, ref)
	e.Branch(Equal, null)
	e.checkType(ref, e.linkedSite().class(), temporary, fail)
	return ref
}

func (e *emitter) checkCast() {
	done := e.NewLabel()
	e.testType(done, func(wanted Operand) Label { return e.thrower(stub.ThrowCast, Scratch, wanted) })
	e.Bind(done)
}

func (e *emitter) instanceOf() {
	no, done := e.NewLabel(), e.NewLabel()
	r := e.testType(done, func(Operand) Label { return no })
	e.Move(W32, r, Imm(1))
	e.Skip(Always, done)
	e.Bind(no)
	e.Move(W32, r, Imm(0))
	e.Bind(done)
}
