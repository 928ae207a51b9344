package stub

import (
	"sync"
	"unsafe"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// ToCurrent returns the Entry of every obsolete method. It is Method.Current in machine code, so sites, dispatch tables
// and method handles may keep any version, and a call takes one step however many there have been.
var ToCurrent = sync.OnceValue(func() raw.Address {
	return generate("obsolete method", func(g *generator) {
		g.ZeroExtend(W16, Scratch, Mem(Method, unsafe.Offsetof(meta.Method{}.Ordinal)))
		g.Move(W64, Method, Mem(Method, MethodClass))
		g.Move(W64, Method, Mem(Method, unsafe.Offsetof(meta.Class{}.Methods)))
		g.Move(W64, Method, Mem(Method, 0).Index(Scratch, 3))
		g.JumpVia(Mem(Method, MethodEntry))
	})
})
