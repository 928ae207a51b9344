package build

import (
	"slices"
	"sync"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
)

// analysis is what the parser needs to know of a method before it starts.
type analysis struct {
	method   *meta.Method
	body     *meta.Body
	code     []byte
	profile  *code.Code // the baseline code, or nil
	history  code.History
	handlers []classfile.Handler
	shape    bytecode.Shape
	words    int
	live     []uint64 // for each bytecode index, the locals that are read before they are written
	regions  []*region
	byKey    map[regionKey]*region
	hasJsr   bool
}

// A region runs from a branch target to the next one. It has one entry, and may have many exits.
type region struct {
	regionKey
	number       int
	succs, preds []*region
	latches      []*region // those that jump back to it
	backCount    float64   // how often they do
	stores       []uint64  // the locals that it writes; for a header, those that its loop writes
	onPath       bool
}

// Code that takes over in an inner loop first finishes the iterations of the loops around it. Each of those rests is a
// copy of its own, so that the loops stay properly nested. outermost is the lowest index that has been jumped back to.
type regionKey struct{ start, outermost int }

func (k regionKey) to(target int) regionKey { return regionKey{target, min(k.outermost, target)} }

// localSlot returns the slot that holds the value of a load, a store or an iinc.
func localSlot(in *bytecode.Instruction) int {
	if op := in.Op; op == bytecode.Lload || op == bytecode.Dload || op == bytecode.Lstore || op == bytecode.Dstore {
		return in.Index + 1
	}
	return in.Index
}

func analyze(m *meta.Method, start int) *analysis {
	a := &analysis{method: m, body: m.Body.Load(), code: m.Code(), history: code.HistoryOf(m), words: int(m.Info.MaxLocals)/64 + 1}
	a.profile = code.Of(a.body)
	for i := range m.Pool.HandlerCount(m.Info) {
		a.handlers = append(a.handlers, m.Pool.Handler(m.Info, i))
	}
	a.shape.Analyze(&m.Pool.File, m.Info)
	a.findLiveness()
	a.byKey = map[regionKey]*region{}
	a.visit(regionKey{start, start})
	slices.Reverse(a.regions)
	for i, r := range a.regions {
		r.number = i
	}
	a.findLoopStores()
	return a
}

func (a *analysis) liveAt(bci int) bytecode.Bits { return a.live[bci*a.words : (bci+1)*a.words] }

func (a *analysis) eachSuccessor(in *bytecode.Instruction, visit func(bci int)) {
	if in.Op.Branches() {
		for target := range in.Targets(a.code) {
			visit(target)
		}
	}
	if in.Op.FallsThrough() {
		visit(in.Next)
	}
}

func (a *analysis) eachHandler(bci int, visit func(bci int)) {
	for _, h := range a.handlers {
		if h.Covers(bci) {
			visit(int(h.Target))
		}
	}
}

var decoded = sync.Pool{New: func() any { return new([]bytecode.Instruction) }}

func (a *analysis) findLiveness() {
	buffer := decoded.Get().(*[]bytecode.Instruction)
	all := (*buffer)[:0]
	defer func() {
		*buffer = all
		decoded.Put(buffer)
	}()
	for bci := 0; bci < len(a.code); {
		in := bytecode.Decode(a.code, bci)
		if bci = in.Next; a.shape.Depth[in.BCI] >= 0 {
			all = append(all, in)
			a.hasJsr = a.hasJsr || in.Op == bytecode.Jsr
		}
	}
	a.live = make([]uint64, len(a.code)*a.words)
	live := make([]uint64, a.words)
	include := func(bci int) {
		for w, word := range a.liveAt(bci) {
			live[w] |= word
		}
	}
	hasLoops := slices.ContainsFunc(a.shape.Mark, func(m bytecode.Mark) bool { return m&(bytecode.LoopHeader|bytecode.HandlerStart) != 0 })
	for changed := true; changed; {
		changed = false
		for i := len(all) - 1; i >= 0; i-- {
			in := &all[i]
			clear(live)
			a.eachSuccessor(in, include)
			if slot := localSlot(in); in.Op.Stores() {
				live[slot/64] &^= 1 << (slot % 64)
			} else if in.Op.UsesLocal() {
				live[slot/64] |= 1 << (slot % 64)
			}
			a.eachHandler(in.BCI, include)
			if !slices.Equal(live, a.liveAt(in.BCI)) {
				copy(a.liveAt(in.BCI), live)
				changed = hasLoops
			}
		}
	}
}

