package template

import (
	"github.com/kopi-jvm/kopi/internal/class/meta"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
)

// site gives the parts of a meta.Site as operands: immediates if it was linked when the code was made, and else places.
type site struct {
	place  Operand // in the interpreter it uses Method
	linked *meta.Site
}

// plain is the target of a number that is not an address.
const plain code.Target = 255

func (s site) part(offset int, to code.Target, value func(*meta.Site) uint32) Operand {
	switch {
	case s.linked == nil:
		return s.place.Plus(offset)
	case to == plain:
		return Imm(value(s.linked))
	default:
		return Pointer(value(s.linked), to)
	}
}

func (s site) target(to code.Target) Operand {
	return s.part(SiteTarget, to, func(s *meta.Site) uint32 { return s.Target })
}

func (s site) extra(to code.Target) Operand {
	return s.part(SiteExtra, to, func(s *meta.Site) uint32 { return s.Extra })
}

func (s site) holder() Operand {
	return s.part(SiteHolder, code.ToClass, func(s *meta.Site) uint32 { return uint32(s.Holder) })
}

func (s site) state() Operand { return s.place.Plus(SiteState) }

func (s site) class() classOperand {
	if s.linked != nil {
		return classOperand{known: meta.Near[meta.Class](s.linked.Target).Get()}
	}
	return classOperand{place: s.target(code.ToClass)}
}

// linkedSite returns the instruction's site, after code that links it if need be. Nothing may have been popped yet.
func (e *emitter) linkedSite() site {
	s := e.site()
	if s.linked == nil {
		linked := e.NewLabel()
		e.Compare(W8, s.state(), Imm(meta.Unlinked))
		e.Branch(Equal, e.slowPath(linked, func() {
			e.Lea(Arg0, s.place)
			e.call(stub.LinkSite)
		}))
		e.Bind(linked)
	}
	return s
}

// classOperand is a class that is known now, or a place that holds one.
type classOperand struct {
	known *meta.Class
	place Operand
}

// loadClass returns the class as an immediate, or else in Method.
func (e *emitter) loadClass(c classOperand) Operand {
	if c.known != nil {
		return ClassPointer(c.known)
	}
	e.Move(W32, Method, c.place)
	return Method
}
