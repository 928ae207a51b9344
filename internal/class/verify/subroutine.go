package verify

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
)

// A subroutine is the target of some jsr (JVMS 4.10.2.5).
type subroutine struct {
	callers []bytecode.Instruction
	exit    *savedFrame // at its only ret, once that is known
}

// A call is a subroutine under way. The locals that it hasn't touched keep, when it returns,
// the types that they had in its caller.
type call struct {
	entry   int
	touched bytecode.Bits
}

func cloneCalls(calls []call) []call {
	var clone []call
	for _, c := range calls {
		clone = append(clone, call{c.entry, slices.Clone(c.touched)})
	}
	return clone
}

func indexOfCall(calls []call, entry int) int {
	return slices.IndexFunc(calls, func(c call) bool { return c.entry == entry })
}

// touch records that the subroutines under way use a local.
func (v *verifier) touch(local int) {
	for _, c := range v.calls {
		c.touched[local/64] |= 1 << (local % 64)
		v.stale = true
	}
}

// mergeCalls keeps the calls that another path is inside too, and reports whether anything changed.
func (fr *frame) mergeCalls(other []call) (changed bool) {
	kept := fr.calls[:0]
	for _, c := range fr.calls {
		i := indexOfCall(other, c.entry)
		if i < 0 {
			changed = true
			continue
		}
		for word, bits := range other[i].touched {
			changed = changed || bits&^c.touched[word] != 0
			c.touched[word] |= bits
		}
		kept, other = append(kept, c), other[i+1:]
	}
	fr.calls = kept
	return changed
}

// addCaller records a jsr. A frame is kept before it, for the ret to restore locals from.
func (v *verifier) addCaller() {
	in := v.in
	if v.subroutines == nil {
		v.subroutines = map[int]*subroutine{}
	}
	s := v.subroutines[in.Target]
	if s == nil {
		s = new(subroutine)
		v.subroutines[in.Target] = s
	}
	s.callers = append(s.callers, in)
	v.marks[in.BCI] |= blockStart
	if in.Next < len(v.code) {
		v.marks[in.Next] |= blockStart
	}
}

func (v *verifier) enterSubroutine() {
	entry := v.in.Target
	if indexOfCall(v.calls, entry) >= 0 {
		v.failf("Recursive call to jsr entry")
	}
	v.push(returnAddress.with(entry))
	v.calls = append(v.calls, call{entry, make(bytecode.Bits, v.method.MaxLocals/64+1)})
	v.dropUninitialized()
	if exit := v.subroutines[entry].exit; exit != nil { // it has news for this caller
		exit.dirty = true
	}
}

func (v *verifier) leaveSubroutine() {
	entry := v.getLocal(returnAddress).payload()
	s, exit := v.subroutines[entry], v.savedAt(v.in.BCI)
	if s.exit != nil && s.exit != exit {
		v.failf("Multiple returns to single jsr")
	}
	s.exit = exit
	level := indexOfCall(v.calls, entry)
	if level < 0 {
		v.failf("Illegal return from subroutine")
	}
	v.dropUninitialized()
	after := frame{stack: v.stack, flags: v.flags, calls: v.calls[:level]}
	for _, jsr := range s.callers {
		before := v.savedAt(jsr.BCI)
		if !before.reached {
			continue
		}
		after.locals = after.locals[:0]
		for i := range max(len(v.locals), len(before.locals)) {
			source := &before.frame
			if v.calls[level].touched.Has(i) {
				source = &v.frame
			}
			after.locals = append(after.locals, source.local(i))
		}
		v.merge(&after, jsr.Next)
	}
}

// dropUninitialized keeps new objects from entering or leaving a subroutine, where two from the
// same new could be taken for one.
func (v *verifier) dropUninitialized() {
	for _, slots := range [...][]vtype{v.locals, v.stack} {
		for i, t := range slots {
			if t.tag() == uninitialized {
				slots[i] = top
			}
		}
	}
}
