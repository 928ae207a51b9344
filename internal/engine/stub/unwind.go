package stub

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Handler is an entry in a thread's cache of where exceptions go.
type Handler struct {
	Place    uint32 // a return address in compiled code, or the interpreter's place in its bytecode
	Class    meta.Near[meta.Class]
	Target   uint32 // the code to continue at, with the exception on the operand stack; 0 to leave the frame
	Bytecode uint32 // the handler, for the interpreter
}

const (
	handlerSize = int(unsafe.Sizeof(Handler{}))
	handlerMask = thread.HandlerCacheBytes - handlerSize
	placeShift  = 4 // with this and classShift, both spread over the mask's bits
	classShift  = 5
)

// CachedHandler returns the entry of a thread's cache that a place and a class use.
func CachedHandler(t *thread.Thread, place uint32, class *meta.Class) *Handler {
	return raw.At[Handler](t.HandlerCache + raw.Address((place<<placeShift^uint32(meta.NearTo(class))>>classShift)&uint32(handlerMask)))
}

// ForgetHandlers empties a stopped thread's cache.
func ForgetHandlers(t *thread.Thread) { raw.Discard(t.HandlerCache, thread.HandlerCacheBytes) }

// ifInterpreted emits code that runs only in an interpreted frame, with the Body in its register.
func (g *generator) ifInterpreted(emit func()) {
	other := g.NewLabel()
	g.Move(W64, Body, InFrame(frame.OwnerOffset))
	g.Test(W8, Body, Imm(frame.TagMask))
	g.Skip(NotEqual, other)
	emit()
	g.Bind(other)
}

// emptyStack drops the operand stack of the frame whose Body is in its register, and leaves its start in a register.
func (g *generator) emptyStack(start Operand) {
	g.SignExtend(W32, start, Mem(Body, BodyStackStart))
	g.Op(Add, W64, start, FP)
	g.Move(W64, InFrame(frame.StackTopOffset), start)
}

// abandonFrame starts a routine that throws from the middle of an instruction.
func (g *generator) abandonFrame(inInstruction bool) {
	g.Move(W64, Arg0, Scratch)
	g.Move(W64, Arg1, Method)
	if inInstruction {
		g.ifInterpreted(func() {
			g.Move(W64, InFrame(frame.BytecodeOffset), Bytecode)
			g.emptyStack(Scratch)
		})
	}
}

func (g *generator) forward() {
	g.Move(W32, Result, InThread(ThreadPending))
	g.Move(W32, InThread(ThreadPending), Imm(0))
	g.JumpOut(Throw.Address())
}

// throwingPC holds, for a handler, where its frame was to continue.
const throwingPC = Method

// throw finds the handler of the exception in Result (JVMS 2.10), starting with the frame that called it.
func (g *generator) throw() {
	const pc, place, entry, stack = throwingPC, Arg1, Arg2, Arg3
	search, leave, found, toGo, interpreted := g.NewLabel(), g.NewLabel(), g.NewLabel(), g.NewLabel(), g.NewLabel()
	g.Pop(pc)
	g.Bind(search)
	g.Move(W64, Body, InFrame(frame.OwnerOffset))
	g.Move(W64, place, InFrame(frame.BytecodeOffset))
	g.Test(W8, Body, Imm(frame.TagMask))
	g.Skip(Equal, interpreted)
	g.Compare(W64, Body, Imm(frame.Entry))
	g.Branch(Equal, toGo)
	g.Move(W64, Body, Mem(Body, int(CodeBody)-int(frame.Compiled)))
	g.Move(W64, place, pc)
	g.Bind(interpreted)
	g.Compare(W8, Mem(Body, BodyUnwinds), Imm(0))
	g.Branch(NotEqual, leave)

	g.emptyStack(stack)
	g.Move(W32, Scratch, Mem(Body, BodyFrameBytes))
	g.Move(W64, SP, FP)
	g.Op(Sub, W64, SP, Scratch)
	g.LoadClass(Scratch, Result)
	g.Move(W32, entry, place)
	g.Shift(Left, W32, entry, Imm(placeShift))
	g.Move(W32, Arg0, Scratch)
	g.Shift(RightUnsigned, W32, Arg0, Imm(classShift))
	g.Op(Xor, W32, entry, Arg0)
	g.Op(And, W32, entry, Imm(handlerMask))
	g.Op(Add, W64, entry, InThread(ThreadHandlerCache))
	g.Shift(Left, W64, Scratch, Imm(32))
	g.Op(Or, W64, Scratch, place)
	g.Compare(W64, Scratch, Mem(entry, unsafe.Offsetof(Handler{}.Place)))
	g.Skip(Equal, found)

	// The service leaves the exception pending, since it may move or be replaced.
	g.Move(W32, Arg0, Result)
	g.Push(pc)
	g.inExitFrame(FindHandler)
	g.Pop(pc)
	g.Move(W64, entry, Result)
	g.Move(W32, Result, InThread(ThreadPending))
	g.Move(W32, InThread(ThreadPending), Imm(0))

	g.Bind(found)
	g.Move(W32, Scratch, Mem(entry, unsafe.Offsetof(Handler{}.Target)))
	g.Test(W32, Scratch, Scratch)
	g.Skip(Equal, leave)
	g.Move(W32, Bytecode, Mem(entry, unsafe.Offsetof(Handler{}.Bytecode)))
	g.Move(W64, stack, InFrame(frame.StackTopOffset))
	g.Move(W64, Mem(stack, -frame.SlotSize), Result)
	g.JumpVia(Scratch)

	g.Bind(leave)
	g.Move(W64, pc, InFrame(frame.ReturnOffset))
	g.Move(W64, FP, InFrame(0))
	g.Jump(search)

	g.Bind(toGo)
	g.Move(W32, InThread(ThreadPending), Result)
	g.JumpVia(pc)
}

