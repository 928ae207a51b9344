// Package perfdata publishes the counters that jps and jstat read, in /tmp/hsperfdata_USER/PID, and maps those of other
// processes when such a tool runs on Kopi.
//
// It imports the packages whose figures it copies. One goroutine does all the copying, so no Java thread and no collection
// ever writes to the file. A process that ends within firstDelay makes none.
package perfdata

import (
	"errors"
	"os"
	"os/user"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kopi-jvm/kopi/internal/native"
)

const (
	// prefix is where tools look, whatever java.io.tmpdir and TMPDIR say.
	prefix     = "/tmp/hsperfdata_"
	firstDelay = 100 * time.Millisecond
	// interval is the longest that a figure is out of date. A collection brings the next refresh forward to soon.
	interval, soon = 250 * time.Millisecond, 20 * time.Millisecond
)

var published struct {
	sync.Mutex
	wanted bool
	path   string // "" while there is no file
	nudge  chan struct{}
}

// Start publishes the counters a moment from now, until the VM ends. It comes before the heap's first collection. If the
// file can't be made safely, tools just don't list the process.
func Start() {
	published.wanted, published.nudge = true, make(chan struct{}, 1)
	native.AtExit(func() error { Remove(); return nil })
}

// Booted says that there are figures to publish.
func Booted() {
	if published.nudge != nil {
		time.AfterFunc(firstDelay, func() { publish() })
	}
}

// Collected says that the heap's figures have changed.
func Collected() {
	select {
	case published.nudge <- struct{}{}:
	default:
	}
}

// Remove takes the file away for good.
func Remove() {
	published.Lock()
	defer published.Unlock()
	if published.path != "" {
		_ = unix.Unlink(published.path)
	}
	published.wanted, published.path = false, ""
}

var publishing sync.Once

// publish returns once the file is complete, or has failed.
func publish() {
	publishing.Do(func() {
		folder := prefix + userName()
		published.Lock()
		var memory []byte
		if published.wanted {
			if memory, _ = create(folder, os.Getpid()); memory != nil {
				published.path = folder + "/" + strconv.Itoa(os.Getpid())
			}
		}
		published.Unlock()
		if memory != nil {
			b := newBuffer(memory)
			b.describe()
			b.refresh()
			b.accessible = true
			go keepFresh(b, folder)
		}
	})
}

func keepFresh(b *buffer, folder string) {
	removeStale(folder)
	for ticker := time.NewTicker(interval); ; b.refresh() {
		select {
		case <-ticker.C:
		case <-published.nudge:
			time.Sleep(soon)
		}
	}
}

func userName() string {
	id := strconv.Itoa(os.Geteuid())
	if u, err := user.LookupId(id); err == nil {
		return u.Username
	}
	return id
}

var errUnsafe = errors.New("the folder is not the user's alone")

// create makes and maps a process's file. The mapping keeps it locked, which tells a VM in another PID namespace that it is in use.
func create(folder string, pid int) ([]byte, error) {
	const open = unix.O_NOFOLLOW | unix.O_CLOEXEC
	_ = unix.Mkdir(folder, 0o755)
	parent, err := unix.Open(folder, unix.O_DIRECTORY|open, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(parent)
	var status unix.Stat_t
	if unix.Fstat(parent, &status) != nil || int(status.Uid) != os.Geteuid() || status.Mode&0o022 != 0 {
		return nil, errUnsafe
	}
	name := strconv.Itoa(pid)
	removeUnlocked(folder + "/" + name)
	file, err := unix.Openat(parent, name, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL|open, 0o600)
	if err != nil {
		return nil, err
	}
	defer unix.Close(file)
	var memory []byte
	if err = unix.Flock(file, unix.LOCK_EX|unix.LOCK_NB); err == nil {
		// A write fails cleanly on a full disk, where a store to the mapping would fault.
		if n, _ := unix.Write(file, make([]byte, fileSize)); n < fileSize {
			err = unix.ENOSPC
		} else {
			memory, err = unix.Mmap(file, 0, fileSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
		}
	}
	if err != nil {
		_ = unix.Unlinkat(parent, name, 0)
	}
	return memory, err
}

// removeStale removes the files of processes that were killed.
func removeStale(folder string) {
	files, _ := os.ReadDir(folder)
	for _, f := range files {
		if pid, err := strconv.Atoi(f.Name()); err == nil && !exists(pid) {
			removeUnlocked(folder + "/" + f.Name())
		}
	}
}

func exists(pid int) bool { return pid > 0 && unix.Kill(pid, 0) != unix.ESRCH }

func removeUnlocked(path string) {
	file, err := unix.Open(path, unix.O_NOFOLLOW|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer unix.Close(file)
	if unix.Flock(file, unix.LOCK_EX|unix.LOCK_NB) == nil {
		_ = unix.Unlink(path)
	}
}
