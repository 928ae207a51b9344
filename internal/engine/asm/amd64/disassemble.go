package amd64

import (
	"fmt"
	"io"

	"golang.org/x/arch/x86/x86asm"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Disassemble prints code. note gives a remark for the instruction that ends at an offset, or "".
func Disassemble(w io.Writer, start raw.Address, size int, note func(end int) string) {
	for code, offset := raw.Bytes(start, size), 0; offset < size; {
		pc, text := uint64(start)+uint64(offset), fmt.Sprintf(".byte %#x", code[offset])
		if in, err := x86asm.Decode(code[offset:], 64); err == nil {
			text, offset = x86asm.IntelSyntax(in, pc, nil), offset+in.Len
		} else {
			offset++
		}
		_, _ = fmt.Fprintf(w, "  %#x  %-48s%s\n", pc, text, note(offset))
	}
}
