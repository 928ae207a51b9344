package test

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
)

var kills = flag.Int("kills", 3, "how often TestKilledDatabase kills H2")

// TestKilledDatabase kills H2 at random moments. Each next run must find every row that was reported as committed.
func TestKilledDatabase(t *testing.T) {
	h2 := debianJars(t, "libh2-java", "h2")
	w, folder := workshop{buildKopi(t), t.TempDir(), jdktest.Default(t)}, t.TempDir()
	w.tool(t, "javac", "-d", w.classes, "testdata/soak/Ledger.java")
	random := rand.New(rand.NewPCG(1, 0))
	committed := map[int]int{} // rows by writer
	for round := range *kills + 1 {
		c := w.command(t, "-cp", h2+":"+w.classes, "Ledger")
		last := round == *kills
		if last {
			c.Args = append(c.Args, "only read")
		}
		c.Dir, c.Stderr = folder, os.Stderr
		lines := bufio.NewScanner(must(c.StdoutPipe())(t))
		check(t, c.Start())
		// Most kills come among the commits. One in five goes by the clock alone, and may meet start-up or recovery.
		commitsLeft, delay := 1+random.IntN(300), time.Duration(random.IntN(5000))*time.Microsecond
		kill := func() { _ = c.Process.Kill() } // It fails if the process has ended, which Wait reports.
		if round%5 == 4 && !last {
			time.AfterFunc(200*delay, kill)
		}
		found := 0
		for lines.Scan() {
			var writer, rows int
			verb, numbers, _ := strings.Cut(lines.Text(), " ")
			must(fmt.Sscan(numbers, &writer, &rows))(t)
			if verb == "found" {
				// A writer may have committed once more than it got to say.
				if found++; rows != committed[writer] && rows != committed[writer]+2 {
					t.Errorf("after %d kills, writer %d has %d rows, and had committed %d", round, writer, rows, committed[writer])
				}
			} else if commitsLeft--; commitsLeft == 0 {
				time.AfterFunc(delay, kill)
			}
			committed[writer] = rows
		}
		err := c.Wait()
		if killed := c.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL; !last && !killed || last && (err != nil || found == 0) {
			t.Fatalf("after %d kills, H2 ends with %v, having read the rows of %d writers", round, err, found)
		}
	}
	t.Logf("%d kills; rows by writer: %v", *kills, committed)
}
