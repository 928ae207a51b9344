package timeline

import (
	"encoding/xml"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kopi-jvm/kopi/internal/gc"
	"github.com/kopi-jvm/kopi/internal/gc/usage"
)

var start = time.Unix(0, 0)

func pause(name string, at, took time.Duration, eden uint64) gc.Event {
	return gc.Event{Name: name, Full: name == "Pause Full", Start: start.Add(at), Duration: took,
		Before: []gc.Usage{{Used: eden}, {}, {}}, After: make([]gc.Usage, 3)}
}

func TestRareKindsOutliveManyMinorPauses(t *testing.T) {
	l := New(start)
	full := pause("Pause Full", time.Second, 5*time.Millisecond, 7)
	full.Steps = []usage.Step{{Name: "mark", End: full.Start.Add(2 * time.Millisecond)}, {Name: "compact", End: full.Start.Add(5 * time.Millisecond)}}
	l.Pause(full)
	l.Pause(pause("Pause Young (Mixed)", 2*time.Second, time.Millisecond, 0))
	for i := range 2 * mostCollections {
		l.Pause(pause("Pause Young (Normal)", time.Duration(3+i)*time.Second, time.Millisecond, 0))
	}
	recent, totals := l.Recent(Full, 8)
	want := []Collection{{Kind: Full, Name: "Pause Full", At: 1, Took: 5, Before: sizes{7}, Steps: []Step{{"mark", 2}, {"compact", 3}}}}
	if diff := cmp.Diff(want, recent); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(map[Kind]Total{Full: {1, 5, 5}, Major: {1, 1, 1}, Minor: {2 * mostCollections, 2 * mostCollections, 1}}, totals); diff != "" {
		t.Error(diff)
	}
	if n := len(l.collections[Minor]); n != mostCollections {
		t.Errorf("it keeps %d minor pauses", n)
	}
}

func TestChartsAreSoundAndKeepThePeak(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, now, peak := New(start), time.Duration(0), uint64(0)
		for range rapid.IntRange(0, 1500).Draw(t, "pauses") {
			took, eden := time.Duration(rapid.Int64Range(0, 5e7).Draw(t, "took")), rapid.Uint64Range(0, 1<<35).Draw(t, "eden")
			l.Pause(pause("Pause Young", now, took, eden))
			now, peak = now+took, max(peak, eden)
		}
		w := Window{start.Add(now), Longest, rapid.IntRange(300, 2000).Draw(t, "width")}
		outline, highest := l.scene(w).outline(), uint64(0)
		for _, s := range outline {
			highest = max(highest, s.total())
		}
		if highest != peak || len(outline) > w.Width+2 {
			t.Fatalf("%d points up to %d, for a peak of %d", len(outline), highest, peak)
		}
		for _, draw := range [...]func(Window) ([]byte, error){l.HeapChart, l.PauseChart} {
			svg, err := draw(w)
			if err == nil {
				err = xml.Unmarshal(svg, new(struct{}))
			}
			if err != nil || strings.Contains(string(svg), "style=") || strings.Contains(string(svg), "NaN") {
				t.Fatalf("%v in %s", err, svg)
			}
		}
	})
}
