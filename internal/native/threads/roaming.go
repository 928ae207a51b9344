package threads

import (
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
)

var contextLoader = lang.Field{Class: threadClass, Name: "contextClassLoader"}

// HasRoom reports whether the system's limits allow another thread.
func HasRoom() bool { return hasRoom(count()) }

// NewRoaming makes a blocked thread of the main group that goroutines take turns to run. Shutdown doesn't wait for it.
// Java is told that it is no daemon, so that the threads that it starts are none, as if main had started them.
func NewRoaming(name string, loader func() object.Ref) (*thread.Thread, error) {
	t, err := thread.New(int(config.Options.ThreadStackSize))
	if err != nil {
		return nil, err
	}
	t.Attach()
	t.Roam()
	if err := admit(t, name, handle.Null, true); err != nil {
		return nil, err
	}
	daemonField.SetBool(thread.Holder(t.Carrier), false)
	contextLoader.Set(t.Carrier, loader())
	t.State.Store(thread.Blocked)
	return t, nil
}
