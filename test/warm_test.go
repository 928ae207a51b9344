package test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kopi-jvm/kopi/internal/jdk"
	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
)

// Each test first sees in the logs that the cache is in use, and then that the program does as on the JDK's own VM.
func TestWarm(t *testing.T) {
	w := workshop{buildKopi(t), t.TempDir(), jdktest.Default(t)}
	w.tool(t, "javac", append([]string{"-source", "17", "-target", "17", "--add-exports=java.base/sun.security.util=ALL-UNNAMED", "-d", w.classes}, must(filepath.Glob("testdata/warm/*.java"))(t)...)...)
	server := w.newCache(t).serve(t, "-Dserve", "Work") // It waits for its first save meanwhile.
	t.Run("all", func(t *testing.T) {
		for _, test := range []struct {
			name string
			run  func(*testing.T, cache)
		}{
			{"ChangedClasses", testChangedClasses}, {"VersionedJar", testVersionedJar}, {"UnpackedJar", testUnpackedJar},
			{"Initializers", testInitializers}, {"Surroundings", testSurroundings},
			{"Topology", testTopology}, {"Modules", testModules}, {"SlowInitializer", testSlowInitializer},
			{"Constants", testConstants}, {"Secrets", testSecrets}, {"Agents", testAgents}, {"Options", testOptions},
			{"OtherBuild", testOtherBuild}, {"OtherJDK", testOtherJDK}, {"Counts", testCounts}, {"Workload", testWorkload},
			{"Place", testPlace}, {"Privacy", testPrivacy}, {"Damage", testDamage}, {"NoRoom", testNoRoom}, {"ReadOnly", testReadOnly},
			{"Deleted", testDeleted}, {"Crowd", testCrowd}, {"KilledWriter", testKilledWriter}, {"Cap", testCap},
			{"Command", testCommand}, {"Switches", testSwitches},
		} {
			t.Run(test.name, func(t *testing.T) {
				t.Parallel()
				test.run(t, w.newCache(t))
			})
		}
	})
	t.Run("KilledServer", func(t *testing.T) { testKilledServer(t, server) })
}

// cache runs the programs of testdata/warm with one warm cache. They print to standard error, and leave standard
// output to the logs.
type cache struct {
	workshop
	folder, dir string
	env         []string
	wrapper     []string // a command that starts the VM
}

func (w workshop) newCache(t *testing.T) cache {
	return cache{workshop: w, folder: privateFolder(t), dir: t.TempDir()}
}

// clone returns a cache that starts with the same files.
func (c cache) clone(t *testing.T) cache {
	from := c.folder
	c.folder = privateFolder(t)
	check(t, exec.Command("cp", "-a", from, c.folder).Run())
	return c
}

func (c cache) on(j *jdk.JDK) cache {
	c.jdk = j
	return c
}

func (c cache) with(env ...string) cache {
	c.env = slices.Concat(c.env, env)
	return c
}

func (c cache) command(t *testing.T, words ...string) *exec.Cmd {
	command := limited(t, words...)
	command.Dir = c.dir
	command.Env = slices.Concat(os.Environ(), []string{"JAVA_HOME=" + c.jdk.Home, "KOPI_CACHE=" + c.folder, "CLASSPATH=" + c.classes}, c.env)
	return command
}

// logged returns the command for a run of Kopi in which compilation doesn't depend on timing.
func (c cache) logged(t *testing.T, arguments ...string) *exec.Cmd {
	return c.command(t, slices.Concat(c.wrapper, []string{c.kopi, "-Xlog:warm", "-XX:+PrintCompilation", "-Xbatch"}, arguments)...)
}

type outcome struct{ log, printed string }

func finish(t *testing.T, command *exec.Cmd) outcome {
	t.Helper()
	var log, printed strings.Builder
	command.Stdout, command.Stderr = &log, &printed
	if err := command.Run(); err != nil {
		t.Fatalf("%q: %v\n%.4000s\n%s", command.Args, err, &printed, warmLines(log.String()))
	}
	return outcome{log.String(), printed.String()}
}

