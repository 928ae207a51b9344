package kernel

import (
	"sync"

	"github.com/ebitengine/purego"

	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine/stub"

	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
)

var libm = sync.OnceValues(func() (uintptr, error) { return purego.Dlopen("libm.so.6", purego.RTLD_LAZY) })

// callLibm returns the result of the C function that has the method's name. It neither blocks nor calls back, so the
// thread stays Running.
func callLibm(g *generator) {
	library, err := libm()
	var function uintptr
	if err == nil {
		function, err = purego.Dlsym(library, g.method.Name())
	}
	g.unusable = err != nil || !config.Options.UseLibmIntrinsic
	for i := range int(g.method.ArgSlots) / 2 {
		g.move(8, x0+Operand(i), Arguments[2*i+1])
	}
	stub.EnterExitFrame(g.Macro)
	g.Op(And, W64, SP, Imm(-StackAlignment))
	g.Move64(Result, uint64(function))
	g.CallVia(Result)
	g.Leave()
	g.move(8, Result, x0)
	g.Return()
}

// trigonometric leaves large angles to the bytecode. For those next to a multiple of π/2, the C library errs by more than
// the one ulp that Math allows.
func trigonometric(g *generator) {
	const angle, limit = Arg1, (1023 + 20) << 52
	g.Move64(Result, limit<<1)
	g.Lea(Scratch, indexed(angle, angle, 0)) // without the sign
	g.require(Scratch, Below, Result)
	callLibm(g)
}

// pow leaves infinities and NaN to the bytecode, since C has other results for some of them.
func pow(g *generator) {
	const base, exponent, two, infinity = Arg1, Arg3, 1 << 62, 0x7ff << 52
	g.Move64(Result, two)
	g.branchIf(exponent, Equal, Result, g.Cold(func() {
		g.move(8, x0, base)
		g.Vector(MULSD, lane, x0, x0, x0)
		g.move(8, Result, x0)
		g.Return()
	}))
	g.Move64(Result, infinity<<1)
	for _, r := range [...]Operand{base, exponent} {
		g.Lea(Scratch, indexed(r, r, 0)) // without the sign
		g.require(Scratch, Below, Result)
	}
	callLibm(g)
}
