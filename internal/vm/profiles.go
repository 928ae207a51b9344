package vm

import (
	"errors"
	"fmt"
	"os"

	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/observe/profile"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// startProfiles serves --profile, --alloc-profile and -XX:+DumpPerfMapAtExit.
func startProfiles(t *thread.Thread) (err error) {
	if config.Options.DumpPerfMapAtExit {
		native.AtExit(engine.WritePerfMap)
	}
	if o := config.Options; o.CPUProfile != "" || o.AllocationProfile != "" {
		t.Block(func() {
			err = errors.Join(record(o.CPUProfile, profile.StartCPU), record(o.AllocationProfile, profile.StartAllocations))
		})
	}
	return err
}

// record opens the file first, so that a bad name doesn't cost a whole run.
func record(path string, start func() (*profile.Recording, error)) error {
	if path == "" {
		return nil
	}
	file, err := os.Create(path)
	if err != nil {
		return fmt.Errorf("can't write a profile: %w", err)
	}
	recording, err := start()
	if err != nil {
		return errors.Join(fmt.Errorf("can't start a profile: %w", err), file.Close())
	}
	native.AtExit(func() error { return errors.Join(recording.Take().WritePprof(file), file.Close()) })
	return nil
}
