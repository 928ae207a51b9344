package runner

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/kopi-jvm/kopi/internal/jdk"
)

// Suite is the cases that one JDK can run, compiled with that JDK.
type Suite struct {
	JDK   *jdk.JDK
	Cases []*Case
	Limit time.Duration // ends a run that hangs
	cache string
	built map[*Case]string
	env   []string
}

// WithKopiCache returns a suite whose runs have a folder as Kopi's warm cache.
func (s *Suite) WithKopiCache(folder string) *Suite {
	other := *s
	other.env = []string{"KOPI_CACHE=" + folder}
	return &other
}

// NewSuite compiles or prepares the cases that are not in the cache.
func NewSuite(ctx context.Context, j *jdk.JDK, all []*Case) (*Suite, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	s := &Suite{JDK: j, Limit: 2 * time.Minute, built: map[*Case]string{}}
	s.cache = filepath.Join(cache, "kopi-test", Digest(j.Home, j.Version))
	build := func(key string, cases []*Case, command []string) error {
		folder, err := s.Cached(key, func(folder string) error { return s.run(ctx, cases[0].inputs(), folder, folder, command).Failure() })
		if err != nil {
			return fmt.Errorf("building %s: %w", cases[0].Name, err)
		}
		for _, c := range cases {
			s.built[c] = folder
		}
		return nil
	}
	byFlags := map[string][]*Case{}
	for _, c := range all {
		if only := slices.Concat(c.Header("jdk")...); len(only) > 0 && !slices.Contains(only, strconv.Itoa(j.Feature)) {
			continue
		}
		s.Cases = append(s.Cases, c)
		if !c.isScript() {
			flags := strings.Join(slices.Concat(c.Header("javac")...), " ")
			byFlags[flags] = append(byFlags[flags], c)
		} else if err := build(c.Digest, []*Case{c}, []string{"bash", "-ec", `prepare() { :; }; source "$0"; prepare`, c.path}); err != nil {
			return nil, err
		}
	}
	for flags, cases := range byFlags {
		command := append([]string{s.Tool("javac"), "-encoding", "UTF-8", "-nowarn", "-d", "."}, strings.Fields(flags)...)
		var digests []string
		for _, c := range cases {
			command, digests = append(command, c.path), append(digests, c.Digest)
		}
		if err := build(Digest(digests...), cases, command); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Tool returns the path of one of the JDK's own commands.
func (s *Suite) Tool(name string) string { return filepath.Join(s.JDK.Home, "bin", name) }

// Cached returns the folder for a key, which fill makes if need be.
func (s *Suite) Cached(key string, fill func(folder string) error) (string, error) {
	folder := filepath.Join(s.cache, key)
	if _, err := os.Stat(folder); err == nil {
		return folder, nil
	}
	draft := folder + "." + rand.Text()
	if err := os.MkdirAll(draft, 0o755); err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := fill(draft); err != nil {
		return "", err
	}
	if err := os.Rename(draft, folder); err != nil && !os.IsExist(err) {
		return "", err
	}
	return folder, nil
}

// Result is what a command printed and used.
type Result struct {
	Stdout, Stderr string
	Err            error
	Wall           time.Duration
	PeakBytes      int64 // resident, in the largest of the command's processes
}

// Failure is Err with all that the command printed.
func (r Result) Failure() error {
	if r.Err == nil {
		return nil
	}
	return fmt.Errorf("%w\n%s%s", r.Err, r.Stdout, r.Stderr)
}

// Execute runs a case in an empty folder on a VM, which is a command and its options.
func (s *Suite) Execute(ctx context.Context, c *Case, vm []string) Result {
	folder, err := os.MkdirTemp("", "kopi-case")
	if err != nil {
		return Result{Err: err}
	}
	defer os.RemoveAll(folder)
	command := slices.Concat(vm, []string{"-cp", s.built[c], filepath.Base(c.Name)})
	if c.isScript() {
		command = slices.Concat([]string{"bash", "-ec", `JAVA=("$@"); source "$0"; run`, c.path}, vm)
	}
	return s.run(ctx, c.inputs(), s.built[c], folder, command)
}

// Command runs a command that belongs to no case in a folder.
func (s *Suite) Command(ctx context.Context, folder string, words ...string) Result {
	return s.run(ctx, "", folder, folder, words)
}

func (s *Suite) run(ctx context.Context, inputs, built, folder string, words []string) Result {
	ctx, cancel := context.WithTimeoutCause(ctx, s.Limit, fmt.Errorf("no end within %v", s.Limit))
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = folder, &stdout, &stderr, 5*time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}, name)
	})
	cmd.Env = append(cmd.Env, "JAVA_HOME="+s.JDK.Home, "JDK="+s.JDK.Home, "JDK_VERSION="+strconv.Itoa(s.JDK.Feature),
		"INPUTS="+inputs, "BUILT="+built, "JARS=/usr/share/java", "LC_ALL=C.UTF-8", "TZ=UTC")
	cmd.Env = append(cmd.Env, s.env...)
	// A script's VMs end with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	start := time.Now()
	err := cmd.Run()
	r := Result{Stdout: stdout.String(), Stderr: stderr.String(), Err: err, Wall: time.Since(start)}
	if ctx.Err() != nil {
		r.Err = context.Cause(ctx)
	}
	if cmd.ProcessState != nil {
		r.PeakBytes = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
	}
	return r
}
