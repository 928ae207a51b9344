package template

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// compiler is the baseline tier: one pass over a method, with its operands known. The stack pointer stays at the end of
// the frame. Its buffers serve one method after another.
type compiler struct {
	emitter
	arrays    func(*meta.Class) *meta.Class // nil, or see Place
	profiling bool
	warming   bool // the code counts toward its own optimization

	method   *meta.Method
	body     *meta.Body
	bytecode []byte
	base     int // the first slot of the operand stack
	shape    bytecode.Shape
	labels   []Label // by bytecode index
	overflow bool    // the current call has moved the stack pointer

	draft        code.Code
	profileWords int
	receivers    map[int]Operand // the counters of each call
}

func (c *compiler) init(o Options) {
	c.tier, c.profiling, c.warming, c.floatsInPlace, c.receivers = c, o.Profile, o.Warm, true, map[int]Operand{}
	c.registers = []Operand{Arg0, Arg1, Arg2, Arg3, Arg4, Arg5, Arg6, Arg7, Result, Bytecode, Body}
}

// Place says where code goes that is for the warm cache's image.
type Place struct {
	Allocate func(size int) raw.Address
	// Array returns the image's form of an array class of a primitive type.
	Array func(*meta.Class) *meta.Class
}

// Compiler makes baseline code. It is not safe for concurrent use.
type Compiler struct{ compiler compiler }

// NewCompiler returns a compiler for an image.
func NewCompiler(o Options, p Place) *Compiler {
	c := new(Compiler)
	c.compiler.init(o)
	c.compiler.Place, c.compiler.arrays = p.Allocate, p.Array
	return c
}

// Compile makes a method's baseline code. It fails only if the code cache is full.
func (t *Compiler) Compile(b *meta.Body) (*code.Code, error) {
	c, m := &t.compiler, b.Method
	c.Reset()
	c.method, c.body, c.bytecode, c.base, c.profileWords = m, b, m.Code(), frame.StackBase(m), 0
	c.shape.Analyze(&m.Pool.File, m.Info)
	c.labels = append(c.labels[:0], make([]Label, len(c.bytecode))...)
	d := &c.draft
	d.Points, d.Entries, d.Probes = d.Points[:0], d.Entries[:0], d.Probes[:0]
	clear(c.receivers)

	arena := &m.Class.Domain().Arena
	result := metaspace.New[code.Code](arena)
	result.Body, result.Kind = b, code.Baseline
	c.prologue(result)
	c.instructions()
	c.FlushCold()

	slices.SortStableFunc(d.Probes, func(a, b code.Probe) int { return int(a.BCI) - int(b.BCI) }) // cold code makes some late
	result.Profile = metaspace.Make[uint32](arena, c.profileWords)
	c.Rebase(code.ToProfile, raw.AddressOfSlice(result.Profile))
	var err error
	if result.Start, err = c.Install(false); err != nil {
		return nil, err
	}
	result.Size, arena = uint32(c.Here()), m.Class.Domain().ConstantArena()
	result.Points, result.Entries, result.Probes = metaspace.Clone(arena, d.Points), metaspace.Clone(arena, d.Entries), metaspace.Clone(arena, d.Probes)
	return result, nil
}

func (c *compiler) prologue(result *code.Code) {
	c.in = bytecode.Instruction{}
	c.resetStack(0)
	if c.warming {
		c.Op(Sub, W32, c.heat(), Imm(CallCost))
		c.BranchOut(Negative, stub.Enter.Address())
	}
	stub.Prologue(&c.Macro, result, int(c.body.FrameBytes))
	c.count(c.probe(code.CountCalls, 1))
	if c.method.Flags.Has(classfile.Synchronized) {
		stub.LoadReceiver(&c.Macro, c.method)
		c.lockMethod()
	}
}

func (c *compiler) instructions() {
	reachable := true // from the instruction before
	for bci := 0; bci < len(c.bytecode); bci = c.in.Next {
		c.in = bytecode.Decode(c.bytecode, bci)
		depth, mark := int(c.shape.Depth[bci]), c.shape.Mark[bci]
		if depth < 0 {
			continue
		}
		if mark != 0 {
			if reachable {
				c.sync()
			}
			c.startBlock(depth, mark)
		}
		c.form = formOf(c.method, &c.in)
		c.emit()
		reachable = c.in.Op.FallsThrough()
	}
}

func (c *compiler) startBlock(depth int, mark bytecode.Mark) {
	c.resetStack(depth)
	if mark&bytecode.LoopHeader != 0 {
		c.Align(16)
	}
	c.Bind(c.label(c.in.BCI))
	if mark&(bytecode.LoopHeader|bytecode.HandlerStart) != 0 {
		c.draft.Entries = append(c.draft.Entries, code.Entry{PC: uint32(c.Here()), BCI: uint32(c.in.BCI)})
		resume := c.NewLabel()
		c.Poll(c.slowPath(resume, func() { c.call(stub.Safepoint) }))
		c.Bind(resume)
	}
	if mark&bytecode.LoopHeader != 0 && depth == 0 && c.warming {
		resume := c.NewLabel()
		c.Op(Sub, W32, c.heat(), Imm(loopCost))
		c.Branch(Negative, c.slowPath(resume, func() {
			c.call(stub.Loop)
			c.Test(W64, Result, Result)
			c.Branch(Equal, resume)
			c.JumpVia(Result)
		}))
		c.Bind(resume)
	}
}

