package verify

import (
	"fmt"
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
)

// A frame is the type state at one point of a method.
type frame struct {
	locals []vtype // those past the end are top
	stack  []vtype
	flags  frameFlags
	calls  []call // the subroutines that every path to here is inside, outermost first
}

type frameFlags uint8

const (
	thisUninitialized frameFlags = 1 << iota // the constructor has yet to call another
	mustThrow                                // in a handler of that call
)

// A savedFrame is the frame that holds before the instruction at bci.
type savedFrame struct {
	frame
	bci            int
	reached, dirty bool // for inference: it has a value, and that has yet to be run
}

// maxFrameMemory bounds the words that one method's frames may take, since a small class file can
// ask for tens of thousands of frames with as many locals each.
const maxFrameMemory = 1 << 25

func (v *verifier) spend(words int) {
	if v.spent += words; v.spent > maxFrameMemory {
		v.failf("Method is too complex to verify")
	}
}

// save returns a copy of types that lasts for the rest of the method.
func (v *verifier) save(types []vtype) []vtype {
	v.spend(len(types))
	v.slots = append(v.slots, types...)
	return slices.Clip(v.slots[len(v.slots)-len(types):])
}

// savedAt returns the frame at bci, or nil.
func (v *verifier) savedAt(bci int) *savedFrame {
	if bci < 0 || bci >= len(v.frameAt) || v.frameAt[bci] == 0 {
		return nil
	}
	return &v.frames[v.frameAt[bci]-1]
}

func (v *verifier) addFrame(bci int, fr frame) {
	v.frames = append(v.frames, savedFrame{frame: fr, bci: bci})
	v.frameAt[bci] = int32(len(v.frames))
}

// restore makes a saved frame the current one.
func (v *verifier) restore(fr *frame) {
	v.locals, v.stack = append(v.locals[:0], fr.locals...), append(v.stack[:0], fr.stack...)
	v.flags, v.calls, v.stale = fr.flags, cloneCalls(fr.calls), true
}

func (fr *frame) local(i int) vtype {
	if i < len(fr.locals) {
		return fr.locals[i]
	}
	return top
}

// setLocal leaves the other half of a long or a double be, since each use checks both halves.
func (v *verifier) setLocal(i int, t vtype) {
	for len(v.locals) <= i {
		v.locals = append(v.locals, top)
	}
	if v.locals[i] != t {
		v.locals[i], v.stale = t, true
	}
	v.touch(i)
}

// replace changes each occurrence of a type in the frame.
func (v *verifier) replace(old, t vtype) {
	for i, local := range v.locals {
		if local == old {
			v.setLocal(i, t)
		}
	}
	for i := range v.stack {
		if v.stack[i] == old {
			v.stack[i] = t
		}
	}
}

func (v *verifier) push(t vtype) {
	v.stack = appendType(v.stack, t)
	if len(v.stack) > int(v.method.MaxStack) {
		v.overflow()
	}
}

func (v *verifier) overflow() { v.fail("Operand stack overflow", "Stack size too large") }

func (v *verifier) underflow() {
	v.fail("Operand stack underflow", "Unable to pop operand off an empty stack")
}

const badOperand = "Bad type on operand stack"

func (v *verifier) popSlot() vtype {
	n := len(v.stack) - 1
	if n < 0 {
		v.underflow()
	}
	t := v.stack[n]
	v.stack = v.stack[:n]
	return t
}

func (v *verifier) popPrimitive(want vtype) {
	slot := want
	if want.isWide() {
		slot = want.rest()
		if len(v.stack) == 1 && !v.inferring {
			v.underflow()
		}
	}
	if got := v.popSlot(); got != slot {
		v.mismatch(v.either(badOperand, "Expecting to find "+simpleNames[want]+" on stack"), got, slot)
	}
	if want.isWide() { // on the stack, the halves never part
		v.popSlot()
	}
}

const expectingObject = "Expecting to find object/array on stack"

// pop pops a value that is assignable to want. Inference makes the complaint if it is an object of
// the wrong class.
func (v *verifier) pop(want vtype, complaint string) vtype {
	if !want.isObject() {
		v.popPrimitive(want)
		return want
	}
	got := v.popSlot()
	if !v.assignable(got, want) {
		if v.in.Op == bytecode.Athrow && (!got.isObject() || got.isArray()) {
			complaint = "Expecting to find object on stack"
		} else if !got.isObject() {
			complaint = expectingObject
		}
		v.mismatch(v.either(badOperand, complaint), got, want)
	}
	return got
}

// popReference pops a reference of any type. Inference lets few instructions see one that is uninitialized.
func (v *verifier) popReference() vtype {
	t, op := v.popSlot(), v.in.Op
	switch {
	case t.isObject():
	case t.isReference() && (!v.inferring || op == bytecode.Astore || op == bytecode.Ifnull || op == bytecode.Ifnonnull):
	case t.tag() == returnAddress && op == bytecode.Astore:
	default:
		v.failAt(v.in.BCI, v.either(badOperand, expectingObject), "Type "+v.describe(t)+" is not a reference")
	}
	return t
}

// getLocal checks that the instruction's local has a type, which for references and return
// addresses is only a tag, and returns what it has.
func (v *verifier) getLocal(want vtype) vtype {
	i := v.in.Index
	got := v.local(i)
	if want.isWide() {
		if got != want || v.local(i+1) != want.rest() {
			v.badLocal(want)
		}
		v.touch(i + 1)
	} else if got.tag() != want && (want != class || !got.isReference()) {
		v.badLocal(want)
	}
	v.touch(i)
	return got
}

func (v *verifier) badLocal(want vtype) {
	i := v.in.Index
	got := v.local(i)
	switch {
	case want.isWide() && i+1 >= len(v.locals):
		v.fail("get long/double overflows locals", fmt.Sprintf("Accessing value from uninitialized register pair %d/%d", i, i+1))
	case !v.inferring && i >= int(v.method.MaxLocals):
		v.failf(localsOverflow)
	case !v.inferring:
		v.failAt(v.in.BCI, "Bad local variable type", v.notAssignable(got, fmt.Sprintf(" (current frame, locals[%d])", i), want))
	case want.isWide():
		v.failf("Register pair %d/%d contains wrong type", i, i+1)
	case i >= len(v.locals):
		v.failf("Accessing value from uninitialized register %d", i)
	case got.tag() == returnAddress:
		v.failf("Cannot load return address from register %d", i)
	}
	v.failf("Register %d contains wrong type", i)
}

const localsOverflow = "Local variable table overflow"

// store puts a value in the instruction's local.
func (v *verifier) store(t vtype) {
	last := v.in.Index
	if t.isWide() {
		last++
	}
	if last >= int(v.method.MaxLocals) {
		v.failf(localsOverflow)
	}
	v.setLocal(v.in.Index, t)
	if t.isWide() {
		v.setLocal(last, t.rest())
	}
}
