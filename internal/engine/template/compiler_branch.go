package template

import (
	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
)

func (c *compiler) fusedCondition(accept func(Condition) bool) (Condition, bool) {
	next := bytecode.Decode(c.bytecode, c.in.Next)
	if next.Op < bytecode.Ifeq || next.Op > bytecode.Ifle || c.shape.Mark[next.BCI] != 0 || !accept(conditionOf(next.Op)) {
		return 0, false
	}
	c.in = next
	return conditionOf(next.Op), true
}

func (c *compiler) branch(condition Condition, compare func()) {
	target := c.label(c.in.Target)
	if condition == Always {
		c.count(c.probe(code.CountJump, 1))
		c.Jump(target)
		return
	}
	counters := c.probe(code.CountBranch, 2)
	c.count(counters)
	compare()
	c.Branch(condition, target)
	c.count(counters.Plus(4))
}

func (c *compiler) switchOn(key Operand) {
	n := c.in.CaseCount(c.bytecode)
	if c.in.Op == bytecode.Lookupswitch {
		c.search(key, 0, n)
		return
	}
	targets := make([]Label, n)
	for i := range targets {
		_, target := c.in.Case(c.bytecode, i)
		targets[i] = c.label(target)
	}
	low, _ := c.in.Case(c.bytecode, 0)
	c.Op(Sub, W32, key, Imm(low))
	c.Compare(W32, key, Imm(n))
	c.Branch(AboveOrEqual, c.label(c.in.Target))
	c.JumpTable(key, targets)
}

// search emits a binary search over a range of a lookupswitch's cases.
func (c *compiler) search(key Operand, from, to int) {
	const linear = 4
	test := func(i int) {
		value, target := c.in.Case(c.bytecode, i)
		c.Compare(W32, key, Imm(value))
		c.Branch(Equal, c.label(target))
	}
	if to-from <= linear {
		for i := from; i < to; i++ {
			test(i)
		}
		c.Jump(c.label(c.in.Target))
		return
	}
	middle, above := (from+to)/2, c.NewLabel()
	test(middle)
	c.Branch(Greater, above)
	c.search(key, from, middle)
	c.Bind(above)
	c.search(key, middle+1, to)
}

func (c *compiler) returnAddress() Operand { return Imm(c.in.Next) }

func (c *compiler) returnTo(address Operand) {
	for bci := 0; bci < len(c.bytecode); {
		in := bytecode.Decode(c.bytecode, bci)
		if bci = in.Next; in.Op == bytecode.Jsr && bci < len(c.bytecode) && c.shape.Depth[bci] >= 0 {
			c.Compare(W32, address, Imm(bci))
			c.Branch(Equal, c.label(bci))
		}
	}
	c.Trap()
}
