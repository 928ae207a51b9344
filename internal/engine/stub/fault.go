package stub

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/sys/unix"

	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// CatchNativeFaults makes a thread whose C code faults or aborts continue in report, a C function of the signal,
// the instruction's address and the bad address that must not return. Any other signal goes to the present handler.
func CatchNativeFaults(report raw.Address) error {
	for _, signal := range [...]unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGILL, unix.SIGFPE, unix.SIGABRT} {
		var action sigaction
		if err := setAction(signal, nil, &action); err != nil {
			return err
		}
		const ignore = 1 // SIG_IGN; SIG_DFL is 0
		if action.handler <= ignore {
			continue
		}
		action.handler = uintptr(generate("signal handler", func(g *generator) { g.onNativeFault(report, action.handler) }))
		if err := setAction(signal, &action, nil); err != nil {
			return err
		}
	}
	return nil
}

func (g *generator) onNativeFault(report raw.Address, next uintptr) {
	const signal, info, context = Arg0, Arg1, Arg2
	const sentByKill = 0 // SI_USER
	other := g.NewLabel()
	g.compareFaultPC(context)
	g.Branch(Below, other)
	g.Compare(W32, Mem(info, SignalCode), Imm(sentByKill))
	g.Branch(Equal, other)

	g.Push(signal)
	g.Push(info)
	g.Push(context)
	g.Move(W64, Arg0, Mem(context, SavedRegister(SP)))
	g.Move64(Result, uint64(thread.FaultStack()))
	g.CallVia(Result)
	g.Pop(context)
	g.Pop(info)
	g.Pop(signal)
	g.Test(W64, Result, Result)
	g.Branch(Equal, other)

	g.Push(Result)
	g.recordFault(context)
	g.Pop(Result)
	g.Op(And, W64, Result, Imm(-StackAlignment))
	g.Op(Sub, W64, Result, Imm(8)) // as after a call
	g.Move(W64, Mem(context, SavedRegister(SP)), Result)
	g.Move(W64, Mem(context, SavedRegister(Arg0)), signal)
	g.Copy(Mem(context, SavedRegister(Arg1)), Mem(context, SavedPC))
	g.Copy(Mem(context, SavedRegister(Arg2)), Mem(info, FaultAddress))
	g.Move(W64, Mem(context, SavedPC), Imm(report))
	g.Return()
	g.Bind(other)
	g.Move64(Result, uint64(next))
	g.JumpVia(Result)
}

// compareFaultPC loads the address at which a signal struck into Result. The flags say Below if it is in the code cache.
func (g *generator) compareFaultPC(context Operand) {
	start, end := code.Bounds()
	g.Move(W64, Result, Mem(context, SavedPC))
	g.Lea(Scratch, Mem(Result, -int(start)))
	g.Compare(W64, Scratch, Imm(end-start))
}

// FaultRegisters holds the general registers and the instruction pointer, in the order of a ucontext_t.
type FaultRegisters [17]raw.Address

var lastFault FaultRegisters

// LastFault returns the registers at the newest fault that was not a null reference. They are zero if there was none.
func LastFault() FaultRegisters { return lastFault }

// SP returns the stack pointer.
func (r *FaultRegisters) SP() raw.Address { return r[(SavedRegister(SP)-SavedRegister(R8))/8] }

// Print writes the registers, four to a line.
func (r *FaultRegisters) Print(w io.Writer) {
	for i, name := range strings.Fields("r8 r9 r10 r11 r12 r13 r14 r15 rdi rsi rbp rbx rdx rax rcx rsp rip") {
		if fmt.Fprintf(w, "\t%-3s %016x", name, r[i]); i%4 == 3 || i == len(r)-1 {
			fmt.Fprintln(w)
		}
	}
}

// recordFault sets LastFault in a signal handler. It changes Result and Scratch.
func (g *generator) recordFault(context Operand) {
	g.Move64(Scratch, uint64(raw.AddressOf(&lastFault)))
	for i := range lastFault {
		g.Copy(Mem(Scratch, 8*i), Mem(context, SavedRegister(R8)+8*i))
	}
}
