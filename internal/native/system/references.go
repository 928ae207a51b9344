package system

import (
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/gc"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
)

var referent object.Offset

// InitReferences tells the collector the layout of java.lang.ref.Reference. It must precede the first such object.
func InitReferences(t *thread.Thread) error {
	soft, err := load.Boot.Find(t, "java/lang/ref/SoftReference")
	if err != nil {
		return err
	}
	reference, clock := soft.Super, soft.DeclaredField("clock").Offset
	referent = reference.DeclaredField("referent").Offset
	heap.Java.SetReferenceFields(gc.ReferenceFields{
		Referent:   referent,
		Next:       reference.DeclaredField("next").Offset,
		Discovered: reference.DeclaredField("discovered").Offset,
		Timestamp:  soft.DeclaredField("timestamp").Offset,
		Clock:      func(millis int64) { object.Set(soft.Mirror.Ref(), clock, millis) },
	})
	return nil
}

func takePendingReferences(t *thread.Thread, _ *thread.Args) (thread.Value, error) {
	return thread.Object(t.Handle(heap.Java.TakePending())), nil
}

func awaitPendingReferences(t *thread.Thread, _ *thread.Args) (thread.Value, error) {
	heap.AwaitPending(t)
	return thread.Void, nil
}

func refersTo(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	reference, r := a.Handle().Ref(), a.Handle().Ref()
	return thread.Bool(reference.Field(referent) == r), nil
}

func clearReference(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	a.Handle().Ref().SetField(referent, object.Null)
	return thread.Void, nil
}
