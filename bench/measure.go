package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/kopi-jvm/kopi/test/runner"
)

// samples is one quantity in each counted pair of runs.
type samples struct{ java, kopi []float64 }

func (s *samples) add(java, kopi float64) {
	s.java, s.kopi = append(s.java, java), append(s.kopi, kopi)
}

func (s *samples) ratio() float64 {
	ratios := make([]float64, len(s.java))
	for i := range ratios {
		ratios[i] = s.kopi[i] / s.java[i]
	}
	return median(ratios)
}

// measure runs a case on two VMs in turn, and returns their seconds and MiB in all pairs but the first.
func measure(pairs int, execute func(vm []string) runner.Result, java, kopi []string) (seconds, memory samples, err error) {
	var want string
	for pair := range pairs + 1 {
		var results [2]runner.Result
		for i, vm := range [][]string{java, kopi} {
			r := execute(vm)
			if r.Err != nil {
				return seconds, memory, fmt.Errorf("%s: %w\n%.4000s", vm[0], r.Err, r.Stderr)
			}
			if pair == 0 && i == 0 {
				want = r.Stdout
			}
			if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(r.Stdout, "\n")); diff != "" {
				return seconds, memory, fmt.Errorf("the output of %s (+) differs from java's first (-):\n%.4000s", vm[0], diff)
			}
			results[i] = r
		}
		if pair > 0 {
			seconds.add(results[0].Wall.Seconds(), results[1].Wall.Seconds())
			memory.add(float64(results[0].PeakBytes)/(1<<20), float64(results[1].PeakBytes)/(1<<20))
		}
	}
	return seconds, memory, nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += math.Log(value)
	}
	return math.Exp(sum / float64(len(values)))
}
