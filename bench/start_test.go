package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kopi-jvm/kopi/test/runner"
)

func TestStarts(t *testing.T) {
	for _, c := range [][3]string{{"startup/*", "", "cold warm"}, {"apps/h2", "", "cold warm"}, {"peak/*", "", "cold"}, {"peak/*", "warm", "warm"}, {"peak/*", "hot", ""}} {
		if got, err := startsOf(c[0], c[1]); strings.Join(got, " ") != c[2] || (err != nil) != (c[2] == "") {
			t.Errorf("%q: %q, %v", c, got, err)
		}
	}
}

func TestSnapshotRemovesOnlyNewFiles(t *testing.T) {
	folder := t.TempDir()
	boot := filepath.Join(folder, "boot")
	written := os.WriteFile(boot, nil, 0o600)
	reset, err := snapshot(folder)
	if err := errors.Join(written, err, os.WriteFile(filepath.Join(folder, "program"), nil, 0o600), reset()); err != nil {
		t.Fatal(err)
	}
	if left, err := runner.FilesIn(folder); err != nil || !slices.Equal(left, []string{boot}) {
		t.Errorf("left %q, %v", left, err)
	}
}
