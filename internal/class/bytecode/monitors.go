package bytecode

import "github.com/kopi-jvm/kopi/internal/class/classfile"

// MonitorsAt returns how many monitors a method has entered and not left just before the instruction at bci, without
// that of a synchronized method. With structured locking (JVMS 2.11.10) all paths agree, so it follows any one.
func MonitorsAt(f *classfile.File, m *classfile.Method, bci int) int {
	type state struct{ bci, held int }
	code := f.Slice(m.Code)
	seen, work := make([]bool, len(code)+1), []state{}
	reach := func(at, held int) {
		if !seen[at] && at < len(code) {
			seen[at], work = true, append(work, state{at, held})
		}
	}
	for reach(0, 0); len(work) > 0; work = work[1:] {
		s := work[0]
		if s.bci == bci {
			return s.held
		}
		for i := range f.HandlerCount(m) {
			if h := f.Handler(m, i); h.Covers(s.bci) {
				if reach(int(h.Target), s.held); h.CatchType == 0 {
					break
				}
			}
		}
		in := Decode(code, s.bci)
		if in.Op == Monitorenter {
			s.held++
		} else if in.Op == Monitorexit {
			s.held = max(s.held-1, 0)
		}
		for target := range in.Targets(code) {
			reach(target, s.held)
		}
		if in.Op.FallsThrough() || in.Op == Jsr {
			reach(in.Next, s.held)
		}
	}
	return 0
}
