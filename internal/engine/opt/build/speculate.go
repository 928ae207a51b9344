package build

import (
	"slices"
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// test is a condition with its operands.
type test struct {
	cond ir.Cond
	a, b ir.Value
}

func (t test) not() test { return test{t.cond.Not(), t.a, t.b} }

// The shares of a branch's runs that stand for "almost never" and "often", and the runs from which "never" is believed.
const (
	rarely       = 1e-4
	often        = 0.05
	enoughToTell = 20
)

// failed reports whether a speculation about the current instruction has failed before.
func (b *builder) failed(r code.Reason) bool { return b.history[b.in.BCI]&r != 0 }

func (b *builder) trap(r code.Reason) uint16 {
	return b.NewTrap(code.Trap{Method: meta.NearTo(b.method), BCI: uint16(b.in.BCI), Reason: r})
}

// deopt ends the current path in the interpreter.
func (b *builder) deopt(r code.Reason, state ir.StateID) {
	b.end(ir.Node{Op: ir.Deopt, Trap: b.trap(r), State: state})
}

// refine makes the frame use a value of which more is known.
func (b *builder) refine(old, better ir.Value) {
	for i, v := range b.slots[:max(b.before, len(b.slots))] {
		if v == old {
			b.slots[:i+1][i] = better
		}
	}
}

// learn returns the subject of a test that holds in the current block, with what that tells of it. Where the test tells
// nothing of a reference, its subject is the first operand.
func (b *builder) learn(t test, n ir.Node) ir.Value {
	subject, facts := b.Learn(t.cond, t.a, t.b)
	isNews := subject != 0
	if !isNews {
		subject = t.a
	}
	n.Type, n.Class, n.Flags = facts.Type, facts.Class, facts.Flags
	args := []ir.Value{subject}
	if n.Op == ir.Guard {
		args = []ir.Value{t.a, t.b, subject}
	}
	v := b.emit(n, args...)
	if isNews {
		b.refine(subject, v)
	}
	return v
}

// assume is learn after a branch.
func (b *builder) assume(t test) ir.Value {
	return b.learn(t, ir.Node{Op: ir.Pi, Aux: b.block.Anchor()})
}

// guard is learn after a check that deoptimizes.
func (b *builder) guard(t test, r code.Reason, state ir.StateID) ir.Value {
	return b.learn(t, ir.Node{Op: ir.Guard, Cond: t.cond, Trap: b.trap(r), State: state})
}

// fork branches. It continues where the test holds, and returns the other side, on which nothing is learnt yet.
func (b *builder) fork(t test, probability float64) edge {
	from := b.block
	b.end(ir.Node{Op: ir.If, Cond: t.cond}, t.a, t.b)
	b.block = b.successor(from, probability)
	return edge{b.successor(from, 1-probability), slices.Clone(b.slots[:max(b.before, len(b.slots))])[:len(b.slots)], b.count * (1 - probability)}
}

// switchTo continues on the other side of a fork, within the same instruction.
func (b *builder) switchTo(e edge) {
	copy(b.slots[:cap(b.slots)], e.slots[:max(b.before, len(e.slots))])
	b.block, b.slots, b.count = e.block, b.slots[:len(e.slots)], e.count
}

// either returns one of two values, of which it makes only the one that a test chooses.
func (b *builder) either(t test, probability float64, yes, no func() ir.Value) ir.Value {
	count := b.count
	other := b.fork(t, probability)
	first, firstBlock := yes(), b.block
	b.switchTo(other)
	second, secondBlock := no(), b.block
	b.block, b.count = b.NewBlock(firstBlock.Freq+secondBlock.Freq), count
	b.block.Catches = firstBlock.Catches || secondBlock.Catches
	b.Jump(firstBlock, b.block)
	b.Jump(secondBlock, b.block)
	return b.join([]ir.Value{first, second})
}

// check continues only if a test holds, and otherwise has a routine throw. It returns the test's subject.
func (b *builder) check(t test, thrower stub.Routine, args func() []ir.Value) ir.Value {
	if holds, known := b.Decide(t.cond, t.a, t.b); holds && known && (t.cond != ir.Below || b.At(t.a).Op == ir.Const && b.At(t.b).Op == ir.Const) {
		return t.a
	}
	if !b.failed(code.Fault) {
		return b.guard(t, code.Fault, b.stateBefore())
	}
	if shared := b.sharedException(thrower); shared != 0 {
		passed := b.fork(t.not(), often)
		b.throw(shared)
		b.switchTo(passed)
		return b.assume(t)
	}
	passed := b.fork(t.not(), rarely)
	b.emitCall(ir.CallInfo{Mode: ir.Routine, Routine: thrower.Address(), Throws: true}, ir.Node{}, args())
	b.end(ir.Node{Op: ir.Deopt, Trap: b.trap(code.Persistent), State: b.stateBefore()}) // never reached
	b.switchTo(passed)
	return b.assume(t)
}

// SharedExceptions has the exception that each routine may be replaced by, once the engine has made it.
var SharedExceptions = [...]struct {
	Thrower stub.Routine
	Class   throw.Class
	Handle  atomic.Uintptr
}{
	{Thrower: stub.ThrowNullAtCall, Class: throw.NullPointer}, {Thrower: stub.ThrowBounds, Class: throw.ArrayIndexOutOfBounds},
	{Thrower: stub.ThrowDivide, Class: throw.Arithmetic}, {Thrower: stub.ThrowCast, Class: throw.ClassCast}, {Thrower: stub.ThrowStore, Class: throw.ArrayStore},
}

// sharedException returns the one that the current instruction may throw, or 0.
func (b *builder) sharedException(thrower stub.Routine) ir.Value {
	for i := range SharedExceptions {
		if shared := &SharedExceptions[i]; shared.Thrower == thrower && b.failed(code.Routine) {
			h := handle.Handle(shared.Handle.Load())
			b.IsKeepable = false
			return b.object(h.Ref(), h, meta.ClassOf(h.Ref()))
		}
	}
	return 0
}

func noArguments() []ir.Value { return nil }

func (b *builder) nonNull(v ir.Value) ir.Value {
	return b.check(test{ir.Ne, v, b.Null()}, stub.ThrowNullAtCall, noArguments)
}
