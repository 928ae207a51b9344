// Embed times Go programs that call Java, each beside the first. Run it with make bench-embed.
//
// A program takes one argument, and works on the JDK in JAVA_HOME:
//
//	first    starts a VM, prints Math.max(6, 7), and exits without shutting down
//	ints     prints the nanoseconds that a call of Math.addExact(int, int) takes
//	string   the same for Integer.parseInt of a Go string of six digits
//
// The folder caller holds Kopi's. The programs take turns, and the first round, which warms all caches, is not counted.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

var rounds = flag.Int("rounds", 5, "how many rounds to count; start-up gets five times as many")

func main() {
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() == 0 || *rounds < 1 {
		log.Fatal("usage: embed [-rounds N] PROGRAM...")
	}
	for _, test := range []string{"ints", "string", "first"} {
		medians, err := measure(test, flag.Args())
		if err != nil {
			log.Fatal(err)
		}
		for i, program := range flag.Args() {
			fmt.Printf("%-7s %-20s %10v %6.2fx\n", test, filepath.Base(program), time.Duration(medians[i]), medians[i]/medians[0])
		}
	}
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
	start := time.Now()
	output, err := command.Output()
	took := time.Since(start)
	switch printed := strings.TrimSpace(string(output)); {
	case err != nil:
		return 0, err
	case test != "first":
		return strconv.ParseFloat(printed, 64)
	case printed != "7":
		return 0, fmt.Errorf("it printed %q, not 7", printed)
	}
	return float64(took), nil
}
