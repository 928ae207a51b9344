package vm

import (
	"fmt"
	"time"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/gc"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/native/management"
)

// logLine prints in the format of HotSpot's unified logging, which tools parse.
func logLine(tags, message string) {
	fmt.Printf("[%.3fs][info][%s] %s\n", time.Since(config.Start).Seconds(), tags, message)
}

func logClass(c *meta.Class, source string) {
	if management.VerboseClass.Load() {
		logLine("class,load", c.String()+" source: "+source)
	}
}

func collected(e gc.Event) {
	management.Collected(e)
	if management.VerboseGC.Load() {
		logLine("gc", collectionSummary(e))
	}
}

func collectionSummary(e gc.Event) string {
	kind := "Young"
	if e.Full {
		kind = "Full"
	}
	var before, after, committed uint64
	for i := range e.After {
		before, after, committed = before+e.Before[i].Used, after+e.After[i].Used, committed+e.After[i].Committed
	}
	return fmt.Sprintf("GC(%d) Pause %s (%s) %dM->%dM(%dM) %.3fms",
		e.ID, kind, e.Cause, before/raw.MiB, after/raw.MiB, committed/raw.MiB, e.Duration.Seconds()*1000)
}
