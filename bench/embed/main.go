// Embed times Go programs that call Java, each beside the first. Run it with make bench-embed.
//
// A program takes one argument, and works on the JDK in JAVA_HOME:
//
//	first    starts a VM, prints Math.max(6, 7), and shuts the VM down; the time until that line counts
//	ints     prints the nanoseconds that a call of Math.addExact(int, int) takes
//	string   the same for Integer.parseInt of a Go string of six digits
//
// The folder caller holds Kopi's. The programs take turns, and the first round, which warms all caches, is not counted.
// Kopi's warm cache starts empty.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

var rounds = flag.Int("rounds", 5, "how many rounds to count; start-up gets five times as many")

func main() {
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() == 0 || *rounds < 1 {
		log.Fatal("usage: embed [-rounds N] PROGRAM...")
	}
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(programs []string) error {
	cache, err := os.MkdirTemp("", "kopi-cache")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cache)
	if err := os.Setenv("KOPI_CACHE", cache); err != nil {
		return err
	}
	for _, test := range []string{"first", "ints", "string"} {
		medians, err := measure(test, programs)
		if err != nil {
			return err
		}
		for i, program := range programs {
			fmt.Printf("%-7s %-20s %10v %6.2fx\n", test, filepath.Base(program), time.Duration(medians[i]), medians[i]/medians[0])
		}
	}
	return nil
}

// measure returns each program's median, in nanoseconds.
func measure(test string, programs []string) ([]float64, error) {
	n := *rounds
	if test == "first" {
		n *= 5
	}
	times := make([][]float64, len(programs))
	for range n + 1 {
		for i, program := range programs {
			took, err := runOnce(program, test)
			if err != nil {
				return nil, fmt.Errorf("%s %s: %w", program, test, err)
			}
			times[i] = append(times[i], took)
		}
	}
	var medians []float64
	for _, all := range times {
		medians = append(medians, slices.Sorted(slices.Values(all[1:]))[n/2])
	}
	return medians, nil
}

func runOnce(program, test string) (float64, error) {
	command := exec.Command(program, test)
	command.Stderr = os.Stderr
	output, err := command.StdoutPipe()
	if err != nil {
		return 0, err
	}
	start := time.Now()
	if err := command.Start(); err != nil {
		return 0, err
	}
	var printed float64
	_, err = fmt.Fscanln(output, &printed)
	took := time.Since(start)
	switch err := errors.Join(command.Wait(), err); {
	case err != nil:
		return 0, err
	case test != "first":
		return printed, nil
	case printed != 7:
		return 0, fmt.Errorf("it printed %v, not 7", printed)
	}
	return float64(took), nil
}
