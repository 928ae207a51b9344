package test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
	"github.com/kopi-jvm/kopi/test/runner"
)

// Each part of escape analysis takes an operation out of a method's first optimized code, unless a flag turns it off.
// TestCases checks what these programs print.
func TestEscapeAnalysisRemoves(t *testing.T) {
	const allocations, locks = "-XX:-EliminateAllocations", "-XX:-EliminateLocks"
	cases := slices.DeleteFunc(must(runner.Find(*casePattern))(t), func(c *runner.Case) bool { return c.Name != "jit/FrameArrays" && c.Name != "jit/ConfinedObjects" })
	if len(cases) < 2 {
		t.Skip("-cases leaves out the programs")
	}
	kopi, s := buildKopi(t), newSuite(t, jdktest.Default(t), cases)
	for _, want := range []struct{ class, method, op, off string }{
		{"FrameArrays", "inLoop", "new_array", allocations},
		{"FrameArrays", "held", "new_array", allocations},
		{"ConfinedObjects", "lent", "lock", locks},
		{"ConfinedObjects", "carried", "new", allocations},
		{"ConfinedObjects", "carried", "box", allocations},
	} {
		c := cases[slices.IndexFunc(cases, func(c *runner.Case) bool { return path.Base(c.Name) == want.class })]
		for _, flag := range []string{"-XX:+DoEscapeAnalysis", "-XX:-DoEscapeAnalysis", want.off} {
			t.Run(want.method+"/"+want.op+"/"+flag, func(t *testing.T) {
				t.Parallel()
				got := s.Execute(t.Context(), c, []string{kopi, "-Xbatch", "-XX:+VerifyGraph", "-XX:PrintGraph=" + want.class + "::" + want.method, flag})
				_, graph, found := strings.Cut(got.Stdout, " after fuse\n")
				if got.Err != nil || !found {
					t.Fatalf("no graph; exit: %v\n%.4000s", got.Err, got.Stderr)
				}
				graph, _, _ = strings.Cut(graph, "\n--- ")
				if stays := strings.HasPrefix(flag, "-XX:-"); strings.Contains(graph, " = "+want.op+" ") != stays {
					t.Errorf("%s should be in the graph: %v\n%s", want.op, stays, graph)
				}
			})
		}
	}
}
