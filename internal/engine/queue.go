package engine

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine/opt"
	"github.com/kopi-jvm/kopi/internal/host"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// request asks for a compilation. The one that has been asked for most often goes first.
type request struct {
	method *meta.Method
	osr    int
	asked  int
	isKept bool
	keep   handle.Handle // the method's class
	done   chan struct{}
}

var queue struct {
	requests  []*request
	wake      *sync.Cond
	compilers int
	idle      int
}

func enqueue(m *meta.Method, osr int) *request {
	r := &request{method: m, osr: osr, keep: handle.Global.New(m.Class.Mirror.Ref()), done: make(chan struct{})}
	r.isKept = Warmth.Keeps && progressOf(m).refreshes == 0
	unfinished.Add(1)
	queue.requests = append(queue.requests, r)
	if queue.wake == nil {
		queue.wake = sync.NewCond(&tiers.Mutex)
	}
	if queue.idle == 0 && queue.compilers < max(1, host.Processors(config.Options)/3) {
		queue.compilers++
		go runCompiler()
	}
	queue.wake.Signal()
	return r
}

// nextRequest waits for work. The thread must be blocked.
func nextRequest() *request {
	tiers.Lock()
	defer tiers.Unlock()
	for len(queue.requests) == 0 {
		queue.idle++
		queue.wake.Wait()
		queue.idle--
	}
	r := slices.MaxFunc(queue.requests, func(a, b *request) int { return a.asked - b.asked })
	queue.requests = slices.DeleteFunc(queue.requests, func(other *request) bool { return other == r })
	return r
}

func runCompiler() {
	t, err := thread.New(0)
	for ; err != nil; t, err = thread.New(0) { // C code has used up the addresses. Baseline code serves meanwhile.
		time.Sleep(time.Second)
	}
	var r *request
	defer func() {
		thread.Fatal(nil, compilerFault{r, recover()})
	}()
	var compiler opt.Compiler
	for {
		r = nextRequest()
		t.Unblock()
		mark := t.Mark()
		optimize(t, &compiler, r)
		t.Release(mark)
		makeRoom(t)
		handle.Global.Delete(r.keep)
		t.State.Store(thread.Blocked)
		close(r.done)
		unfinished.Add(-1)
	}
}

type compilerFault struct {
	request *request
	cause   any
}

func (f compilerFault) String() string {
	return fmt.Sprintf("%v, while optimizing %s", f.cause, f.request.method)
}

// unfinished counts the requests that are queued or being compiled.
var unfinished atomic.Int32

// IsCompiling reports whether any optimization is under way.
func IsCompiling() bool { return unfinished.Load() > 0 }

// FinishCompiling waits until all that is asked for is optimized, or until a deadline. The program has ended, so one more
// compiler takes its place.
func FinishCompiling(deadline time.Time) {
	if IsCompiling() && time.Now().Before(deadline) {
		go runCompiler()
	}
	for IsCompiling() && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
	}
}
