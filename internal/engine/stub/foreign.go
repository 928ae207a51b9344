package stub

import (
	"slices"
	"unsafe"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Storage is where C has an argument or a part of a result: a VMStorage of the library, which has applied the calling convention.
type Storage struct {
	Class StorageClass
	Index int // a register's number, an offset in the stack, or a placeholder
}

// StorageClass is the kind of a Storage.
type StorageClass uint8

// The kinds of storage, by the library's numbers.
const (
	InInteger StorageClass = 0
	InVector  StorageClass = 1
	OnStack   StorageClass = 3
	// Placeholder is for the stub itself: the function to call, the buffer for its result, or the one for errno.
	Placeholder StorageClass = 4
	// HeapOffset is not passed on, but added to the address of the object before it.
	HeapOffset StorageClass = 0xff
)

// A downcall keeps its placeholders in registers that C preserves.
const function, resultBuffer, stateBuffer = Body, Bytecode, Arg7

func (s Storage) operand() Operand {
	switch s.Class {
	case InInteger:
		return RAX + Operand(s.Index)
	case InVector:
		return XMM0 + Operand(s.Index)
	case OnStack:
		return Mem(SP, s.Index)
	default:
		return [...]Operand{function, resultBuffer, stateBuffer}[s.Index]
	}
}

// bufferBytes is the room that a register takes in a result's buffer.
func (s Storage) bufferBytes() int {
	if s.Class == InVector {
		return 16
	}
	return 8
}

// Signature describes a call between Java and C in which only primitive values cross.
type Signature struct {
	Parameters []classfile.Kind
	Arguments  []Storage // one for each parameter
	Result     classfile.Kind
	Results    []Storage // more than one go through a buffer
}

// Downcall describes a call from Java to C.
type Downcall struct {
	Signature
	// ErrnoLocation is the C function that finds errno, if the call captures it.
	ErrnoLocation raw.Address
	// Critical keeps the thread Running, so that no collection moves the objects that C points into.
	Critical bool
}

// LinkToNative returns the form of linkToNative whose arguments take some slots. The last is a NativeEntryPoint, which
// has the address of a Downcall's code at an offset.
func LinkToNative(declaration *meta.Method, slots int, code object.Offset) *meta.Method {
	return polymorphic(declaration, slots, func(g *generator) {
		g.lastArgument(Method, slots)
		g.JumpVia(Field(Method, code))
	})
}

// Generate makes the call's code. Its frame holds no reference while a collection can happen, so it is an Exit frame.
func (d *Downcall) Generate() (raw.Address, error) {
	return tryGenerate("downcall", func(g *generator) {
		const result = Method // which C and the routines keep
		g.Enter()
		g.Push(Imm(frame.Exit))
		g.Push(InThread(ThreadHandleTop))
		g.passToForeign(&d.Signature)
		g.Move(W64, InThread(ThreadTopFrame), FP)
		if !d.Critical {
			g.Move(W32, InThread(ThreadState), Imm(thread.InNative))
		}
		g.CallVia(function)

		if len(d.Results) == 1 {
			g.keepResult(d.Result, result)
		} else {
			offset := 0
			for _, s := range d.Results {
				g.Move(W64, Mem(resultBuffer, offset), s.operand())
				offset += s.bufferBytes()
			}
		}
		if d.ErrnoLocation != 0 {
			g.Move64(Result, uint64(d.ErrnoLocation))
			g.CallVia(Result)
			g.Move(W32, Result, Mem(Result, 0))
			g.Move(W32, Mem(stateBuffer, 0), Result)
		}
		if !d.Critical {
			g.leaveNative()
		}
		g.Copy(InThread(ThreadHandleTop), InFrame(frame.HandlesOffset))
		g.Move(W64, Result, result)
		g.Leave()
		g.returnOrThrow()
	})
}

// passToForeign moves a call's slots to where C expects them. They go through the frame, since the registers overlap.
func (g *generator) passToForeign(s *Signature) {
	slots, stackBytes := 0, 0
	for i, kind := range s.Parameters {
		if slots += kind.Slots(); s.Arguments[i].Class == OnStack {
			stackBytes = max(stackBytes, s.Arguments[i].Index+frame.SlotSize)
		}
	}
	slot := func(i int) Operand {
		if i < len(Arguments) {
			return Slot(i)
		}
		return InFrame(frame.OverflowOffset + frame.SlotSize*(slots-1-i))
	}
	g.Lea(SP, InFrame(frame.SlotOffset(len(Arguments))-stackBytes))
	g.Op(And, W64, SP, Imm(-StackAlignment))
	for i, r := range Arguments[:min(slots, len(Arguments))] {
		g.Move(W64, Slot(i), r)
	}
	const temporary = Arg6 // in which C takes nothing
	next := 0
	for i, kind := range s.Parameters {
		next += kind.Slots()
		if s.Arguments[i].Class == HeapOffset {
			continue
		}
		switch from := slot(next - 1); kind {
		case classfile.Reference: // null gives 0, and the offset is then an address
			g.Move(W32, temporary, from)
			g.Shift(Left, W64, temporary, Imm(object.AlignmentShift))
			g.Op(Add, W64, temporary, slot(next+1))
		case classfile.Long, classfile.Float, classfile.Double:
			g.Move(W64, temporary, from)
		default:
			g.SignExtend(W32, temporary, from)
		}
		g.Move(W64, s.Arguments[i].operand(), temporary)
	}
}

// UpcallFrame is what the entry of upcalls keeps on C's stack, just below its frame pointer.
type UpcallFrame struct {
	Buffer   [4]uint64 // where Java leaves a result that takes two registers
	integers [16]uint64
	vectors  [CFloatArguments]uint64
}

const upcallFrameBytes = int(unsafe.Sizeof(UpcallFrame{}))

// At returns the word in which an argument has arrived, or from which a result leaves.
func (f *UpcallFrame) At(s Storage) *uint64 {
	switch s.Class {
	case InInteger:
		return &f.integers[s.Index]
	case InVector:
		return &f.vectors[s.Index]
	default:
		return raw.At[uint64](raw.AddressOf(f) + raw.Address(upcallFrameBytes+frame.OverflowOffset+s.Index))
	}
}

// Unbuffer moves the parts of a result from Buffer to their registers.
func (f *UpcallFrame) Unbuffer(results []Storage) {
	offset := 0
	for _, s := range results {
		*f.At(s) = f.Buffer[offset/8]
		offset += s.bufferBytes()
	}
}

// upcallTarget is the register in which an upcall's thunk gives the entry its UpcallTarget.
const upcallTarget = Arg6

// UpcallEntry makes the code that all upcalls share. It calls the C function serve(number, *UpcallFrame).
func UpcallEntry(serve raw.Address) raw.Address {
	return generate("upcall", func(g *generator) {
		saved := func(r Operand) Operand {
			if r >= XMM0 {
				return Mem(SP, int(unsafe.Offsetof(UpcallFrame{}.vectors))+8*int(r-XMM0))
			}
			return Mem(SP, int(unsafe.Offsetof(UpcallFrame{}.integers))+8*int(r-RAX))
		}
		g.Enter()
		g.Op(Sub, W64, SP, Imm(upcallFrameBytes))
		arguments := slices.Clone(CArguments[:])
		for i := range Operand(CFloatArguments) {
			arguments = append(arguments, XMM0+i)
		}
		for _, r := range arguments {
			g.Move(W64, saved(r), r)
		}
		g.Move(W64, CArguments[0], Mem(upcallTarget, unsafe.Offsetof(UpcallTarget{}.Number)))
		g.Move(W64, CArguments[1], SP)
		g.Call(serve)
		for _, r := range CResults {
			g.Move(W64, r, saved(r))
		}
		g.Leave()
		g.Return()
	})
}

// UpcallThunk makes the C function of a target that is near.
func UpcallThunk(target *UpcallTarget) (raw.Address, error) {
	return tryGenerate("upcall", func(g *generator) {
		g.Move(W32, upcallTarget, Imm(raw.AddressOf(target)))
		g.JumpVia(Mem(upcallTarget, unsafe.Offsetof(UpcallTarget{}.Entry)))
	})
}
