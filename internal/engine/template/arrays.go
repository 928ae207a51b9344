package template

import (
	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

func (e *emitter) arrayLength() {
	array := e.popRegister(classfile.Reference)
	e.pushFrom(classfile.Int, Field(array, object.LengthOffset), array)
	e.mayThrow()
}

// popElement pops an index and an array, and checks both. A small constant index stays an immediate.
func (e *emitter) popElement() (array, index Operand) {
	if index = e.pop(classfile.Int); !index.IsImm() || !IsSmallIndex(index) {
		index = e.inInteger(W32, index)
	}
	array = e.popRegister(classfile.Reference)
	e.Compare(W32, Field(array, object.LengthOffset), index)
	e.mayThrow()
	e.Branch(BelowOrEqual, e.thrower(stub.ThrowBounds, array, index))
	return array, index
}

func (e *emitter) loadElement() {
	kind := e.in.Op.ElementKind()
	array, index := e.popElement()
	reusable := array
	if index == Result {
		reusable = index
	}
	e.pushFrom(kind, e.Element(kind, array, index), reusable)
}

func (e *emitter) storeElement() {
	kind := e.in.Op.ElementKind()
	value := e.popStorable(kind)
	if kind == classfile.Byte && value.IsImm() && value.Value()&^1 != 0 {
		value = e.inInteger(W32, value)
	}
	temporary := e.takeInteger()
	array, index := e.popElement()
	checked := e.NewLabel()
	switch {
	case value.IsImm():
	case kind == classfile.Reference:
		e.Test(W32, value, value)
		e.Branch(Equal, checked)
		e.LoadClass(Method, array)
		e.checkType(value, classOperand{place: Mem(Method, ClassElement)}, temporary, func(Operand) Label { return e.thrower(stub.ThrowStore) })
	case kind == classfile.Byte: // JVMS 6.5, bastore
		e.LoadClass(Scratch, array)
		e.Compare(W32, Scratch, e.booleanArrays())
		e.Skip(NotEqual, checked)
		e.lowBit(value)
	}
	e.Bind(checked)
	place := e.Element(kind, array, index)
	e.Move(WidthOf(kind), place, value)
	if kind == classfile.Reference && !value.IsImm() {
		e.AfterWrite(place)
	}
}

func (e *emitter) newArray() {
	var c classOperand
	if e.in.Op == bytecode.Newarray {
		c = e.arrayClass()
	} else {
		c = e.linkedSite().class()
	}
	class := e.loadClass(c)
	length := e.popRegister(classfile.Int)
	e.allocated(stub.NewArray, class, length, func(to Operand, full Label) {
		shift := Mem(Method, ClassElementShift)
		if c.known != nil {
			shift = Imm(c.known.ElementShift)
		}
		e.AllocateArray(to, class, length, shift, full)
	})
}

func (e *emitter) newMultiArray() {
	s := e.linkedSite()
	e.sync()
	e.Move(W32, Arg0, s.target(code.ToClass))
	e.Lea(Arg1, e.peek())
	e.call(stub.NewMultiArray)
	e.dropDimensions()
	e.push(classfile.Reference, Result)
}
