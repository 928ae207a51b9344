package bytecode

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

// Bits is a set of slots.
type Bits []uint64

// Has reports whether slot i is in the set.
func (b Bits) Has(i int) bool { return i/64 < len(b) && b[i/64]>>(uint(i)%64)&1 != 0 }

// A content is what a slot is known to hold: notReference, reference, or else that return address.
// No return address is below 3, the length of a jsr.
type content uint16

const (
	notReference content = iota
	reference
)

// An address is a slot that holds a return address.
type address struct {
	slot  int32
	value content
}

// A frame is what is known of the locals and the stack, in one calling context. Nothing is
// recorded for the slots above the top of the stack.
type frame struct {
	refs      Bits
	addresses []address
	top       int32 // the number of locals plus the depth of the stack
}

func (fr *frame) copyFrom(other *frame) {
	fr.refs = append(fr.refs[:0], other.refs...)
	fr.addresses = append(fr.addresses[:0], other.addresses...)
	fr.top = other.top
}

func (fr *frame) get(slot int32) content {
	for _, a := range fr.addresses {
		if a.slot == slot {
			return a.value
		}
	}
	return content(fr.refs[slot/64] >> (slot % 64) & 1)
}

func (fr *frame) set(slot int32, c content) {
	fr.refs[slot/64] &^= 1 << (slot % 64)
	if len(fr.addresses) > 0 {
		fr.forget(func(a address) bool { return a.slot == slot })
	}
	if c > reference {
		fr.addresses = append(fr.addresses, address{slot, c})
	} else {
		fr.refs[slot/64] |= uint64(c) << (slot % 64)
	}
}

func (fr *frame) forget(which func(address) bool) {
	fr.addresses = slices.DeleteFunc(fr.addresses, which)
}

func (fr *frame) push(c content) {
	fr.set(fr.top, c)
	fr.top++
}

func (fr *frame) pop() content {
	fr.top--
	c := fr.get(fr.top)
	fr.set(fr.top, notReference)
	return c
}

// execute applies an instruction to the frame.
func (fr *frame) execute(f *classfile.File, in *Instruction) {
	pop, push, makesReference := in.Effect(f)
	switch {
	case in.Op.Stores():
		for i := pop - 1; i >= 0; i-- {
			fr.set(int32(in.Index+i), fr.pop())
		}
	case in.Op.Shuffles():
		var slots [6]content
		for i := pop - 1; i >= 0; i-- {
			slots[i] = fr.pop()
		}
		for _, c := range Shuffle(in.Op, slots[:pop]) {
			fr.push(c)
		}
	case in.Op == Jsr:
		fr.push(content(in.Next))
	default:
		for range pop {
			fr.pop()
		}
		if makesReference {
			fr.push(reference)
		} else {
			fr.top += int32(push)
		}
	}
}

// distinct reports whether a running frame can be told to be one or the other: some slot holds a
// return address in both, and not the same one.
func (fr *frame) distinct(other *frame) bool {
	for _, a := range fr.addresses {
		if c := other.get(a.slot); c > reference && c != a.value {
			return true
		}
	}
	return false
}

// meet keeps only what the other frame knows too, and reports whether that lost anything.
func (fr *frame) meet(other *frame) bool {
	var lost uint64
	for i, w := range other.refs {
		lost |= fr.refs[i] &^ w
		fr.refs[i] &= w
	}
	before := len(fr.addresses)
	fr.forget(func(a address) bool { return other.get(a.slot) != a.value })
	return lost != 0 || len(fr.addresses) != before
}
