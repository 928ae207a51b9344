package template

import (
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
)

// watchEntry makes a method that has a breakpoint set Thread.Watch to all frames.
func (p *interpreter) watchEntry() {
	if p.stepping {
		p.ZeroExtend(W8, Scratch, Mem(Body, BodyBreakpoint))
		p.Negate(W64, Scratch)
		p.Op(Or, W64, InThread(ThreadWatch), Scratch)
	}
}

// watch calls stub.Trace if Thread.Watch covers the frame, which is when their sum carries.
func (p *interpreter) watch() {
	p.sync()
	done := p.NewLabel()
	p.Move(W64, Scratch, InThread(ThreadWatch))
	p.Op(Add, W64, Scratch, FP)
	p.Skip(AboveOrEqual, done)
	p.call(stub.Trace)
	p.Bind(done)
}
