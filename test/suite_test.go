package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kopi-jvm/kopi/internal/jdk"
	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
	"github.com/kopi-jvm/kopi/test/runner"
)

// suite adds the oracle, which is the JDK's own VM, to a runner.
type suite struct {
	*runner.Suite
	java string
}

func newSuite(t *testing.T, j *jdk.JDK, all []*runner.Case) *suite {
	jdktest.Tool(t, j, "javac") // skips the test if there is none
	return &suite{java: jdktest.Tool(t, j, "java"), Suite: must(runner.NewSuite(t.Context(), j, all))(t)}
}

// cached is Cached for a fill that fails through t.
func (s *suite) cached(t *testing.T, key string, fill func(folder string)) string {
	return must(s.Cached(key, func(folder string) error { fill(folder); return nil }))(t)
}

// expected returns what a case prints on the JDK's own VM.
func (s *suite) expected(t *testing.T, c *runner.Case, flags []string) string {
	folder := s.cached(t, runner.Digest("output", c.Digest, strings.Join(flags, " ")), func(folder string) {
		r := s.Execute(t.Context(), c, append([]string{s.java}, flags...))
		if require(t, r); r.Stdout == "" {
			t.Fatal("the case prints nothing on the JDK's own VM")
		}
		check(t, os.WriteFile(filepath.Join(folder, "stdout"), []byte(r.Stdout), 0o644))
	})
	return string(must(os.ReadFile(filepath.Join(folder, "stdout")))(t))
}

func require(t *testing.T, r runner.Result) {
	t.Helper()
	if err := r.Failure(); err != nil {
		t.Fatal("the case fails with the JDK's own tools:", err)
	}
}
