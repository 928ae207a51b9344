package template

import (
	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
)

func (p *interpreter) fusedCondition(func(Condition) bool) (Condition, bool) { return 0, false }

func (p *interpreter) branch(c Condition, compare func()) {
	notTaken := p.NewLabel()
	if c != Always {
		compare()
		p.Skip(c.Not(), notTaken)
	}
	if p.in.Raw == bytecode.GotoW || p.in.Raw == bytecode.JsrW {
		p.SignExtend(W32, Scratch, Mem(Bytecode, 1))
	} else {
		p.SignExtendShort(Scratch, Mem(Bytecode, 1))
	}
	p.advance()
	p.Bind(notTaken)
}

// advance moves on by the distance in Scratch. Going backward counts as a loop, and polls.
func (p *interpreter) advance() {
	backward := p.NewLabel()
	p.Op(Add, W64, Bytecode, Scratch)
	p.Test(W64, Scratch, Scratch)
	p.Skip(LessOrEqual, backward)
	p.dispatch(0, false)
	p.Bind(backward)
	if p.counting {
		p.Op(Sub, W32, Mem(Body, BodyCounter), Imm(loopCost))
		p.Branch(Negative, p.loop)
	}
	p.Poll(p.loop)
	p.dispatch(0, false)
}

// slowLoop lets Go stop the thread, or move the frame to compiled code. The two tiers share a layout, so that is a jump.
func (p *interpreter) slowLoop() {
	compiled := p.NewLabel()
	p.Bind(p.loop)
	p.call(stub.Loop)
	p.Test(W64, Result, Result)
	p.Skip(NotEqual, compiled)
	p.dispatch(0, false)
	p.Bind(compiled)
	p.Move(W32, Scratch, Mem(Body, BodyFrameBytes))
	p.Move(W64, SP, FP)
	p.Op(Sub, W64, SP, Scratch)
	p.JumpVia(Result)
}

func (p *interpreter) switchOn(key Operand) {
	const words, low, high, middle = Method, Arg3, Arg4, Arg5
	word := func(n int) Operand { return Mem(words, 4*n) }
	found, missing := p.NewLabel(), p.NewLabel()
	p.Lea(words, Mem(Bytecode, 4))
	p.Op(And, W64, words, Imm(-4))
	if p.in.Op == bytecode.Tableswitch { // default, low, high, offsets
		p.Compare(W32, key, word(2))
		p.Skip(Greater, missing)
		p.Op(Sub, W32, key, word(1))
		p.Skip(Less, missing)
		p.SignExtend(W32, Scratch, word(3).Index(key, 2))
	} else { // default, count, sorted pairs
		p.Move(W32, low, Imm(0))
		p.Move(W32, high, word(1))
		again := p.BoundLabel()
		p.Compare(W32, low, high)
		p.Skip(AboveOrEqual, missing)
		p.Lea(middle, Mem(low, 0).Index(high, 0))
		p.Shift(RightUnsigned, W32, middle, Imm(1))
		p.Lea(Scratch, Mem(middle, 1))
		p.Compare(W32, key, word(2).Index(middle, 3))
		p.MoveIf(Less, W32, high, middle)
		p.MoveIf(Greater, W32, low, Scratch)
		p.Skip(NotEqual, again)
		p.SignExtend(W32, Scratch, word(3).Index(middle, 3))
	}
	p.Bind(found)
	p.advance()
	p.Bind(missing)
	p.SignExtend(W32, Scratch, word(0))
	p.Jump(found)
}

// returnAddress returns the bytecode index after a jsr.
func (p *interpreter) returnAddress() Operand {
	r := p.takeInteger()
	p.Lea(r, Mem(Bytecode, p.in.Next))
	p.Op(Sub, W64, r, Mem(Body, BodyBytecode))
	return r
}

func (p *interpreter) returnTo(address Operand) {
	p.Move(W32, Bytecode, address)
	p.Op(Add, W64, Bytecode, Mem(Body, BodyBytecode))
	p.dispatch(0, false)
}
