package template

import (
	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
)

// conditionOf returns the test of an if instruction.
func conditionOf(op bytecode.Op) Condition {
	order := [...]Condition{Equal, NotEqual, Less, GreaterOrEqual, Greater, LessOrEqual}
	if op >= bytecode.Ifnull {
		return order[op-bytecode.Ifnull]
	}
	return order[int(op-bytecode.Ifeq)%len(order)]
}

func (e *emitter) branchIf() {
	right := Imm(0)
	if op := e.in.Op; op >= bytecode.IfIcmpeq && op <= bytecode.IfAcmpne {
		right = e.pop(classfile.Int)
	}
	e.compareAndBranch(classfile.Int, right, conditionOf(e.in.Op))
}

func (e *emitter) compareAndBranch(kind classfile.Kind, right Operand, c Condition) {
	left := e.popRegister(kind)
	if right.IsMemory() {
		right = e.inRegister(kind, right)
	}
	e.sync()
	e.branch(c, func() { e.Compare(slotWidth(kind), left, right) })
}

func (e *emitter) jump() {
	e.sync()
	e.branch(Always, nil)
}

// pushSign pushes 1 if one condition holds, -1 if the other does, and else 0.
func (e *emitter) pushSign(r Operand, positive, negative Condition) {
	e.Set(positive, r)
	e.Set(negative, Scratch)
	e.Op(Sub, W32, r, Scratch)
	e.push(classfile.Int, r)
}

func (e *emitter) compareLongs() {
	right := e.pop(classfile.Long)
	if c, ok := e.fusedCondition(func(Condition) bool { return true }); ok {
		e.compareAndBranch(classfile.Long, right, c)
		return
	}
	left := e.popRegister(classfile.Long)
	e.Compare(W64, left, right)
	e.pushSign(left, Greater, Less)
}

func (e *emitter) compareFloats() {
	kind, _ := stackKinds(e.in.Op)
	right, left := e.popRegister(kind), e.popRegister(kind)
	// NaN compares Below, so the operands go in the order in which Below is what NaN must give.
	positive, negative := Above, Below
	if e.in.Op == bytecode.Fcmpg || e.in.Op == bytecode.Dcmpg {
		left, right, positive, negative = right, left, Below, Above
	}
	compare := func() { e.CompareFloats(slotWidth(kind), left, right) }
	if c, ok := e.fusedCondition(func(c Condition) bool { return c != Equal && c != NotEqual }); ok {
		e.sync()
		e.branch([...]Condition{Less: negative, GreaterOrEqual: negative.Not(), Greater: positive, LessOrEqual: positive.Not()}[c], compare)
		return
	}
	r := e.takeInteger()
	compare()
	e.pushSign(r, positive, negative)
}

// lockMethod enters the monitor of a synchronized method, which is in Arg0.
func (e *emitter) lockMethod() {
	e.Move(W64, e.monitor(), Arg0)
	e.call(stub.Lock)
}

// leave returns from the method.
func (e *emitter) leave() {
	if e.form.special {
		e.sync()
		e.Move(W32, Arg0, e.monitor())
		e.call(stub.Unlock)
	}
	switch kind := e.form.kind; kind {
	case classfile.Void:
	case classfile.Boolean: // JVMS 6.5, ireturn
		e.Move(W32, Result, e.peek())
		e.Op(And, W32, Result, Imm(1))
	case classfile.Byte, classfile.Char, classfile.Short:
		e.Move(W32, Result, e.peek())
		e.Load(kind, Result, Result)
	default:
		e.Move(W64, Result, e.peek())
	}
	e.Leave()
	e.Return()
}

// checkNull faults if a reference is null.
func (e *emitter) checkNull(ref Operand) {
	e.Test(W32, Field(ref, 0), ref)
	e.mayThrow()
}

func (e *emitter) throw() {
	e.Move(W32, Result, e.popAny(classfile.Reference))
	e.checkNull(Result)
	e.beforeCall(false)
	e.Call(stub.Throw.Address())
	e.mayThrow()
}

func (e *emitter) useMonitor() {
	r := e.popRegister(classfile.Reference)
	e.checkNull(r)
	e.sync()
	e.Move(W32, Arg0, r)
	if e.in.Op == bytecode.Monitorenter {
		e.call(stub.Lock)
	} else {
		e.call(stub.Unlock)
	}
}
