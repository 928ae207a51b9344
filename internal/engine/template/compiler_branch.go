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
		if c.in.Target <= c.in.BCI {
			c.count(c.probe(code.CountJump, 1))
		}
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
	counters, targets := c.probe(code.CountCases, n+1), make([]Label, n+1)
	for i := range targets {
		target := c.in.Target
		if i < n {
			_, target = c.in.Case(c.bytecode, i)
		}
		if targets[i] = c.label(target); c.profiling && (i == n || c.in.Op == bytecode.Lookupswitch) {
			targets[i] = c.Cold(func() {
				c.count(counters.Plus(4 * i))
				c.Jump(c.label(target))
			})
		}
	}
	if c.in.Op == bytecode.Lookupswitch {
		c.search(key, targets, 0, n)
		return
	}
	low, _ := c.in.Case(c.bytecode, 0)
	c.Op(Sub, W32, key, Imm(low))
	c.Compare(W32, key, Imm(n))
	c.Branch(AboveOrEqual, targets[n])
	c.count(counters.Index(key, 2))
	c.JumpTable(key, targets[:n])
}

// search emits a binary search over a range of a lookupswitch's cases. The last target is the default.
func (c *compiler) search(key Operand, targets []Label, from, to int) {
	const linear = 4
	test := func(i int) {
		value, _ := c.in.Case(c.bytecode, i)
		c.Compare(W32, key, Imm(value))
		c.Branch(Equal, targets[i])
	}
	if to-from <= linear {
		for i := from; i < to; i++ {
			test(i)
		}
		c.Jump(targets[len(targets)-1])
		return
	}
	middle, above := (from+to)/2, c.NewLabel()
	test(middle)
	c.Branch(Greater, above)
	c.search(key, targets, from, middle)
	c.Bind(above)
	c.search(key, targets, middle+1, to)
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
