package verify

import (
	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

// infer verifies the method by type inference (JVMS 4.10.2). Which classes it loads depends on the
// order in which paths meet, so it always sweeps the code from first to last.
func (v *verifier) infer() {
	v.marks[0] |= blockStart
	for bci := 0; bci < len(v.code); bci = v.in.Next {
		v.decode(bci)
		v.checkOperands()
		v.checkLocalIndex()
		v.markTargets()
	}
	v.checkExceptionTable()
	for bci, m := range v.marks {
		if m&blockStart != 0 {
			v.addFrame(bci, frame{})
		}
	}
	v.merge(&v.frame, 0)
	for again := true; again; {
		again = false
		for i := range v.frames {
			if block := &v.frames[i]; block.dirty {
				block.dirty, again = false, true
				v.runBlock(block)
			}
		}
	}
	if v.subroutines != nil {
		if err := bytecode.CheckSubroutines(v.file, v.method); err != nil {
			v.failf("Illegal use of subroutines: %v", err)
		}
	}
}

func (v *verifier) checkLocalIndex() {
	pop, push := v.in.Op.Stack()
	if v.in.Op.UsesLocal() && v.in.Index+max(len(pop), len(push), 1) > int(v.method.MaxLocals) {
		v.failf("Illegal local variable number")
	}
}

func (v *verifier) markTargets() {
	in := &v.in
	for target := range in.Targets(v.code) {
		switch {
		case v.isInstruction(target):
			v.marks[target] |= blockStart
		case in.Op != bytecode.Tableswitch && in.Op != bytecode.Lookupswitch:
			v.failf("Illegal target of jump or branch")
		case target == in.Target:
			v.failf("Illegal default target in switch")
		default:
			v.failf("Illegal branch in tableswitch")
		}
	}
	if in.Op == bytecode.Jsr {
		v.addCaller()
	}
	if in.Op == bytecode.Ret {
		v.marks[in.BCI] |= blockStart
	}
}

func (v *verifier) runBlock(block *savedFrame) {
	v.restore(&block.frame)
	for bci := block.bci; ; {
		v.decode(bci)
		v.step()
		switch v.in.Op {
		case bytecode.Jsr:
			v.enterSubroutine()
		case bytecode.Ret:
			v.leaveSubroutine()
		}
		for target := range v.in.Targets(v.code) {
			v.merge(&v.frame, target)
		}
		if !v.in.Op.FallsThrough() {
			return
		}
		if bci = v.in.Next; bci == len(v.code) || v.marks[bci]&blockStart != 0 {
			v.merge(&v.frame, bci)
			return
		}
	}
}

// merge brings a frame to the block at bci (JVMS 4.10.2.2).
func (v *verifier) merge(fr *frame, bci int) {
	block := v.savedAt(bci)
	if block == nil {
		v.failf("Falling off the end of the code")
		return
	}
	if !block.reached {
		v.spend(len(fr.calls) * callSize(v.method))
		block.frame = frame{v.save(fr.locals), v.save(fr.stack), fr.flags, cloneCalls(fr.calls)}
		block.reached, block.dirty = true, true
		return
	}
	if len(fr.stack) != len(block.stack) {
		v.failf("Inconsistent stack height %d != %d", len(fr.stack), len(block.stack))
	}
	changed := fr.flags&^block.flags != 0
	block.flags |= fr.flags
	for i, old := range block.stack {
		t := v.join(old, fr.stack[i])
		if t == top && fr.stack[i] != old {
			v.failf("Mismatched stack types")
		}
		block.stack[i], changed = t, changed || t != old
	}
	live := 0
	for i, old := range block.locals {
		t := v.join(old, fr.local(i))
		block.locals[i], changed = t, changed || t != old
		if t != top {
			live = i + 1
		}
	}
	block.locals = block.locals[:live]
	if block.mergeCalls(fr.calls) || changed {
		block.dirty = true
	}
}

// callSize is the memory that a call takes in a frame of m, in the words that spend counts.
func callSize(m *classfile.Method) int { return 8 + int(m.MaxLocals)/32 }
