package verify

import (
	"fmt"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
)

// check verifies the method by type checking: one pass, against its declared frames (JVMS 4.10.1).
func (v *verifier) check() {
	v.checkExceptionTable()
	for local := range v.file.LocalVariables(v.method) {
		if !v.isInstruction(int(local.Start)) {
			v.malformed(fmt.Sprintf("Illegal local variable table start_pc %d", local.Start))
		}
		if !v.isBoundary(int(local.Start) + int(local.Length)) {
			v.malformed(fmt.Sprintf("Illegal local variable table length %d", local.Length))
		}
	}
	v.readStackMapTable()

	flows := true
	for bci := 0; bci < len(v.code); bci = v.in.Next {
		v.decode(bci)
		if declared := v.savedAt(bci); declared != nil {
			if flows {
				v.match(&v.frame, bci, "Instruction type does not match stack map")
			}
			v.restore(&declared.frame)
		} else if !flows {
			v.failf("Expecting a stack map frame")
		}
		v.checkOperands()
		v.step()
		for target := range v.in.Targets(v.code) {
			v.match(&v.frame, target, "Inconsistent stackmap frames at branch target %d")
		}
		flows = v.in.Op.FallsThrough()
	}
	if flows {
		v.failAt(len(v.code), "Control flow falls through code end", "")
	}
}

func (v *verifier) decode(bci int) {
	v.in = bytecode.Decode(v.code, bci)
	if v.marks[bci]&rangeStart != 0 {
		v.stale = true
	}
}

// step executes the instruction. Its handlers get the locals as they are before it.
func (v *verifier) step() {
	if v.in.Op.Stores() || v.inferring {
		v.visitHandlers(v.flags)
		v.execute()
		return
	}
	v.execute()
	v.visitHandlers(v.flags)
}

// match checks that a frame is assignable to the one declared at bci (JVMS 4.10.1.4).
// The complaint may show the bci with a verb.
func (v *verifier) match(fr *frame, bci int, complaint string) {
	declared := v.savedAt(bci)
	if declared == nil {
		v.failf("Expecting a stackmap frame at branch target %d", bci)
		return
	}
	reason := v.disagreement(fr, &declared.frame)
	if reason == "" {
		return
	}
	if strings.Contains(complaint, "%") {
		complaint = fmt.Sprintf(complaint, bci)
	}
	v.failAt(bci, complaint, reason)
}

func (v *verifier) disagreement(fr, declared *frame) string {
	if len(fr.stack) != len(declared.stack) {
		return "Current frame's stack size doesn't match stackmap."
	}
	for i, want := range declared.locals {
		if got := fr.local(i); !v.assignable(got, want) {
			return v.notAssignable(got, fmt.Sprintf(" (current frame, locals[%d])", i), want)
		}
	}
	for i, want := range declared.stack {
		if got := fr.stack[i]; !v.assignable(got, want) {
			return v.notAssignable(got, fmt.Sprintf(" (current frame, stack[%d])", i), want)
		}
	}
	if fr.flags&^declared.flags != 0 {
		return "Current frame's flags are not assignable to stack map frame's."
	}
	return ""
}
