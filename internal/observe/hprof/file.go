package hprof

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/host"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Request says where and how to dump.
type Request struct {
	Path      string
	Collect   bool // run a full collection first, which clears weak references
	Overwrite bool
	GzipLevel int // 0 for none
}

// Dump writes a dump that only the process's user can read, and returns its size. A failure leaves no file.
func (r Request) Dump(t *thread.Thread) (size int64, err error) {
	mode := os.O_EXCL
	if r.Overwrite {
		mode = os.O_TRUNC | unix.O_NOFOLLOW
	}
	var file *os.File
	t.Block(func() { file, err = os.OpenFile(r.Path, os.O_WRONLY|os.O_CREATE|mode, 0o600) })
	if err != nil {
		return 0, err
	}
	if r.Collect {
		heap.Collect(t, true, "Heap Dump Initiated GC")
	}
	t.StopTheWorld(func() { err = r.writeTo(file) })
	t.Block(func() {
		info, unknown := file.Stat()
		if err = cmp.Or(err, unknown, file.Close()); err == nil {
			size = info.Size()
		} else if unknown == nil && info.Mode().IsRegular() {
			_ = os.Remove(r.Path)
		}
	})
	return size, err
}

func (r Request) writeTo(file io.Writer) error {
	buffered := bufio.NewWriter(file)
	if r.GzipLevel == 0 {
		return cmp.Or(write(buffered), buffered.Flush())
	}
	zipped, err := gzip.NewWriterLevel(buffered, r.GzipLevel)
	if err != nil {
		return err
	}
	return cmp.Or(write(zipped), zipped.Close(), buffered.Flush())
}

// Announce is the line that comes before Report.
func (r Request) Announce() string { return "Dumping heap to " + r.Path + " ...\n" }

// Report dumps, and returns a line that says how that went.
func (r Request) Report(t *thread.Thread) string {
	start := time.Now()
	size, err := r.Dump(t)
	if err != nil {
		return fmt.Sprintf("Unable to create %s: %s\n", r.Path, Reason(err))
	}
	return fmt.Sprintf("Heap dump file created [%d bytes in %.3f secs]\n", size, time.Since(start).Seconds())
}

// Reason spells a failure of Dump without the file's name, as the C library would.
func Reason(err error) string {
	if e, ok := err.(*os.PathError); ok {
		err = e.Err
	}
	text := err.Error()
	return strings.ToUpper(text[:1]) + text[1:]
}

var firstError struct {
	sync.Mutex // other threads that run out wait, so that they don't end the process meanwhile
	dumped     bool
}

// OnOutOfMemory serves -XX:+HeapDumpOnOutOfMemoryError, which dumps once.
func OnOutOfMemory(t *thread.Thread, description string) {
	wanted, path, level := config.Options.HeapDump()
	if !wanted {
		return
	}
	t.Lock(&firstError.Mutex)
	defer firstError.Unlock()
	if firstError.dumped {
		return
	}
	firstError.dumped = true
	r := Request{Path: host.WithProcess(path), GzipLevel: level}
	t.Block(func() {
		if info, err := os.Stat(r.Path); r.Path == "" || err == nil && info.IsDir() {
			if r.Path = filepath.Join(r.Path, host.WithProcess("java_pid%p.hprof")); level != 0 {
				r.Path += ".gz"
			}
		}
		fmt.Print(description, "\n", r.Announce())
	})
	outcome := r.Report(t)
	t.Block(func() { fmt.Print(outcome) })
}
