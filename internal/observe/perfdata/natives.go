package perfdata

import (
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// Table returns the natives through which the library reads a process's counters.
func Table() native.Table {
	const perf = "jdk/internal/perf/Perf"
	return native.Table{Builtins: []native.Builtin{
		{Class: perf, Name: "attach", Func: func(t *thread.Thread, a *thread.Args) (thread.Value, error) { return attach(t, a.Skip(2).Int()) }},
		{Class: perf, Name: "attach0", Func: func(t *thread.Thread, a *thread.Args) (thread.Value, error) { return attach(t, a.Skip(1).Int()) }},
		{Class: perf, Name: "detach", Func: detach},
	}}
}

// attach takes 0 for this process.
func attach(t *thread.Thread, pid int) (thread.Value, error) {
	var memory []byte
	var err error
	t.Block(func() {
		if pid == 0 || pid == os.Getpid() {
			pid = os.Getpid()
			publish()
		}
		memory, err = mapCounters(pid)
	})
	if err != nil {
		return thread.Void, err
	}
	return native.DirectBuffer(t, raw.AddressOfSlice(memory), int64(len(memory)))
}

// mapCounters takes the newest file, since processes of other users may once have had the number.
func mapCounters(pid int) ([]byte, error) {
	paths, _ := filepath.Glob(prefix + "*/" + strconv.Itoa(pid))
	newest, changed := "", time.Time{}
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.ModTime().After(changed) {
			newest, changed = path, info.ModTime()
		}
	}
	if newest == "" || !exists(pid) {
		return nil, throw.IllegalArgument.New("Process not found")
	}
	file, err := unix.Open(newest, unix.O_NOFOLLOW|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, throw.IllegalArgument.Newf("%s: %v", newest, err)
	}
	defer unix.Close(file)
	var status unix.Stat_t
	_ = unix.Fstat(file, &status) // a size of 0 fails next
	at, err := unix.MmapPtr(file, 0, nil, uintptr(status.Size), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return nil, throw.IO.Newf("%s: %v", newest, err)
	}
	return raw.Bytes(raw.Address(at), int(status.Size)), nil
}

func detach(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	buffer := a.Skip(1).Handle().Ref()
	return thread.Void, raw.Unmap(raw.Address(lang.BufferAddress.Long(buffer)), lang.BufferCapacity.Int(buffer))
}
