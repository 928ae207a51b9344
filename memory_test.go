package kopi_test

import (
	"runtime"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/kopi-jvm/kopi"
)

// eventually runs Go's collector until a condition holds.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for range 500 {
		if runtime.GC(); holds() {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatal("waited in vain until", what)
}

func TestDroppedObjectsAreReleased(t *testing.T) {
	o := value(t)(fixture.New())
	reference := value(t)(class(t, "java.lang.ref.WeakReference").New(o))
	isCollected := func() bool { return as[bool](t)(fixture.Call("isCollected", reference)) }
	runtime.GC()
	equal(t, isCollected(), false)
	runtime.KeepAlive(o)
	eventually(t, "the object is collected", isCollected)
}

func TestRelease(t *testing.T) {
	o := value(t)(fixture.New())
	reference := value(t)(class(t, "java.lang.ref.WeakReference").New(o))
	o.Release()
	o.Release()
	equal(t, as[bool](t)(fixture.Call("isCollected", reference)), true)
	refused(t, errorOf(o.Call("toString")), "has been released")
	refused(t, errorOf(fixture.Call("same", o)), "has been released")
}

// Go's heap hardly grows here, so its collector would not run by itself.
func TestDroppedObjectsDontFillTheHeap(t *testing.T) {
	if inChild(t) {
		check(t, start("-Xmx24m"))
		var all sync.WaitGroup
		for range 4 {
			all.Go(func() {
				for range 100 {
					if _, err := fixture.Call("allocate", 1<<20); err != nil {
						t.Error(err)
						return
					}
				}
			})
		}
		all.Wait()
	}
}

func TestDroppedObjectsDontGrowTheHeap(t *testing.T) {
	if inChild(t) {
		check(t, start("-Xmx4g"))
		java := value(t)(class(t, "java.lang.Runtime").Call("getRuntime"))
		for range 1000 {
			value(t)(fixture.Call("allocate", 1<<20))
			if size := as[int](t)(java.Call("totalMemory")); size > 500<<20 {
				t.Fatalf("the heap has grown to %d MiB", size>>20)
			}
		}
	}
}

func TestGoValuesLastAsLongAsJavaUsesThem(t *testing.T) {
	captured := new([100]byte)
	gone := weak.Make(captured)
	list := value(t)(class(t, "java.util.ArrayList").New())
	value(t)(list.Call("add", value(t)(class(t, "java.util.concurrent.Callable").From(func() int { return len(captured[:]) + int(captured[0]) }))))
	collect := func() bool {
		value(t)(class(t, "java.lang.System").Call("gc"))
		return gone.Value() == nil
	}
	for range 3 {
		runtime.GC()
		equal(t, collect(), false)
	}
	equal(t, as[int](t)(value(t)(list.Call("remove", 0)).Call("call")), 100)
	eventually(t, "the function is collected", collect)
}

func TestSharedBytes(t *testing.T) {
	memory := []byte("abcd")
	buffer := value(t)(vm.Share(memory))
	memory[0] = 'x'
	equal(t, as[byte](t)(buffer.Call("get")), 'x')
	value(t)(buffer.Call("put", byte('y')))
	equal(t, string(memory), "xycd")
	check(t, buffer.View(func(rest []byte) { equal(t, &rest[0] == &memory[2] && len(rest) == 2, true) }))
	equal(t, as[int](t)(value(t)(vm.Share(nil)).Call("capacity")), 0)

	buffers := class(t, "java.nio.ByteBuffer")
	own := value(t)(buffers.Call("allocateDirect", 4))
	check(t, own.View(func(b []byte) { b[3] = 9 }))
	equal(t, as[int](t)(own.Call("getInt")), 9)
	refused(t, value(t)(buffers.Call("allocate", 4)).View(nil), "is not a direct ByteBuffer")
	refused(t, kopi.Value{}.View(nil), "null")
}

func TestSharedBytesLastAsLongAsASliceOfTheBuffer(t *testing.T) {
	memory := make([]byte, 1<<16)
	gone := weak.Make(&memory[0])
	part := value(t)(value(t)(vm.Share(memory)).Call("slice", 8, 8))
	for range 3 {
		runtime.GC()
		value(t)(class(t, "java.lang.System").Call("gc"))
	}
	equal(t, gone.Value() != nil, true)
	runtime.KeepAlive(part)
}

// Java's heap hardly grows here, so its collector would not run by itself.
func TestSharedBytesDontPileUp(t *testing.T) {
	first := make([]byte, 4<<20)
	gone := weak.Make(&first[0])
	value(t)(vm.Share(first))
	for range 100 {
		value(t)(vm.Share(make([]byte, 4<<20)))
	}
	eventually(t, "the first slice is collected", func() bool { return gone.Value() == nil })
}
