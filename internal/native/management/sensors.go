package management

import (
	"sync/atomic"
	"time"

	"github.com/kopi-jvm/kopi/internal/gc"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/native/threads"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// A sensor compares a pool's usage with its thresholds, for a sun.management.Sensor. Its methods need mu.
type sensor struct {
	object    handle.Handle
	high, low uint64 // a high of 0 turns it off
	on        bool
}

// gauge reports a usage that has risen to the threshold, but not again until it has fallen below.
func (s *sensor) gauge(u gc.Usage) {
	if !s.on || u.Used < s.high {
		s.count(u)
	}
}

// count reports each usage that is at or above the threshold.
func (s *sensor) count(u gc.Usage) {
	self := thread.Object(s.object)
	switch {
	case s.object == handle.Null:
	case s.high != 0 && u.Used >= s.high:
		s.on = true
		post(func(t *thread.Thread) error {
			usage, err := newUsage(t, u)
			if err != nil { // the heap is full, but the crossing still counts
				t.Pending = object.Null
				_, err = lang.Invoke(t, "trigger", "(I)V", self, thread.Int(1))
				return err
			}
			_, err = lang.Invoke(t, "trigger", "(IL"+usageClass+";)V", self, thread.Int(1), thread.Object(usage))
			return err
		})
	case s.on && u.Used < s.low:
		s.clear()
	}
}

func (s *sensor) clear() {
	self := thread.Object(s.object)
	s.on = false
	post(func(t *thread.Thread) error {
		_, err := lang.Invoke(t, "clear", "(I)V", self, thread.Int(0))
		return err
	})
}

// threshold returns the sensor and the limit that a jmmThresholdType names.
func (p *pool) threshold(kind int) (*sensor, *uint64, error) {
	switch kind {
	case 901:
		return &p.level, &p.level.high, nil
	case 902:
		return &p.level, &p.level.low, nil
	case 903:
		return &p.left, &p.left.high, nil
	case 904:
		return &p.left, &p.left.low, nil
	default:
		return nil, nil, throw.IllegalArgument.Newf("Unrecognized threshold type %d", kind)
	}
}

func readThreshold(a *thread.Args) (*sensor, *uint64, error) {
	p, err := poolOf(a.Handle())
	if err != nil {
		return nil, nil, err
	}
	return p.threshold(a.Int())
}

func setPoolSensor(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	s, _, err := readThreshold(a)
	if err != nil {
		return thread.Void, err
	}
	mu.Lock()
	defer mu.Unlock()
	if s.object == handle.Null {
		s.object = handle.Global.New(a.Handle().Ref())
	}
	return thread.Void, nil
}

func setPoolThreshold(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	s, limit, err := readThreshold(a)
	if err != nil {
		return thread.Void, err
	}
	mu.Lock()
	previous := *limit
	if *limit = a.Word(); s.on && s.high == 0 {
		s.clear()
	}
	gaugeAll()
	mu.Unlock()
	wakeNotifier()
	return thread.Long(previous), startNotifier(t)
}

// gaugeAll checks each usage threshold, and reports whether any is set. The caller holds mu.
func gaugeAll() (watching bool) {
	for _, p := range layout().pools {
		if p.level.high != 0 {
			watching = true
			p.level.gauge(p.state().Usage)
		}
	}
	return watching
}

// The notifier is the Java thread that calls listeners, since a collection can't run Java.
var notifier struct {
	started atomic.Bool
	wakeUps atomic.Uint32
	queue   []func(*thread.Thread) error // guarded by mu
}

const (
	// sampleInterval is how often usage thresholds are checked between collections, so that allocation needn't.
	sampleInterval = 20 * time.Millisecond
	// longestQueue bounds the memory that a listener which never returns can hold up.
	longestQueue = 1 << 14
)

// post has the notifier run a call. The caller holds mu.
func post(call func(*thread.Thread) error) {
	if len(notifier.queue) < longestQueue {
		notifier.queue = append(notifier.queue, call)
		wakeNotifier()
	}
}

func wakeNotifier() {
	notifier.wakeUps.Add(1)
	raw.WakeAll(&notifier.wakeUps)
}

func startNotifier(t *thread.Thread) error {
	if notifier.started.Swap(true) {
		return nil
	}
	err := threads.StartService(t, "Notification Thread", deliver)
	notifier.started.Store(err == nil)
	return err
}

func deliver(t *thread.Thread) {
	for {
		seen, timeout := notifier.wakeUps.Load(), raw.Forever
		mu.Lock()
		if gaugeAll() {
			timeout = sampleInterval
		}
		calls := notifier.queue
		notifier.queue = nil
		mu.Unlock()
		for _, call := range calls {
			mark := t.Mark()
			if call(t) != nil {
				t.Pending = object.Null // one failed listener must not silence the others
			}
			t.Release(mark)
		}
		t.Block(func() { raw.Wait(&notifier.wakeUps, seen, timeout) })
	}
}
