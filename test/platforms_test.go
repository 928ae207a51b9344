package test

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A failure here usually means that a new file of internal/bridge lacks its constraint, or unsupported.go a new name.
func TestUnsupportedPlatforms(t *testing.T) {
	root := checkout(t)
	build := func(t *testing.T, platform string) string {
		system, processor, _ := strings.Cut(platform, "/")
		u := newUser(t, "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
		// Without optimization, the standard library takes about half as long.
		u.run(t, "go", "-C", root, "build", "-gcflags=all=-N -l -dwarf=false", "-o", u.folder, "./cmd/kopi", "./examples/...")
		return u.folder
	}
	for _, platform := range []string{"darwin/arm64", "windows/amd64", "linux/arm64"} {
		t.Run(platform, func(t *testing.T) { build(t, platform) })
	}
	// This is the one that can run here.
	t.Run("linux/386", func(t *testing.T) {
		cmd := exec.CommandContext(t.Context(), filepath.Join(build(t, "linux/386"), "kopi"), "-version")
		output, err := cmd.CombinedOutput()
		if errors.Is(err, syscall.ENOEXEC) {
			t.Skip("the kernel runs no 32-bit programs")
		}
		const want = "Error: Kopi runs only on linux/amd64, and this is linux/386: unsupported operation\n"
		if string(output) != want || cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("got %q and %v, want %q and exit status 1", output, err, want)
		}
	})
}