func warmLines(log string) string {
	return strings.Join(regexp.MustCompile(`.*\[warm *\].*|.*optimized.*from the cache`).FindAllString(log, 100), "\n")
}

func (c cache) run(t *testing.T, arguments ...string) outcome {
	t.Helper()
	return finish(t, c.logged(t, arguments...))
}

// oracle returns what a program prints on the JDK's own VM.
func (c cache) oracle(t *testing.T, arguments ...string) string {
	t.Helper()
	return finish(t, c.command(t, append([]string{jdktest.Tool(t, c.jdk, "java"), "-XX:TieredStopAtLevel=1"}, arguments...)...)).printed
}

func (o outcome) prints(t *testing.T, want string) outcome {
	t.Helper()
	if o.printed != want || want == "" {
		t.Fatalf("printed:\n%.4000s\nwant:\n%.4000s\nlog:\n%s", o.printed, want, warmLines(o.log))
	}
	return o
}

// missing returns the first pattern that the log doesn't match, or "". One that starts with ! must not match.
func (o outcome) missing(patterns []string) string {
	for _, pattern := range patterns {
		if rest, isNegated := strings.CutPrefix(pattern, "!"); regexp.MustCompile(rest).MatchString(o.log) == isNegated {
			return pattern
		}
	}
	return ""
}

func (o outcome) logs(t *testing.T, patterns ...string) outcome {
	t.Helper()
	if pattern := o.missing(append(patterns, "!a fault")); pattern != "" {
		t.Fatalf("the log fails %s:\n%s", pattern, warmLines(o.log))
	}
	return o
}

// until runs a program until its log matches some patterns, and returns the number of runs. Each must print the same.
func (c cache) until(t *testing.T, want string, patterns []string, arguments ...string) int {
	t.Helper()
	const mostRuns = 40
	for run := 1; ; run++ {
		if o := c.run(t, arguments...).prints(t, want).logs(t); o.missing(patterns) == "" || run == mostRuns {
			o.logs(t, patterns...)
			return run
		}
	}
}

// heat runs a program until it starts with the kept optimized code of some methods, and returns what it prints.
func (c cache) heat(t *testing.T, methods string, arguments ...string) string {
	t.Helper()
	want := c.oracle(t, arguments...)
	c.until(t, want, reuses(methods), arguments...)
	return want
}

// reuses returns the patterns for a run that has adopted classes, and installed the optimized code of some methods.
func reuses(methods string) []string {
	patterns := []string{mappedOwn, `Reused \d{3,} classes`}
	for method := range strings.FieldsSeq(methods) {
		patterns = append(patterns, fmt.Sprintf(` %s \(\d+ bytes\) optimized: \d+ bytes from the cache`, regexp.QuoteMeta(method)))
	}
	return patterns
}

// follows checks that a program starts from its image and yet prints something else than before, as the oracle does. The
// second run has what the first may have saved.
func (c cache) follows(t *testing.T, before string, arguments ...string) outcome {
	t.Helper()
	want := c.oracle(t, arguments...)
	if want == before {
		t.Fatalf("%q changes nothing", arguments)
	}
	first := c.run(t, arguments...).logs(t, reuses("")...).prints(t, want)
	c.run(t, arguments...).logs(t, reuses("")...).prints(t, want)
	return first
}

// files returns the cache's files whose names have an ending.
func (c cache) files(t *testing.T, ending string) []string {
	return must(filepath.Glob(filepath.Join(c.folder, "*"+ending)))(t)
}

// state describes the cache's files, such that any write changes it.
func (c cache) state(t *testing.T) (text string) {
	for _, path := range c.files(t, "") {
		info := must(os.Stat(path))(t)
		text += fmt.Sprintln(info.Name(), info.Size(), info.ModTime())
	}
	return cmp.Or(text, "empty")
}
