package native

import (
	"github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// CFunction returns a C function pointer that f serves.
func CFunction(caller thread.Caller, f thread.Func) raw.Address {
	thunk := amd64.ServiceThunk(thread.Register(caller, f), caller)
	at, err := code.Allocate(len(thunk), true)
	if err != nil {
		thread.Fatal(nil, err)
	}
	copy(raw.Bytes(at, len(thunk)), thunk)
	return at
}