func (c *compiler) heat() Operand {
	return Pointer(raw.AddressOf(c.body), code.ToBody).Deref().Plus(int(BodyHeat))
}

func (c *compiler) label(bci int) Label {
	if c.labels[bci] == 0 {
		c.labels[bci] = c.NewLabel()
	}
	return c.labels[bci]
}

// probe returns the place of an instruction's new counters, or None if there is no profiling.
func (c *compiler) probe(kind code.ProbeKind, words int) Operand {
	if !c.profiling {
		return None
	}
	c.draft.Probes = append(c.draft.Probes, code.Probe{First: uint32(c.profileWords), BCI: uint16(c.in.BCI), Kind: kind})
	c.profileWords += words
	return Pointer(uint32(4*(c.profileWords-words)), code.ToProfile).Deref()
}

func (c *compiler) count(counter Operand) {
	if c.profiling {
		c.Increment(W32, counter)
	}
}

func (c *compiler) countReceiver() {
	if !c.profiling {
		return
	}
	counters, ok := c.receivers[c.in.BCI]
	if !ok {
		counters = c.probe(code.CountReceivers, 2*code.ReceiverRows+1)
		c.receivers[c.in.BCI] = counters
	}
	done := c.NewLabel()
	c.Compare(W32, Scratch, counters)
	c.Branch(NotEqual, c.Cold(func() {
		c.Lea(Result, counters)
		c.Call(stub.CountReceiver.Address())
		c.Jump(done)
	}))
	c.count(counters.Plus(4))
	c.Bind(done)
}

func (c *compiler) home(i int) Operand { return Slot(c.base + i) }
func (c *compiler) settle(int)         {}
func (c *compiler) constant() Operand  { return Imm(c.in.Value) }
func (c *compiler) monitor() Operand   { return Slot(frame.LockSlot(c.method)) }
func (c *compiler) dropDimensions()    { c.drop(int(c.in.Value)) }

func (c *compiler) local(second bool) Operand {
	if second {
		return Slot(c.in.Index + 1)
	}
	return Slot(c.in.Index)
}

func (c *compiler) site() site {
	s := SiteOf(c.body, &c.in)
	place := Pointer(raw.AddressOf(s), code.ToBody).Deref()
	if s.State == meta.Unlinked {
		return site{place: place}
	}
	return site{place, s}
}

func (c *compiler) arrayClass() classOperand {
	return classOperand{known: c.primitiveArray(c.in.Index)}
}
func (c *compiler) booleanArrays() Operand { return ClassPointer(c.primitiveArray(booleanArray)) }

func (c *compiler) primitiveArray(operand int) *meta.Class {
	if c.arrays != nil {
		return c.arrays(primitiveArrays[operand].Get())
	}
	return primitiveArrays[operand].Get()
}

func (c *compiler) point(depth int) {
	c.draft.Points = append(c.draft.Points, code.Point{PC: uint32(c.Here()), BCI: uint16(c.in.BCI), Depth: uint16(depth)})
}

func (c *compiler) mayThrow()       { c.point(0) }
func (c *compiler) beforeCall(bool) {}

func (c *compiler) afterCall(toJava bool) {
	c.point(len(c.stack))
	if toJava && c.overflow {
		c.Lea(SP, InFrame(-int(c.body.FrameBytes)))
	}
}

func (c *compiler) passArguments(_ site, extra int) {
	slots := int(SiteOf(c.body, &c.in).Slots) + extra
	first := len(c.stack) - slots
	c.spillBelow(first)
	for i := first + len(Arguments); i < len(c.stack); i++ {
		c.spill(i)
	}
	var buffer [len(Arguments)]Operand
	sources := buffer[:copy(buffer[:], c.stack[first:])]
	c.moveRegisters(sources)
	for i, o := range sources {
		if o == inFrame {
			o = c.home(first + i)
		}
		if o != unused {
			c.Move(W64, Arguments[i], o)
		}
	}
	if c.overflow = slots > len(Arguments); c.overflow {
		c.Lea(SP, c.home(len(c.stack)-1))
	}
	c.drop(slots)
}

// moveRegisters moves each source that is a general register to its argument's register, all at once.
func (c *compiler) moveRegisters(sources []Operand) {
	for i := range sources {
		from, to := sources[i], Arguments[i]
		if !from.IsInteger() || from == to {
			continue
		}
		if other := slices.Index(sources, to); other >= 0 {
			c.Swap(W64, to, from)
			sources[other] = from
		} else {
			c.Move(W64, to, from)
		}
		sources[i] = to
	}
}
