package test

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kopi-jvm/kopi/internal/jdk"
	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
)

// workshop has Kopi and the programs of testdata/tools, for the JDK's tools to look at.
type workshop struct {
	kopi, classes string
	jdk           *jdk.JDK
}

func newWorkshop(t *testing.T) workshop {
	w := workshop{buildKopi(t), t.TempDir(), jdktest.Default(t)}
	w.tool(t, "javac", append([]string{"-source", "17", "-target", "17", "-d", w.classes}, must(filepath.Glob("testdata/tools/*.java"))(t)...)...)
	return w
}

func limited(t *testing.T, words ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, words[0], words[1:]...)
}

// try runs one of the JDK's own programs, and returns all that it prints.
func (w workshop) try(t *testing.T, name string, arguments ...string) (string, error) {
	output, err := limited(t, append([]string{jdktest.Tool(t, w.jdk, name)}, arguments...)...).CombinedOutput()
	return string(output), err
}

func (w workshop) tool(t *testing.T, name string, arguments ...string) string {
	t.Helper()
	output, err := w.try(t, name, arguments...)
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, arguments, err, output)
	}
	return output
}

// command runs Kopi in a folder of its own.
func (w workshop) command(t *testing.T, arguments ...string) *exec.Cmd {
	c := limited(t, slices.Concat([]string{w.kopi, "-cp", w.classes}, arguments)...)
	c.Dir, c.Env = t.TempDir(), append(os.Environ(), "JAVA_HOME="+w.jdk.Home)
	return c
}

// target is Target.java, running on Kopi.
type target struct {
	workshop
	*exec.Cmd
	pid    string
	input  io.WriteCloser
	output *bufio.Reader
}

func (w workshop) start(t *testing.T, flags ...string) *target {
	c := w.command(t, append(flags, "-Xmx64m", "-Dkopi.test=yes", "-Djava.rmi.server.hostname=127.0.0.1", "Target", "an argument")...)
	p := &target{workshop: w, Cmd: c, input: must(c.StdinPipe())(t), output: bufio.NewReader(must(c.StdoutPipe())(t))}
	c.Stderr, c.Cancel, c.WaitDelay = os.Stderr, p.input.Close, 10*time.Second
	check(t, c.Start())
	t.Cleanup(func() { _ = c.Wait() })
	p.pid = strconv.Itoa(c.Process.Pid)
	p.readThrough(t, "ready")
	return p
}

// readThrough returns the target's output up to the end of a line that has some text.
func (p *target) readThrough(t *testing.T, text string) (output string) {
	t.Helper()
	for line := ""; !strings.Contains(line, text); output += line {
		var err error
		if line, err = p.output.ReadString('\n'); err != nil {
			t.Fatalf("no %q before %v:\n%s", text, err, output)
		}
	}
	return output
}

// jcmd runs some commands, which one process of the tool sends in turn.
func (p *target) jcmd(t *testing.T, lines ...string) string {
	t.Helper()
	script := filepath.Join(t.TempDir(), "commands")
	check(t, os.WriteFile(script, []byte(strings.Join(lines, "\n")), 0o600))
	return p.tool(t, "jcmd", p.pid, "-f", script)
}

// counters returns the names of the target's files for jps and jstat.
func (p *target) counters(t *testing.T) []string {
	return must(filepath.Glob("/tmp/hsperfdata_*/" + p.pid))(t)
}

// expect checks that some text matches each pattern, in which ^ and $ go by lines.
func expect(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no %s in:\n%.6000s", pattern, text)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for", what)
		}
	}
}
