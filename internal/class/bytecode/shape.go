package bytecode

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

// A Mark is a set of reasons for a block to start at an instruction.
type Mark uint8

// Only instructions that can be reached give marks.
const (
	Target       Mark = 1 << iota // of a branch, a switch or a jsr, or the instruction after a jsr
	HandlerStart                  // of an exception handler
	LoopHeader                    // the target of a backward branch
)

// A Shape is the control flow of a method, indexed by bci. The zero value is ready to use.
type Shape struct {
	// Depth is the number of slots on the operand stack before each instruction that can be reached,
	// and -1 elsewhere. That includes a handler whose range can't be reached, and the instruction
	// after a jsr that is never returned to.
	Depth []int32
	Mark  []Mark

	work []int32
	// subroutines tells the depth after each jsr, which only a flow of return addresses can.
	subroutines *StackMaps
}

// Analyze fills in the shape of m, reusing the buffers.
func (s *Shape) Analyze(f *classfile.File, m *classfile.Method) {
	n := int(m.Code.Len)
	s.Depth, s.Mark = slices.Grow(s.Depth[:0], n)[:n], slices.Grow(s.Mark[:0], n)[:n]
	if n == 0 {
		return
	}
	for i := range s.Depth {
		s.Depth[i] = -1
	}
	clear(s.Mark)
	s.reach(0, 0, 0)
	s.drain(f, m)
	for again := true; again; {
		again = false
		for i := range f.HandlerCount(m) {
			h := f.Handler(m, i)
			if s.Mark[h.Target]&HandlerStart == 0 && slices.ContainsFunc(s.Depth[h.Start:h.End], reached) {
				s.reach(int(h.Target), 1, HandlerStart)
				s.drain(f, m)
				again = true
			}
		}
	}
	s.subroutines = nil
}

func reached(depth int32) bool { return depth >= 0 }

func (s *Shape) reach(bci int, depth int32, mark Mark) {
	s.Mark[bci] |= mark
	if s.Depth[bci] < 0 {
		s.Depth[bci] = depth
		s.work = append(s.work, int32(bci))
	}
}

func (s *Shape) drain(f *classfile.File, m *classfile.Method) {
	code := f.Slice(m.Code)
	for len(s.work) > 0 {
		bci := int(s.work[len(s.work)-1])
		s.work = s.work[:len(s.work)-1]
		for depth := s.Depth[bci]; ; s.Depth[bci] = depth {
			in := Decode(code, bci)
			pop, push, _ := in.Effect(f)
			depth += int32(push - pop)
			if in.Op.Branches() {
				s.branch(f, m, in, depth)
			}
			if bci = in.Next; !in.Op.FallsThrough() || s.Depth[bci] >= 0 {
				break
			}
		}
	}
}

func (s *Shape) branch(f *classfile.File, m *classfile.Method, in Instruction, depth int32) {
	for target := range in.Targets(f.Slice(m.Code)) {
		mark := Target
		if target <= in.BCI {
			mark |= LoopHeader
		}
		s.reach(target, depth, mark)
	}
	if in.Op != Jsr {
		return
	}
	if s.subroutines == nil {
		s.subroutines = NewStackMaps(f, m)
	}
	if depth, ok := s.subroutines.returnDepth(in.Next); ok {
		s.reach(in.Next, int32(depth), Target)
	}
}
