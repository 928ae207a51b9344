//go:build linux && amd64

package bridge

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// A Go value that a Java object needs is on loan until Java's collector finds that object dead. That collector doesn't
// see how much a loan keeps alive, so it is also started when the loans have doubled.

type loan struct {
	id       int64
	borrower handle.Handle // weak
	size     int
}

const (
	// nominalLoan stands for the size of a function, a stream or an error.
	nominalLoan = 256
	// leastLoans is how much may be on loan without a collection.
	leastLoans = 64 * raw.MiB
)

var loans struct {
	values sync.Map // by id

	sync.Mutex  // never held across a safepoint
	list        []loan
	lastID      int64
	size, limit int
	collections uint64 // Java's count at the last sweep
}

// lend keeps a Go value of some size for as long as an object lives, and returns the id under which it is found.
func lend(t *thread.Thread, borrower handle.Handle, value any, size int) int64 {
	if limit := loanLimit(); sweepLoans()+size > limit {
		heap.Collect(t, false, "Go memory")
		if sweepLoans() > limit/2 {
			heap.Collect(t, true, "Go memory")
		}
		left := sweepLoans()
		loans.Lock()
		loans.limit = 2 * (left + size)
		loans.Unlock()
	}
	defer watchGo()
	loans.Lock()
	defer loans.Unlock()
	loans.lastID++
	loans.size += size
	loans.list = append(loans.list, loan{loans.lastID, handle.Weak.New(borrower.Ref()), size})
	loans.values.Store(loans.lastID, value)
	return loans.lastID
}

func loanLimit() int {
	loans.Lock()
	defer loans.Unlock()
	return max(loans.limit, leastLoans)
}

// sweepLoans ends the loans of dead objects, and returns the size of the rest. The thread that calls it is running.
func sweepLoans() int {
	loans.Lock()
	defer loans.Unlock()
	if collections := heap.Java.Collections(); collections != loans.collections {
		loans.collections = collections
		loans.list = slices.DeleteFunc(loans.list, func(l loan) bool {
			if !l.borrower.IsNull() {
				return false
			}
			handle.Weak.Delete(l.borrower)
			loans.values.Delete(l.id)
			loans.size -= l.size
			return true
		})
	}
	return loans.size
}

// Share makes a direct ByteBuffer of Go's memory, which Go's collector never moves.
func Share(bytes []byte) (buffer Value, err error) {
	if len(bytes) > math.MaxInt32 {
		return buffer, fmt.Errorf("kopi: a ByteBuffer can't hold %d bytes", len(bytes))
	}
	if cap(bytes) == 0 {
		bytes = make([]byte, 0, 1) // the library takes address 0 for a buffer that is not direct
	}
	err = run(func(t *thread.Thread) error {
		made, err := native.DirectBuffer(t, raw.AddressOfSlice(bytes), int64(len(bytes)))
		if err == nil {
			lend(t, made.Handle(), bytes, len(bytes)+nominalLoan)
			buffer = fromJava(t, classfile.Reference, made)
		}
		return err
	})
	return buffer, err
}

var (
	bufferPosition = lang.Field{Class: "java/nio/Buffer", Name: "position"}
	bufferLimit    = lang.Field{Class: "java/nio/Buffer", Name: "limit"}
	bufferSegment  = lang.Field{Class: "java/nio/Buffer", Name: "segment"}
)

// View calls f with the remaining bytes of a direct ByteBuffer.
func (v Value) View(f func([]byte)) error {
	var bytes []byte
	var pin Value // outlasts a Release of v
	err := run(func(t *thread.Thread) error {
		h, err := v.receiver(t)
		switch r := h.Ref(); {
		case err != nil:
			return err
		case !load.IsA(r, "java/nio/DirectByteBuffer"):
			return fmt.Errorf("a %s is not a direct ByteBuffer", v.typeName())
		case bufferSegment.Get(r) != object.Null:
			return errors.New("the buffer belongs to a MemorySegment, which Java could free at any time")
		default:
			limit := bufferLimit.Int(r)
			bytes = raw.Bytes(raw.Address(lang.BufferAddress.Long(r)), limit)[min(bufferPosition.Int(r), limit):]
		}
		pin = hold(t, h)
		return nil
	})
	if err == nil {
		f(bytes)
		runtime.KeepAlive(pin.ref)
	}
	return err
}
