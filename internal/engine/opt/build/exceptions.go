package build

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
)

// catches reports whether an exception at the scope's current instruction needs its frame.
func (s *scope) catches() bool {
	return s.method.Flags.Has(classfile.Synchronized) || slices.ContainsFunc(s.handlers, func(h classfile.Handler) bool { return h.Covers(s.in.BCI) })
}

// catcher returns the innermost scope that an exception here needs, or nil.
func (b *builder) catcher() *scope {
	s := b.scope
	for s != nil && !s.catches() {
		s = s.parent
	}
	return s
}

// throw ends the current path with an exception that isn't null (JVMS 2.10).
func (b *builder) throw(exception ir.Value) {
	thrower := b.scope
	defer func() { b.scope = thrower }()
	for b.block != nil {
		if b.scope = b.catcher(); b.scope == nil {
			b.end(ir.Node{Op: ir.Throw}, exception)
			return
		}
		s := b.scope
		slots, count, before := s.slots, s.count, s.before
		s.slots, s.before, s.count = append(slices.Clone(slots[:b.stackBase()]), exception), 0, 1
		b.catchIn(exception)
		s.slots, s.count, s.before = slots, count, before
		b.scope = s.parent
	}
}

// catchIn tries the current scope's handlers, and unlocks its method if none of them takes the exception.
func (b *builder) catchIn(exception ir.Value) {
	if b.Catches = true; !b.failed(code.Exception) {
		b.deopt(code.Exception, b.stateAt(b.in.BCI))
		return
	}
	for _, h := range b.handlers {
		if !h.Covers(b.in.BCI) {
			continue
		}
		holds, known, t := true, true, test{}
		if h.CatchType != 0 {
			class := meta.Near[meta.Class](b.method.Pool.Resolved[h.CatchType].Load()).Get()
			if class == nil {
				b.deopt(code.Exception, b.stateAt(b.in.BCI))
				return
			}
			b.note(code.Fact{What: code.Catches, Index: h.CatchType, Subject: near(b.method), Target: near(class)})
			t = test{ir.Instance, exception, b.ClassConst(b.pin(class))}
			holds, known = b.Decide(t.cond, t.a, t.b)
		}
		if known && holds {
			b.jump(int(h.Target))
			return
		}
		if !known {
			other := b.fork(t, 0.7)
			b.assume(t)
			b.jump(int(h.Target))
			b.switchTo(other)
		}
	}
	b.unlockMethod()
}
