package test

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kopi-jvm/kopi/internal/jdk"
	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
)

var (
	binary      = flag.String("kopi", "", "test this command instead of building cmd/kopi")
	casePattern = flag.String("cases", "cases/*/*.*", "the files of the cases to run")
)

// mode is a way to run Kopi that must not change what a program does. All but the default run on one JDK only.
type mode struct {
	name  string
	flags []string
	only  []string // the cases, if not all
}

var modes = []mode{
	{name: "default"},
	{name: "Xint", flags: []string{"-Xint"}},
	{name: "Xcomp", flags: []string{"-Xcomp"}},
	{name: "verify", flags: []string{"-XX:+VerifyAfterGC"}},
	{name: "stress", flags: []string{"-XX:GCStressInterval=500"},
		only: []string{"core/Hello", "core/Exceptions", "core/Lambdas", "core/Loaders", "core/Reflection", "threads/Interrupts"}},
	collectorMode("ParNew"),
	collectorMode("Parallel"),
	collectorMode("ConcMarkSweep", "-XX:CMSInitiatingOccupancyFraction=0"),
	collectorMode("G1", "-XX:InitiatingHeapOccupancyPercent=0"),
}

// collectorMode runs the cases that stress a collector and name none.
func collectorMode(name string, flags ...string) mode {
	return mode{
		name: name, flags: append(flags, "-XX:+Use"+name+"GC", "-XX:ParallelGCThreads=3", "-XX:+VerifyAfterGC"),
		only: []string{"core/OutOfMemory", "gc/ClassUnloading", "gc/Finalization", "gc/LargeObjects",
			"gc/LoaderChurn", "gc/MovingObjects", "gc/OldToYoung", "gc/References", "gc/Roots"},
	}
}

func TestCases(t *testing.T) {
	kopi, all, newest := buildKopi(t), findCases(t), newestFeature(t)
	jdktest.Each(t, func(t *testing.T, j *jdk.JDK) {
		s := newSuite(t, j, all)
		for i, m := range modes {
			if i == 0 || j.Feature == newest && !testing.Short() {
				t.Run(m.name, func(t *testing.T) { s.run(t, kopi, m) })
			}
		}
	})
}

func (s *suite) run(t *testing.T, kopi string, m mode) {
	for _, c := range s.cases {
		if m.only != nil && !slices.Contains(m.only, c.name) {
			continue
		}
		for _, flags := range c.runs() {
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				want := s.expected(t, c, flags)
				command := slices.Concat([]string{kopi}, m.flags, flags)
				got := s.execute(t, c, command)
				if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got.stdout, "\n")); diff != "" || got.err != nil {
					t.Errorf("%q: exit: %v\nstandard output (-java +kopi):\n%s\nstandard error:\n%.4000s", command, got.err, diff, got.stderr)
				}
			})
		}
	}
}

func newestFeature(t *testing.T) int {
	newest := jdktest.Default(t).Feature
	for _, home := range jdk.Installed() {
		if j, err := jdk.Find(home); err == nil {
			newest = max(newest, j.Feature)
		}
	}
	return newest
}

func buildKopi(t *testing.T) string {
	if *binary != "" {
		return must(filepath.Abs(*binary))(t)
	}
	// go test reuses a result unless a file that the test itself looked at has changed.
	for _, path := range sourceFiles(t) {
		must(os.Stat(path))(t)
	}
	path := filepath.Join(t.TempDir(), "kopi")
	build := exec.Command("go", "build", "-o", path, "../cmd/kopi")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building kopi: %v\n%s", err, output)
	}
	return path
}

// sourceFiles lists the files that go into the command.
func sourceFiles(t *testing.T) []string {
	files := slices.Concat(must(filepath.Glob("../*.go"))(t), filesIn(t, "../cmd"), filesIn(t, "../internal"))
	return slices.DeleteFunc(files, func(path string) bool {
		return strings.HasSuffix(path, "_test.go") || strings.Contains(path, "/testdata/")
	})
}

// filesIn lists the files in a folder's tree, and none if there is no such folder.
func filesIn(t *testing.T, folder string) (files []string) {
	check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if os.IsNotExist(err) {
			return nil
		}
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	return files
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}
