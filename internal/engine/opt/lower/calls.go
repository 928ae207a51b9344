package lower

import (
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
)

// call emits a Call, a Lock or an Unlock. No register survives it.
func (l *Lowerer) call(v ir.Value, n *ir.Node, args []ir.Value) {
	info, resume := ir.CallInfo{Mode: ir.Routine}, code.OnlyToThrow
	switch n.Op {
	case ir.Call:
		info, resume = l.g.CallOf(n), code.AfterCall
	case ir.Unlock:
		info.Routine = stub.Unlock.Address()
	default:
		if info.Routine = stub.Lock.Address(); !n.Is(ir.Sunk) {
			resume = code.Polled
		}
	}
	for r, held := range l.holds {
		if held != 0 && l.outlasts(held) {
			l.spill(Operand(r))
		}
	}
	targets := Arguments[:]
	if info.Throws {
		targets = []Operand{Arg0, Method}
	}
	var moves []move
	slot := 0
	for _, arg := range args {
		from, slots := l.where(&l.registers, arg), l.g.At(arg).Type.Kind().Slots()
		if slot += slots; slot <= len(targets) {
			moves = append(moves, move{arg, targets[slot-1], from})
			continue
		}
		l.copy(arg, Scratch, from)
		for range min(slots, slot-len(targets)) {
			l.Push(Scratch)
		}
	}
	l.moveAll(moves)
	l.registers = registers{}
	stop := l.stopFor(n, &l.registers, resume)
	stop.Refs = l.refs()

	switch info.Mode {
	case ir.Direct:
		l.Move(W32, Method, MethodPointer(info.Method))
	case ir.Dispatched:
		l.LoadClass(Scratch, Arg0)
		l.LoadAt(Method, Scratch, Imm(info.Offset))
	case ir.Interfaced:
		l.LoadClass(Scratch, Arg0)
		l.Move(W32, Resolved, MethodPointer(info.Method))
		l.Move(W32, Interface, ClassPointer(info.Interface))
		l.SelectInterface(Imm(info.Offset))
	}
	if info.Throws {
		l.Move(W32, Scratch, Arg0)
	}
	switch {
	case info.Mode == ir.Routine:
		l.Call(info.Routine)
	case info.Mode == ir.Direct && info.Method == l.g.Method && l.g.OSR < 0:
		l.CallLabel(l.start) // This code is right for as long as any frame runs it.
	default:
		l.CallVia(Mem(Method, MethodEntry))
	}
	if l.stop(stop); slot > len(targets) {
		l.belowFrame(SP, FP, 0)
	}
	if n.Type.IsFloat() {
		l.copy(v, XMM0, Result)
		l.define(v, XMM0)
	} else if n.Type != ir.Void {
		l.define(v, Result)
	}
}

// slowCall returns the label of cold code that calls a routine and continues at resume, with the registers as they are
// now and the routine's result in one more.
func (l *Lowerer) slowCall(n *ir.Node, r stub.Routine, how code.Resume, resume Label, passArguments func(), result Operand) Label {
	var stores, loads []move
	for register, v := range l.holds {
		if v == 0 || !l.outlasts(v) {
			continue
		}
		home := l.where(&registers{}, v)
		if loads = append(loads, move{v, Operand(register), home}); l.isDirty(Operand(register)) {
			stores = append(stores, move{v, home, Operand(register)})
		}
	}
	stop := l.stopFor(n, &registers{}, how)
	stop.Refs = l.refs()
	return l.Cold(func() {
		l.moveAll(stores)
		passArguments()
		l.Call(r.Address())
		if l.stop(stop); result != None {
			l.Move(W32, result, Result)
		}
		l.moveAll(loads)
		l.Jump(resume)
	})
}

func (l *Lowerer) deopt(stop code.Stop) {
	l.Call(stub.Deoptimize.Address())
	l.stop(stop)
}

// deoptExit returns the label of cold code that deoptimizes, with the registers as they are now.
func (l *Lowerer) deoptExit(n *ir.Node) Label {
	stop := l.stopFor(n, &l.registers, code.Reexecute)
	return l.Cold(func() { l.deopt(stop) })
}
