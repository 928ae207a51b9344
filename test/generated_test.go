package test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
	"github.com/kopi-jvm/kopi/test/generate"
	"github.com/kopi-jvm/kopi/test/runner"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first generated program")
	programs  = flag.Uint64("programs", 200, "how many programs to generate")
)

// batchSize is how many programs share one run of javac, and one run of each VM.
const batchSize = 50

// tierModes are the ways to run generated programs.
var tierModes = []mode{
	{name: "default"},
	{name: "Xint", flags: []string{"-Xint"}},
	{name: "Xcomp", flags: []string{"-Xcomp"}},
	{name: "baseline", flags: []string{"-XX:TieredStopAtLevel=1"}},
	{name: "tiers", flags: []string{"-XX:CompileThresholdScaling=0.2", "-Xbatch", "-XX:+VerifyGraph"}},
	{name: "eager", flags: []string{"-XX:CompileThresholdScaling=0.01", "-Xbatch", "-XX:+VerifyGraph"}},
	{name: "deoptimizing", flags: []string{"-XX:CompileThresholdScaling=0.02", "-Xbatch", "-XX:DeoptimizeInterval=997", "-XX:+VerifyGraph", "-XX:UseAVX=2"}},
	{name: "sse", flags: []string{"-XX:CompileThresholdScaling=0.05", "-Xbatch", "-XX:+VerifyGraph", "-XX:UseAVX=0"}},
}

func TestGenerated(t *testing.T) {
	kopi, s := buildKopi(t), newSuite(t, jdktest.Default(t), nil)
	end := *firstSeed + *programs
	if testing.Short() {
		end = min(end, *firstSeed+batchSize)
	}
	for first := *firstSeed; first < end; first += batchSize {
		t.Run(fmt.Sprint("from", first), func(t *testing.T) {
			t.Parallel()
			b := s.newBatch(t, first, min(first+batchSize, end))
			for _, m := range tierModes {
				t.Run(m.name, func(t *testing.T) { b.compare(t, m.command(kopi)) })
			}
			t.Run("warm", func(t *testing.T) { b.compareWarm(t, kopi) })
		})
	}
}

// batch is some generated programs, compiled, and what they print on the JDK's own VM.
type batch struct {
	*runner.Suite
	folder string
	names  []string
	want   string
}

func (s *suite) newBatch(t *testing.T, first, end uint64) *batch {
	b := &batch{Suite: s.WithKopiCache(privateFolder(t))}
	files, sources := []string{"Support.java"}, []string{generate.Support}
	for seed := first; seed < end; seed++ {
		b.names = append(b.names, generate.Name(seed))
		files, sources = append(files, generate.Name(seed)+".java"), append(sources, generate.Program(seed))
	}
	b.folder = s.cached(t, runner.Digest(sources...), func(folder string) {
		for i, file := range files {
			check(t, os.WriteFile(filepath.Join(folder, file), []byte(sources[i]), 0o644))
		}
		// The oracle's simpler compiler takes less time over so short a run, and has fewer bugs of its own.
		const quick = "-XX:TieredStopAtLevel=1"
		require(t, b.runIn(t, folder, []string{jdktest.Tool(t, s.JDK, "javac"), "-J" + quick, "-J-XX:+UseSerialGC", "-nowarn", "-d", "."}, files))
		r := b.runIn(t, folder, []string{s.java, quick, "-cp", ".", "Support"}, b.names)
		require(t, r)
		check(t, os.WriteFile(filepath.Join(folder, "stdout"), []byte(r.Stdout), 0o644))
	})
	b.want = string(must(os.ReadFile(filepath.Join(b.folder, "stdout")))(t))
	return b
}

func (b *batch) runIn(t *testing.T, folder string, command, arguments []string) runner.Result {
	return b.Command(t.Context(), folder, slices.Concat(command, arguments)...)
}

// compareWarm runs the programs cold, then on the optimized code of that run, and then in another order, in which the
// classes that they share have other states and profiles. Without the flag -warm, it takes only the first few.
func (b batch) compareWarm(t *testing.T, kopi string) {
	const mostRuns, sample = 10, 12
	b.Suite, b.names = b.WithKopiCache(privateFolder(t)), slices.Clone(b.names)
	if *warmRuns == 0 && len(b.names) > sample {
		b.want, _, _ = strings.Cut(b.want, b.names[sample]+".")
		b.names = b.names[:sample]
	}
	log := filepath.Join(t.TempDir(), "log")
	reusesCode := func() bool {
		b.compare(t, []string{kopi, "-XX:CompileThresholdScaling=0.1", "-Xbatch", "-Xlog:warm:file=" + log})
		return !t.Failed() && regexp.MustCompile(`and [1-9]\d+ of optimized code`).Match(must(os.ReadFile(log))(t))
	}
	for run := 1; !reusesCode() || run <= *warmRuns; run++ {
		if t.Failed() || run > mostRuns+*warmRuns {
			t.Fatal("stopped at run", run)
		}
	}
	if slices.Reverse(b.names); !reusesCode() {
		t.Error("no run on kept code in the reverse order")
	}
}

// compare reports the first method that differs in each program. After a crash or a hang, it reports that and stops.
func (b *batch) compare(t *testing.T, vm []string) {
	command := append(vm, "-cp", b.folder, "Support")
	r := b.runIn(t, t.TempDir(), command, b.names)
	if slices.Equal(slices.Sorted(strings.Lines(r.Stdout)), slices.Sorted(strings.Lines(b.want))) && r.Err == nil {
		return
	}
	t.Errorf("exit: %v\nstandard error:\n%.4000s", r.Err, r.Stderr)
	if *binary == "" {
		command[0] = "bin/kopi"
	}
	got, reported := map[string]string{}, ""
	for line := range strings.Lines(r.Stdout) {
		method, sum, _ := strings.Cut(strings.TrimSpace(line), " ")
		got[method] = sum
	}
	for line := range strings.Lines(b.want) {
		method, want, _ := strings.Cut(strings.TrimSpace(line), " ")
		program, _, _ := strings.Cut(method, ".")
		if got[method] == want || program == reported {
			continue
		}
		reported = program
		t.Errorf("seed %s, method %s: checksum %q, want %q\nsource: %s/%s.java\nto reproduce: %s %[6]s",
			program[1:], method, got[method], want, b.folder, program, strings.Join(command, " "))
		if got[method] == "" {
			return
		}
	}
}
