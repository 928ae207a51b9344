package engine

import (
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// IsInterpreter reports whether an address is in the interpreter.
func IsInterpreter(pc raw.Address) bool { return pc-tiers.Start < raw.Address(tiers.Size) }

// CodeAt returns the method's code that holds an address, or nil. It searches all code.
func CodeAt(pc raw.Address) *code.Code {
	tiers.Lock()
	defer tiers.Unlock()
	for _, all := range tiers.code {
		for _, c := range all {
			if c.Contains(pc) {
				return c
			}
		}
	}
	return nil
}
