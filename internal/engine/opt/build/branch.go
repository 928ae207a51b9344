package build

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
)

// branch handles an if, whose operands are popped.
func (b *builder) branch(t test) {
	t.cond, t.a, t.b = b.Canonical(t.cond, t.a, t.b)
	target, isLoopTest := b.in.Target, b.loopTest
	b.loopTest, b.before = false, len(b.slots)
	if holds, known := b.Decide(t.cond, t.a, t.b); known {
		if holds {
			b.jump(target)
		}
		return
	}
	taken, notTaken := b.branchCounts(b.in.BCI)
	total := taken + notTaken
	prunes := total >= enoughToTell && (taken == 0 || notTaken == 0) && !b.failed(code.Unreached)
	if prunes && !isLoopTest { // A loop's exit stays a branch, so that the loop can be counted.
		if taken == 0 {
			b.guard(t.not(), code.Unreached, b.stateAt(target))
		} else {
			b.guard(t, code.Unreached, b.stateAt(b.in.Next))
			b.jump(target)
		}
		return
	}

	probability := 0.5
	if total > 0 {
		probability = min(max((taken+0.1)/(total+0.2), rarely), 1-rarely)
	}
	other := b.fork(t, probability)
	side := func(t test, bci int, count float64) {
		if b.count = count; prunes && count == 0 {
			b.deopt(code.Unreached, b.stateAt(bci))
		} else if subject, _ := b.Learn(t.cond, t.a, t.b); subject != 0 {
			b.assume(t)
		}
	}
	if side(t, target, taken); b.block != nil {
		b.jump(target)
	}
	b.switchTo(other)
	side(t.not(), b.in.Next, notTaken)
}

func conditionOf(op bytecode.Op) ir.Cond {
	inOpcodeOrder := [...]ir.Cond{ir.Eq, ir.Ne, ir.Lt, ir.Ge, ir.Gt, ir.Le} // against zero, of two ints, then of two references
	if op >= bytecode.Ifnull {
		return inOpcodeOrder[op-bytecode.Ifnull]
	}
	return inOpcodeOrder[int(op-bytecode.Ifeq)%len(inOpcodeOrder)]
}

func (b *builder) switchOn(key ir.Value) {
	n := b.in.CaseCount(b.code)
	caseAt := func(i int) (int32, int) {
		if i == n {
			return 0, b.in.Target
		}
		return b.in.Case(b.code, i)
	}
	if c, ok := b.ConstOf(key); ok {
		i := 0
		for value, _ := caseAt(i); i < n && int64(value) != c; value, _ = caseAt(i) {
			i++
		}
		_, target := caseAt(i)
		b.jump(target)
		return
	}

	counts, total := map[int]float64{}, 0.0
	if counters := b.profile.Counters(b.in.BCI, code.CountCases); counters != nil {
		for i := range n + 1 {
			_, target := caseAt(i)
			counts[target] += float64(counters[i])
			total += float64(counters[i])
		}
	}
	// Each distinct target is a successor, with the default last. Those that were never taken share one, which deoptimizes.
	const unreached = -1
	prunes := total >= enoughToTell && !b.failed(code.Unreached)
	targetAt := func(i int) int {
		if _, target := caseAt(i); !prunes || counts[target] > 0 {
			return target
		}
		return unreached
	}
	var targets []int
	var cases []ir.Case
	for i := range n {
		if target := targetAt(i); target != targetAt(n) {
			if !slices.Contains(targets, target) {
				targets = append(targets, target)
			}
			value, _ := caseAt(i)
			cases = append(cases, ir.Case{Key: value, Succ: slices.Index(targets, target)})
		}
	}
	targets = append(targets, targetAt(n))
	from := b.block
	b.Switches = append(b.Switches, cases)
	b.end(ir.Node{Op: ir.Switch, Aux: int64(len(b.Switches) - 1)}, key)
	for _, target := range targets {
		b.block, b.count = b.successor(from, (counts[target]+0.1)/(total+0.1*float64(len(targets)))), counts[target]
		if target == unreached {
			b.deopt(code.Unreached, b.stateBefore())
		} else {
			b.jump(target)
		}
	}
}