// nullRange is where a field of the null reference can be. Nothing is mapped below an executable's usual start.
const nullRange = 4 * raw.MiB

type sigaction struct{ handler, flags, restorer, mask uintptr }

func setAction(signal unix.Signal, action, old *sigaction) error {
	const maskSize = 8
	if _, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), maskSize, 0, 0); errno != 0 {
		return fmt.Errorf("setting the handler of %v: %w", signal, errno)
	}
	return nil
}

// catchFaults puts a handler in front of Go's, with Go's flags and signal stack. A fault in generated code continues in
// a routine that throws, and any other goes on to Go.
func catchFaults() error {
	// The handler has left the faulting instruction's address plus one in Scratch, and the bad address in Method.
	segv := generate("null fault", func(g *generator) {
		g.Push(Scratch)
		g.Compare(W64, Method, Imm(nullRange))
		g.BranchOut(Below, ThrowNull.Address())
		g.JumpOut(Crash.Address())
	})
	for signal, target := range map[unix.Signal]raw.Address{unix.SIGSEGV: segv, unix.SIGBUS: ThrowFault.Address(), unix.SIGILL: Crash.Address(), unix.SIGTRAP: Crash.Address()} {
		var action sigaction
		if err := setAction(signal, nil, &action); err != nil {
			return err
		}
		action.handler = uintptr(generate("signal handler", func(g *generator) { g.onFault(target, action.handler) }))
		if err := setAction(signal, &action, nil); err != nil {
			return err
		}
	}
	return nil
}

func (g *generator) onFault(target raw.Address, next uintptr) {
	const info, context = Arg1, Arg2
	foreign, thrown := g.NewLabel(), g.NewLabel()
	g.compareFaultPC(context)
	g.Branch(AboveOrEqual, foreign)
	if target != ThrowFault.Address() {
		// sigaction(2): the address means nothing if a process sent the signal, or the processor refused the address's form.
		const sentByKernel = 0x80 // SI_KERNEL
		known := g.NewLabel()
		g.Move(W32, Scratch, Mem(info, SignalCode))
		g.Op(Sub, W32, Scratch, Imm(1))
		g.Compare(W32, Scratch, Imm(sentByKernel-1))
		g.Skip(Below, known)
		g.Move(W64, Mem(info, FaultAddress), Imm(-1))
		g.Bind(known)
		g.Compare(W64, Mem(info, FaultAddress), Imm(nullRange))
		g.Branch(Below, thrown)
		g.recordFault(context)
		g.compareFaultPC(context)
	}
	g.Bind(thrown)
	g.Increment(W64, Result)
	g.Move(W64, Mem(context, SavedRegister(Scratch)), Result)
	g.faultInOptimizedCode()
	g.Copy(Mem(context, SavedRegister(Method)), Mem(info, FaultAddress))
	g.Move(W64, Mem(context, SavedPC), Imm(target))
	g.Return()
	g.Bind(foreign)
	g.Move64(Result, uint64(next))
	g.JumpVia(Result)
}
