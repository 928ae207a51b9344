package stub

import (
	"golang.org/x/sys/unix"

	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// CatchNativeFaults makes a Java thread whose C code faults or aborts continue in report, a C function of the signal,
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
	const infoCode, sentByKill = 8, 0 // si_code, SI_USER
	other := g.NewLabel()
	g.compareFaultPC(context)
	g.Branch(Below, other)
	g.Compare(W32, Mem(info, infoCode), Imm(sentByKill))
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
