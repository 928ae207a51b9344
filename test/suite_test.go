package test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kopi-jvm/kopi/internal/jdk"
	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
)

// runLimit ends a run that hangs.
const runLimit = 2 * time.Minute

type testCase struct {
	name   string // such as "core/Hello"
	path   string
	text   string
	digest string // of the file and its inputs
}

func findCases(t *testing.T) (cases []*testCase) {
	for _, path := range must(filepath.Glob(*casePattern))(t) {
		path = must(filepath.Abs(path))(t)
		root := filepath.Dir(filepath.Dir(path))
		c := &testCase{path: path, text: string(must(os.ReadFile(path))(t))}
		c.name = strings.TrimPrefix(c.inputs(), root+"/")
		parts := []string{c.name, c.text}
		for _, input := range filesIn(t, c.inputs()) {
			parts = append(parts, strings.TrimPrefix(input, root), string(must(os.ReadFile(input))(t)))
		}
		c.digest = digest(parts...)
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		t.Fatal("there are no cases in", *casePattern)
	}
	return cases
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.10x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

func (c *testCase) isScript() bool { return filepath.Ext(c.path) == ".sh" }

func (c *testCase) inputs() string { return strings.TrimSuffix(c.path, filepath.Ext(c.path)) }

// header returns the words of each header line with a key.
func (c *testCase) header(key string) (lines [][]string) {
	prefix := "// "
	if c.isScript() {
		prefix = "# "
	}
	for line := range strings.Lines(c.text) {
		if rest, ok := strings.CutPrefix(line, prefix+key+":"); ok {
			lines = append(lines, strings.Fields(rest))
		}
	}
	return lines
}

func (c *testCase) runs() [][]string {
	if runs := c.header("run"); runs != nil {
		return runs
	}
	return [][]string{nil}
}

// suite is the cases that one JDK can run, compiled with that JDK.
type suite struct {
	jdk   *jdk.JDK
	java  string
	cache string
	cases []*testCase
	built map[*testCase]string
}

func newSuite(t *testing.T, j *jdk.JDK, all []*testCase) *suite {
	s := &suite{jdk: j, java: jdktest.Tool(t, j, "java"), built: map[*testCase]string{}}
	s.cache = filepath.Join(must(os.UserCacheDir())(t), "kopi-test", digest(j.Home, j.Version))
	check(t, os.MkdirAll(s.cache, 0o755))
	javac := jdktest.Tool(t, j, "javac")
	byFlags := map[string][]*testCase{}
	for _, c := range all {
		if only := slices.Concat(c.header("jdk")...); len(only) > 0 && !slices.Contains(only, strconv.Itoa(j.Feature)) {
			continue
		}
		s.cases = append(s.cases, c)
		if c.isScript() {
			s.built[c] = s.cached(t, c.digest, func(folder string) {
				s.command(t, c, folder, folder, "bash", "-ec", `prepare() { :; }; source "$0"; prepare`, c.path).require(t)
			})
		} else {
			flags := strings.Join(slices.Concat(c.header("javac")...), " ")
			byFlags[flags] = append(byFlags[flags], c)
		}
	}
	for flags, cases := range byFlags {
		var paths, digests []string
		for _, c := range cases {
			paths, digests = append(paths, c.path), append(digests, c.digest)
		}
		folder := s.cached(t, digest(digests...), func(folder string) {
			command := slices.Concat([]string{javac, "-encoding", "UTF-8", "-nowarn", "-d", "."}, strings.Fields(flags), paths)
			s.command(t, cases[0], folder, folder, command...).require(t)
		})
		for _, c := range cases {
			s.built[c] = folder
		}
	}
	return s
}

// cached returns the folder for a key, which fill makes if need be. It appears whole, so test runs may overlap.
func (s *suite) cached(t *testing.T, key string, fill func(folder string)) string {
	folder := filepath.Join(s.cache, key)
	if _, err := os.Stat(folder); err != nil {
		draft := folder + "." + digest(t.Name(), strconv.Itoa(os.Getpid()))
		check(t, os.MkdirAll(draft, 0o755))
		defer os.RemoveAll(draft)
		fill(draft)
		if err := os.Rename(draft, folder); !os.IsExist(err) {
			check(t, err)
		}
	}
	return folder
}

// expected returns what a case prints on the JDK's own VM.
func (s *suite) expected(t *testing.T, c *testCase, flags []string) string {
	folder := s.cached(t, digest("output", c.digest, strings.Join(flags, " ")), func(folder string) {
		r := s.execute(t, c, append([]string{s.java}, flags...))
		if r.require(t); r.stdout == "" {
			t.Fatal("the case prints nothing on the JDK's own VM")
		}
		check(t, os.WriteFile(filepath.Join(folder, "stdout"), []byte(r.stdout), 0o644))
	})
	return string(must(os.ReadFile(filepath.Join(folder, "stdout")))(t))
}

// execute runs a case on a VM, which is a command and its options.
func (s *suite) execute(t *testing.T, c *testCase, vm []string) result {
	command := slices.Concat(vm, []string{"-cp", s.built[c], filepath.Base(c.name)})
	if c.isScript() {
		command = slices.Concat([]string{"bash", "-ec", `JAVA=("$@"); source "$0"; run`, c.path}, vm)
	}
	return s.command(t, c, s.built[c], t.TempDir(), command...)
}

type result struct {
	stdout, stderr string
	err            error
}

func (r result) require(t *testing.T) {
	t.Helper()
	if r.err != nil {
		t.Fatalf("the case fails with the JDK's own tools: %v\n%s%s", r.err, r.stdout, r.stderr)
	}
}

func (s *suite) command(t *testing.T, c *testCase, built, folder string, words ...string) result {
	ctx, cancel := context.WithTimeout(t.Context(), runLimit)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = folder, &stdout, &stderr, 5*time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}, name)
	})
	cmd.Env = append(cmd.Env, "JAVA_HOME="+s.jdk.Home, "JDK="+s.jdk.Home, "JDK_VERSION="+strconv.Itoa(s.jdk.Feature),
		"INPUTS="+c.inputs(), "BUILT="+built, "JARS=/usr/share/java", "LC_ALL=C.UTF-8", "TZ=UTC")
	// A script's VMs end with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := cmd.Run()
	if ctx.Err() != nil {
		err = fmt.Errorf("no end within %v", runLimit)
	}
	return result{stdout.String(), stderr.String(), err}
}
