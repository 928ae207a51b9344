package bytecode

import (
	"errors"
	"math"
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

// StackMaps tells the collector which slots of a method's frame hold references. A slot counts
// only if it holds one on every path, so a local that may be unassigned is never reported, and a
// slot that is reported has been reported ever since it was written. It is safe for concurrent use.
//
// A block of a method with subroutines has one frame for each calling context. Any two of them are
// distinct, so exactly one agrees with the return addresses in a running frame.
type StackMaps struct {
	file   *classfile.File
	code   []byte
	locals int32
	starts []int32   // of the blocks, ascending
	frames [][]frame // at the start of each block; none if it can't be reached
	// returns holds the return addresses that some ret goes to. It is nil if there is no jsr.
	returns map[int]bool
}

// NewStackMaps analyses m, which must have code. The result refers to f.
func NewStackMaps(f *classfile.File, m *classfile.Method) *StackMaps {
	return analyze(f, m, math.MaxInt).StackMaps
}

// subroutineBudget bounds the work on one method, since each level of nested subroutines can double
// the number of contexts. Compiled code stays orders of magnitude below it.
const subroutineBudget = 1 << 25

// The reasons for CheckSubroutines to refuse a method.
var (
	ErrTooComplex    = errors.New("subroutines have too many calling contexts")
	ErrReturnAddress = errors.New("ret has no definite return address")
)

// CheckSubroutines makes sure that stack maps can be made for a method with jsr that is otherwise verified.
func CheckSubroutines(f *classfile.File, m *classfile.Method) error {
	return analyze(f, m, subroutineBudget).err
}

// Contextual reports whether the method has subroutines, so that At depends on more than the bci.
func (s *StackMaps) Contextual() bool { return s.returns != nil }

// At returns the slots that hold references just before the instruction at bci, and the depth of
// the operand stack. Bit i is local i, and bit MaxLocals+k is stack slot k, counting from the bottom.
// If the method is Contextual, slot must read a slot of the running frame, by the same numbering;
// a return address is the bci of the instruction after the jsr. The depth is -1 if the instruction
// can't be reached.
func (s *StackMaps) At(bci int, slot func(i int) uint32) (refs Bits, depth int) {
	block := s.blockAt(bci)
	for i := range s.frames[block] {
		var fr frame
		fr.copyFrom(&s.frames[block][i])
		for at := int(s.starts[block]); at < bci; {
			in := Decode(s.code, at)
			fr.execute(s.file, &in)
			at = in.Next
		}
		if !slices.ContainsFunc(fr.addresses, func(a address) bool { return slot(int(a.slot)) != uint32(a.value) }) {
			return fr.refs, int(fr.top - s.locals)
		}
	}
	return nil, -1
}

func (s *StackMaps) blockAt(bci int) int {
	i, found := slices.BinarySearch(s.starts, int32(bci))
	if !found {
		i--
	}
	return i
}

// returnDepth returns the depth of the stack at a return address, if a ret goes there.
func (s *StackMaps) returnDepth(bci int) (int, bool) {
	if !s.returns[bci] {
		return 0, false
	}
	return int(s.frames[s.blockAt(bci)][0].top - s.locals), true
}

// A flow is the state of the analysis that makes StackMaps.
type flow struct {
	*StackMaps
	method          *classfile.Method
	dirty           []bool // for each block, whether its frames have changed since it was run
	current, thrown frame
	entries         []frame // a copy of the frames of the block being run, which may be its own successor
	budget          int
	err             error
}

func analyze(f *classfile.File, m *classfile.Method, budget int) *flow {
	s := &StackMaps{file: f, code: f.Slice(m.Code), locals: int32(m.MaxLocals)}
	s.findBlocks(m)
	s.frames = make([][]frame, len(s.starts))
	w := &flow{StackMaps: s, method: m, dirty: make([]bool, len(s.starts)), budget: budget}

	entry := &w.current
	entry.refs = make(Bits, (int(m.MaxLocals)+int(m.MaxStack))/64+1)
	if !m.Flags.Has(classfile.Static) {
		entry.push(reference)
	}
	for p := range classfile.Parameters(f.Utf8(m.Descriptor)) {
		if k := classfile.KindOf(p); k == classfile.Reference {
			entry.push(reference)
		} else {
			entry.top += int32(k.Slots())
		}
	}
	entry.top = s.locals
	w.merge(0, entry)

	for again := true; again; {
		again = false
		for block := 0; block < len(w.dirty) && w.err == nil; block++ {
			if w.dirty[block] {
				w.dirty[block], again = false, true
				w.runBlock(block)
			}
		}
	}
	return w
}

// findBlocks cuts the code so that each block is wholly in or out of each handler's range.
func (s *StackMaps) findBlocks(m *classfile.Method) {
	starts := []int32{0}
	var afterDrops []int32
	for bci := 0; bci < len(s.code); {
		in := Decode(s.code, bci)
		for target := range in.Targets(s.code) {
			starts = append(starts, int32(target))
		}
		if bci = in.Next; in.Op.Branches() || !in.Op.FallsThrough() {
			starts = append(starts, int32(bci))
		} else if in.Op.Stores() || in.Op == Pop || in.Op == Pop2 {
			afterDrops = append(afterDrops, int32(bci))
		}
		if in.Op == Jsr && s.returns == nil {
			s.returns = map[int]bool{}
		}
	}
	if s.Contextual() { // contexts must merge as soon as the address that tells them apart is gone
		starts = append(starts, afterDrops...)
	}
	for i := range s.file.HandlerCount(m) {
		h := s.file.Handler(m, i)
		starts = append(starts, int32(h.Start), int32(h.End), int32(h.Target))
	}
	starts = append(starts, int32(len(s.code))) // an empty block, so that each real one has an end
	slices.Sort(starts)
	s.starts = slices.Clone(slices.Compact(starts))
}

func (w *flow) runBlock(block int) {
	n := len(w.frames[block])
	for len(w.entries) < n {
		w.entries = append(w.entries, frame{})
	}
	for i := range n {
		w.entries[i].copyFrom(&w.frames[block][i])
	}
	for i := 0; i < n && w.err == nil; i++ {
		w.run(&w.entries[i], int(w.starts[block]), int(w.starts[block+1]))
	}
}

// run takes one frame through a block, and on to its successors and handlers.
func (w *flow) run(entry *frame, start, end int) {
	fr, thrown := &w.current, &w.thrown
	fr.copyFrom(entry)
	thrown.copyFrom(entry)
	for thrown.top > w.locals {
		thrown.pop()
	}
	var in Instruction
	for bci := start; bci < end; bci = in.Next {
		if in.Op.Stores() { // a handler sees the locals as they are before any one instruction
			thrown.meet(fr)
		}
		in = Decode(w.code, bci)
		fr.execute(w.file, &in)
	}
	w.budget -= end - start + w.file.HandlerCount(w.method)
	thrown.push(reference)
	for i := range w.file.HandlerCount(w.method) {
		if h := w.file.Handler(w.method, i); h.Covers(start) {
			w.merge(int(h.Target), thrown)
		}
	}
	for target := range in.Targets(w.code) {
		w.merge(target, fr)
	}
	if in.Op.FallsThrough() {
		w.merge(end, fr)
	}
	if in.Op == Ret {
		to := fr.get(int32(in.Index))
		if to <= reference {
			w.err = ErrReturnAddress
			return
		}
		fr.forget(func(a address) bool { return a.value == to }) // it can be used only once (JVMS 4.9.2)
		w.returns[int(to)] = true
		w.merge(int(to), fr)
	}
}

// merge adds a frame to those of the block at bci, and keeps them distinct from each other.
func (w *flow) merge(bci int, fr *frame) {
	block := w.blockAt(bci)
	frames := w.frames[block]
	if w.budget -= (len(frames) + 1) * (len(fr.refs) + len(fr.addresses)*len(fr.addresses)); w.budget < 0 {
		w.err = ErrTooComplex
		return
	}
	i := slices.IndexFunc(frames, func(other frame) bool { return !fr.distinct(&other) })
	if i < 0 {
		frames = append(frames, frame{})
		frames[len(frames)-1].copyFrom(fr)
		w.frames[block], w.dirty[block] = frames, true
		return
	}
	if !frames[i].meet(fr) {
		return
	}
	w.dirty[block] = true
	if len(frames) > 1 { // having lost addresses, it may now be confused with another
		weakened := frames[i]
		w.frames[block] = slices.Delete(frames, i, i+1)
		w.merge(bci, &weakened)
	}
}