// localType finds the type of a local that is live at an index, from an instruction that reads it.
func (a *analysis) localType(slot, bci int) ir.Type {
	seen := make([]bool, len(a.code))
	for work := []int{bci}; ; {
		in := bytecode.Decode(a.code, work[len(work)-1])
		work = work[:len(work)-1]
		if in.Op.UsesLocal() && !in.Op.Stores() && localSlot(&in) == slot {
			if in.Op == bytecode.Iinc {
				return ir.Int
			}
			return [...]ir.Type{ir.Int, ir.Long, ir.Float, ir.Double, ir.Ref}[in.Op-bytecode.Iload]
		}
		follow := func(next int) {
			if !seen[next] && a.liveAt(next).Has(slot) {
				seen[next], work = true, append(work, next)
			}
		}
		a.eachHandler(in.BCI, follow)
		if !in.Op.Stores() || localSlot(&in) != slot {
			a.eachSuccessor(&in, follow)
		}
	}
}

// visit finds the regions in postorder. A handler counts only where an exception has been seen.
func (a *analysis) visit(key regionKey) *region {
	if r := a.byKey[key]; r != nil {
		return r
	}
	r := &region{regionKey: key, stores: make([]uint64, a.words), onPath: true}
	a.byKey[key] = r
	var in bytecode.Instruction
	edge := func(target int) {
		to := a.visit(key.to(target))
		r.succs, to.preds = append(r.succs, to), append(to.preds, r)
		if to.onPath {
			to.latches = append(to.latches, r)
			to.backCount += a.countTo(&in, target)
		}
	}
	for bci := key.start; ; bci = in.Next {
		in = bytecode.Decode(a.code, bci)
		if in.Op.Stores() || in.Op == bytecode.Iinc {
			for slot := in.Index; slot <= localSlot(&in); slot++ {
				r.stores[slot/64] |= 1 << (slot % 64)
			}
		}
		if a.history[bci]&code.Exception != 0 {
			a.eachHandler(bci, edge)
		}
		if in.Op.Branches() {
			for target := range in.Targets(a.code) {
				edge(target)
			}
		}
		if !in.Op.FallsThrough() {
			break
		}
		if a.shape.Mark[in.Next] != 0 {
			edge(in.Next)
			break
		}
	}
	r.onPath = false
	a.regions = append(a.regions, r)
	return r
}

// branchCounts returns how often an if was taken and not taken.
func (a *analysis) branchCounts(bci int) (taken, notTaken float64) {
	counters := a.profile.Counters(bci, code.CountBranch)
	if counters == nil {
		return 0, 0
	}
	notTaken = float64(counters[1])
	return max(float64(counters[0])-notTaken, 0), notTaken
}

// countTo estimates how often an instruction has gone on to a target.
func (a *analysis) countTo(in *bytecode.Instruction, target int) float64 {
	if counters := a.profile.Counters(in.BCI, code.CountJump); counters != nil {
		return float64(counters[0])
	}
	taken, notTaken := a.branchCounts(in.BCI)
	if target == in.Next {
		return notTaken
	}
	return taken
}

func (a *analysis) findLoopStores() {
	for _, header := range slices.Backward(a.regions) {
		if len(header.latches) == 0 {
			continue
		}
		seen := map[*region]bool{header: true}
		for work := slices.Clone(header.latches); len(work) > 0; {
			r := work[len(work)-1]
			if work = work[:len(work)-1]; !seen[r] {
				seen[r], work = true, append(work, r.preds...)
				for w, word := range r.stores {
					header.stores[w] |= word
				}
			}
		}
	}
}
