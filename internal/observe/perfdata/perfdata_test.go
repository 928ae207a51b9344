package perfdata

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestUnsafeFoldersAreRefused(t *testing.T) {
	shared, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	check(t, os.Chmod(shared, 0o777))
	check(t, os.Symlink(t.TempDir(), link))
	for _, folder := range []string{shared, link} {
		memory, err := create(folder, 1)
		if files, _ := os.ReadDir(folder); memory != nil || err == nil || len(files) > 0 {
			t.Errorf("%s was used: %v", folder, err)
		}
	}
}

// A VM in another PID namespace has a number that means nothing here.
func TestOnlyUnusedFilesAreStale(t *testing.T) {
	const absent = math.MaxInt32
	folder := filepath.Join(t.TempDir(), "counters")
	memory, err := create(folder, absent)
	check(t, err)
	isThere := func() bool {
		removeStale(folder)
		return unix.Access(filepath.Join(folder, strconv.Itoa(absent)), unix.F_OK) == nil
	}
	if _, err := create(folder, absent); err == nil || !isThere() {
		t.Errorf("a file in use was taken: %v", err)
	}
	if check(t, unix.Munmap(memory)); isThere() {
		t.Error("a stale file is left")
	}
}

func TestFullBufferKeepsItsCounters(t *testing.T) {
	b := newBuffer(make([]byte, fileSize))
	for i := range fileSize {
		b.number(strconv.Itoa(i), none, 1)
	}
	if b.number("0", none, 7); b.data["0"][0] != 7 || b.overflow == 0 || b.used > fileSize || int(b.entries.Load()) != int(b.modified) {
		t.Errorf("%v, %+v", b.data["0"], b.prologue)
	}
}
