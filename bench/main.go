// Bench compares Kopi's wall time and peak resident memory with those of the JDK's own VM, on the same JDK.
// Run it from the top of the repository, with make bench. The cases are in the format of package test:
//
//	cases/startup  short runs of real programs
//	cases/peak     hot code
//	cases/apps     real programs from Debian
//	cases/mixed    ordinary programs, written with no compiler in mind
//	cases/runtime  the VM's services: exceptions, reflection, native calls, I/O, threads
//	cases/scale    jobs at a usual size and at ten times that, which need 13 GiB and run only when named
//	cases/unseen   ordinary programs that only judge the tuning: they are never profiled, and run only when named
//
// The two VMs take turns, so a change in the machine's load meets both. The first pair of runs warms the file cache and
// is not counted. A ratio is Kopi over java, the median over the other pairs. Every run must print the same.
//
// Each case has a temporary warm cache of its own. A cold run finds only the boot image there, and its time includes
// writing the rest. A warm run finds what the runs before it have left.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kopi-jvm/kopi/internal/jdk"
	"github.com/kopi-jvm/kopi/test/runner"
)

var (
	groups    = flag.String("groups", "startup,peak,apps,mixed,runtime", "the groups to run, with commas between; GROUP/PATTERN takes part of one")
	pairs     = flag.Int("pairs", 3, "how many pairs of runs to count")
	starts    = flag.String("starts", "", "cold, warm or cold,warm (default: both for startup and apps, and cold for the rest)")
	warmUps   = flag.Int("warm-ups", 0, "how many more runs of Kopi come before those of a warm start")
	limit     = flag.Duration("limit", 5*time.Minute, "the longest that one run may take")
	home      = flag.String("jdk", "", "the JDK's folder (default: the one that Kopi finds)")
	binary    = flag.String("kopi", "bin/kopi", "the command to measure")
	kopiFlags = flag.String("kopi-flags", "", "more VM options for Kopi")
	javaFlags = flag.String("java-flags", "", "more VM options for the JDK's own VM")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: choose cases with -groups", flag.Arg(0))
	}
	if *pairs < 1 {
		return errors.New("-pairs must be at least 1")
	}
	kopi, err := exec.LookPath(*binary)
	if err != nil {
		return err
	}
	if kopi, err = filepath.Abs(kopi); err != nil {
		return err
	}
	j, err := jdk.Find(*home)
	if err != nil {
		return err
	}
	var tables []table
	for group := range strings.SplitSeq(*groups, ",") {
		if !strings.Contains(group, "/") {
			group += "/*"
		}
		cases, err := runner.Find("bench/cases/" + group + ".*")
		if err != nil {
			return err
		}
		chosen, err := startsOf(group, *starts)
		if err != nil {
			return err
		}
		for _, start := range chosen {
			tables = append(tables, table{cases, start})
		}
	}
	fmt.Printf("JDK %s. Ratios are Kopi over java, so lower is better. Counted pairs: %d.\n", j.Build(), *pairs)
	var failures []error
	for _, t := range tables {
		if ctx.Err() == nil {
			failures = append(failures, t.run(ctx, j, kopi))
		}
	}
	return errors.Join(failures...)
}

const row = "%-28s %8s %8s %7s %9s %9s %7s\n"

// table is a group of cases, and how Kopi starts them.
type table struct {
	cases []*runner.Case
	start string
}

// run prints the table. A case that fails is left out of the mean, and is an error.
func (t table) run(ctx context.Context, j *jdk.JDK, kopi string) error {
	fmt.Printf("\n"+row, "case, "+t.start, "java s", "Kopi s", "time", "java MiB", "Kopi MiB", "memory")
	ready := installed(t.cases)
	s, err := runner.NewSuite(ctx, j, ready)
	if err != nil {
		return err
	}
	s.Limit = *limit
	var times, memories []float64
	var failures []error
	leftOut := len(t.cases) - len(s.Cases)
	for _, c := range s.Cases {
		for _, flags := range c.Runs() {
			name := c.Name
			if len(c.Runs()) > 1 {
				name = strings.Join(append([]string{name}, flags...), " ")
			}
			seconds, memory, err := measureCase(ctx, s, c, t.start,
				slices.Concat([]string{s.Tool("java")}, flags, strings.Fields(*javaFlags)),
				slices.Concat([]string{kopi}, flags, strings.Fields(*kopiFlags)))
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err != nil {
				fmt.Printf("%-28s FAILED\n", name)
				failures, leftOut = append(failures, fmt.Errorf("%s: %w", name, err)), leftOut+1
				continue
			}
			fmt.Printf("%-28s %8.3f %8.3f %6.2fx %9.0f %9.0f %6.2fx\n", name, median(seconds.java), median(seconds.kopi), seconds.ratio(),
				median(memory.java), median(memory.kopi), memory.ratio())
			times, memories = append(times, seconds.ratio()), append(memories, memory.ratio())
		}
	}
	if len(times) > 0 {
		fmt.Printf(row, fmt.Sprint("geometric mean of ", len(times)),
			"", "", fmt.Sprintf("%.2fx", geometricMean(times)), "", "", fmt.Sprintf("%.2fx", geometricMean(memories)))
	}
	if leftOut > 0 {
		fmt.Println("left out:", leftOut)
	}
	return errors.Join(failures...)
}

// installed returns the cases that have their Debian packages, and reports the others.
func installed(cases []*runner.Case) (ready []*runner.Case) {
	for _, c := range cases {
		missing := slices.DeleteFunc(slices.Concat(c.Header("needs")...), func(name string) bool {
			status, err := exec.Command("dpkg-query", "--show", "--showformat=${db:Status-Status}\n", name).Output()
			return err == nil && slices.Contains(strings.Fields(string(status)), "installed")
		})
		if len(missing) > 0 {
			fmt.Printf("%-28s needs packages: sudo apt-get install %s\n", c.Name, strings.Join(missing, " "))
		} else {
			ready = append(ready, c)
		}
	}
	return ready
}
