package thread

import (
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Go aborts when the system refuses it a thread. So Java's threads come from the C library, which reports that, and
// each enters Go through one callback that lasts as long as the thread.

// systemStack is for Go's runtime and C's thread-local storage. Java and C frames go on the stack that New maps.
const systemStack = raw.MiB

type spawner struct {
	create, start uintptr
	attributes    [8]uint64 // a pthread_attr_t
}

func newSpawner(stackSize int) *spawner {
	const detached = 1
	s := &spawner{create: uintptr(Libc("pthread_create")), start: purego.NewCallback(runSpawned)}
	purego.SyscallN(uintptr(Libc("pthread_attr_init")), uintptr(unsafe.Pointer(&s.attributes)))
	purego.SyscallN(uintptr(Libc("pthread_attr_setdetachstate")), uintptr(unsafe.Pointer(&s.attributes)), detached)
	purego.SyscallN(uintptr(Libc("pthread_attr_setstacksize")), uintptr(unsafe.Pointer(&s.attributes)), uintptr(stackSize))
	return s
}

var defaultSpawner = sync.OnceValue(func() *spawner { return newSpawner(systemStack) })

// Spawn runs body on a new OS thread. The body attaches t, and detaches it. The caller must be blocked.
func (t *Thread) Spawn(body func()) error { return defaultSpawner().spawn(t, body) }

func (s *spawner) spawn(t *Thread, body func()) error {
	t.body = body
	id := new(uintptr)
	errno, _, _ := purego.SyscallN(s.create, uintptr(unsafe.Pointer(id)), uintptr(unsafe.Pointer(&s.attributes)), s.start, uintptr(raw.AddressOf(t)))
	if int32(errno) != 0 {
		return syscall.Errno(int32(errno))
	}
	return nil
}

func runSpawned(address raw.Address) uintptr {
	t := raw.At[Thread](address)
	body := t.body
	t.body = nil
	body()
	runtime.UnlockOSThread() // undoes Attach, since the goroutine will serve another thread
	return 0
}
