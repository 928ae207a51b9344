package misc

import (
	"encoding/binary"
	"sync"
	"time"

	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// The codes of jdk.internal.perf.Perf.
const (
	constant, monotonic, variable = 1, 2, 3
	firstUnit, text, lastUnit     = 1, 5, 6
)

// counterNames holds the names that are taken. A counter's memory is private to the process, and is never freed.
var counterNames sync.Map

// newCounter makes a direct buffer over a copy of initial.
func newCounter(t *thread.Thread, name, sort string, initial []byte) (thread.Value, error) {
	if _, taken := counterNames.LoadOrStore(name, true); taken {
		return thread.Void, throw.IllegalArgument.New(sort + " name already exists")
	}
	at := raw.Address(t.CallC(libc().malloc, uint64(len(initial)+1)))
	if at == 0 {
		return thread.Void, throw.OutOfMemory.New("no memory for the counter " + name)
	}
	copy(raw.Bytes(at, len(initial)), initial)
	descriptor, capacity := "(JJ)V", thread.Long(len(initial))
	if lang.Feature < 21 {
		descriptor, capacity = "(JI)V", thread.Int(len(initial))
	}
	buffer, err := load.New(t, "java/nio/DirectByteBuffer", descriptor, thread.Long(at), capacity)
	return thread.Object(buffer), err
}

func createLong(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	name, variability, units, value := a.Skip(1).Handle().Ref(), a.Int(), a.Int(), a.Word()
	switch {
	case units < firstUnit || units > lastUnit || variability < constant || variability > variable:
		return thread.Void, throw.IllegalArgument.Bare()
	case name == object.Null:
		return thread.Void, throw.NullPointer.Bare()
	}
	return newCounter(t, lang.UTF(name), "PerfLong", binary.NativeEndian.AppendUint64(nil, value))
}

func createByteArray(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	name, variability, units, value, length := a.Skip(1).Handle().Ref(), a.Int(), a.Int(), a.Handle().Ref(), a.Int()
	switch {
	case name == object.Null || value == object.Null:
		return thread.Void, throw.NullPointer.Bare()
	case units != text || variability != constant && variability != variable || length < 0:
		return thread.Void, throw.IllegalArgument.Bare()
	}
	initial := make([]byte, length+1) // ends in a NUL
	copy(initial[:length], value.ElementBytes())
	return newCounter(t, lang.UTF(name), "PerfByteArray", initial)
}

func attach(*thread.Thread, *thread.Args) (thread.Value, error) {
	return thread.Void, throw.IllegalArgument.New("Kopi doesn't map the performance counters of a process")
}

func highResCounter(*thread.Thread, *thread.Args) (thread.Value, error) {
	return thread.Long(time.Since(config.Start)), nil
}

func highResFrequency(*thread.Thread, *thread.Args) (thread.Value, error) {
	return thread.Long(time.Second), nil
}
