package native

import (
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// DirectBuffer makes a ByteBuffer of memory that the caller keeps valid.
func DirectBuffer(t *thread.Thread, at raw.Address, capacity int64) (thread.Value, error) {
	const class = "java/nio/DirectByteBuffer"
	address := thread.Long(at)
	if lang.Feature < 21 {
		return Reference(load.New(t, class, "(JI)V", address, thread.Int(int32(capacity))))
	}
	return Reference(load.New(t, class, "(JJ)V", address, thread.Long(capacity)))
}
