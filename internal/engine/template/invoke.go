package template

import (
	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
)

func (e *emitter) invoke() {
	s, op := e.linkedSite(), e.in.Op
	appendix := 0
	if e.form.special {
		r := e.takeInteger()
		e.loadHandle(r, s.extra(code.ToHandle))
		e.push(classfile.Reference, r)
		appendix = 1
	}
	e.passArguments(s, appendix)
	e.beforeCall(true)
	switch {
	case op == bytecode.Invokestatic || op == bytecode.Invokedynamic:
		e.Move(W32, Method, s.target(code.ToMethod))
	case op == bytecode.Invokespecial || e.form.special:
		e.selectMethod(s, meta.Plain)
	case s.linked != nil:
		e.selectMethod(s, s.linked.State)
	case op == bytecode.Invokeinterface:
		e.selectByState(s, meta.Interface, meta.Virtual, meta.Plain)
	default:
		e.selectByState(s, meta.Virtual, meta.Plain, meta.Interface)
	}
	e.CallVia(Mem(Method, MethodEntry))
	e.afterCall(true)
	if e.form.kind != classfile.Void {
		e.push(e.form.kind, Result)
	}
}

// selectByState is selectMethod for a site whose state is known only at run time. The likeliest states come first.
func (e *emitter) selectByState(s site, first, second, third meta.SiteState) {
	done, in := e.NewLabel(), e.in
	e.Compare(W8, s.state(), Imm(first))
	e.Branch(NotEqual, e.Cold(func() {
		last := e.NewLabel()
		e.in = in
		e.Compare(W8, s.state(), Imm(second))
		e.Branch(NotEqual, last)
		e.selectMethod(s, second)
		e.Jump(done)
		e.Bind(last)
		e.selectMethod(s, third)
		e.Jump(done)
	}))
	e.selectMethod(s, first)
	e.Bind(done)
}

// selectMethod checks the receiver, and puts the method to run in its register (JVMS 5.4.6).
func (e *emitter) selectMethod(s site, state meta.SiteState) {
	if state == meta.Plain {
		e.checkNull(Arg0)
		e.Move(W32, Method, s.target(code.ToMethod))
		return
	}
	e.LoadClass(Scratch, Arg0)
	e.mayThrow()
	e.countReceiver()
	offset := s.extra(plain)
	if state == meta.Virtual {
		e.LoadAt(Method, Scratch, offset)
		return
	}
	e.Move(W32, Resolved, s.target(code.ToMethod))
	e.Move(W32, Interface, s.holder())
	if !offset.IsImm() {
		e.Move(W32, Body, offset)
		offset = Body
	}
	e.SelectInterface(offset)
}
