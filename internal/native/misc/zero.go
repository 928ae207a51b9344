package misc

import (
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/engine/stub"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// block is memory from malloc.
type block struct {
	start  raw.Address
	size   int
	origin uintptr // what malloc returned
}

// newest is what has yet to be cleared of the last large block, until any is freed. Only such memory is known to be anonymous.
var newest atomic.Pointer[block]

// clearMemory is setMemory for the case that its kernel leaves, which is zeroing a large range outside the heap. The
// library does that to each direct buffer, and pools of them use only a part. So new pages are left untouched.
func clearMemory(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	b := block{start: readAddress(a.Skip(1)), size: int(a.Long())}
	if last := newest.Swap(nil); last != nil && last.origin == stub.FreshBlock.Load() && last.start == b.start && last.size >= b.size {
		if rest := last.size - b.size; rest >= raw.LargeBlock {
			newest.Store(&block{b.start + raw.Address(b.size), rest, last.origin})
		}
		if !raw.IsResident(b.start + raw.Address(b.size/2)) {
			raw.Discard(b.start, b.size)
			return thread.Void, nil
		}
	}
	return thread.Void, guarded(func() { clear(raw.Bytes(b.start, b.size)) })
}
