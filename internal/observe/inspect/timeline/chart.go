package timeline

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	chart "github.com/go-analyze/charts/chartdraw"
)

// Charts are SVG whose parts have classes and no styles, so the page's style sheet colours them.

const (
	mebibyte     = 1 << 20
	shortestSpan = 2 // seconds
	// columnWidth is in pixels. A chart has a few points in each column, however many collections there were.
	columnWidth = 2
)

// Window says what a chart shows: a Span that ends Now, on so many pixels.
type Window struct {
	Now   time.Time
	Span  time.Duration
	Width int
}

// scene is the part of a timeline that lies in a window.
type scene struct {
	from, to    float64
	width       int
	samples     []sample
	collections map[Kind][]Collection
}

func (l *Timeline) scene(w Window) *scene {
	now := l.seconds(w.Now)
	s := &scene{from: max(now-w.Span.Seconds(), 0), to: max(now, shortestSpan), width: w.Width}
	l.mu.Lock()
	defer l.mu.Unlock()
	first, _ := slices.BinarySearchFunc(l.samples, s.from, func(s sample, at float64) int { return cmp.Compare(s.at, at) })
	s.samples, s.collections = l.samples[first:], maps.Clone(l.collections)
	for kind, all := range s.collections {
		first, _ := slices.BinarySearchFunc(all, s.from, func(c Collection, at float64) int { return cmp.Compare(c.end(), at) })
		s.collections[kind] = all[first:]
	}
	return s
}

func (s *scene) column(at float64) int {
	return int((at - s.from) / (s.to - s.from) * float64(s.width) / columnWidth)
}

// outline returns the samples and the sizes around each pause, thinned to the lowest and the highest of each column.
func (s *scene) outline() (thinned []sample) {
	all := slices.Clone(s.samples)
	for _, kind := range [...]Kind{Minor, Major, Full} {
		for _, c := range s.collections[kind] {
			all = append(all, sample{at: max(c.At, s.from), sizes: c.Before}, sample{at: c.end(), sizes: c.After})
		}
	}
	byTime := func(a, b sample) int { return cmp.Compare(a.at, b.at) }
	bySize := func(a, b sample) int { return cmp.Compare(a.total(), b.total()) }
	slices.SortStableFunc(all, byTime)
	for len(all) > 0 {
		n := 1
		for n < len(all) && s.column(all[n].at) == s.column(all[0].at) {
			n++
		}
		ends := []sample{slices.MaxFunc(all[:n], bySize), slices.MinFunc(all[:n], bySize)}
		slices.SortStableFunc(ends, byTime)
		thinned, all = append(thinned, slices.Compact(ends)...), all[n:]
	}
	return thinned
}

// HeapChart draws the pools one on top of the other, in MiB, under a line for what is committed.
func (l *Timeline) HeapChart(w Window) ([]byte, error) {
	const height = 190
	s := l.scene(w)
	line := func(class string, points []sample, y func(sample) uint64) chart.ContinuousSeries {
		series := chart.ContinuousSeries{Style: chart.Style{ClassName: class, StrokeWidth: 1, StrokeColor: chart.ColorBlack, FillColor: chart.ColorBlack}}
		for _, p := range points {
			series.XValues, series.YValues = append(series.XValues, min(p.at, s.to)), append(series.YValues, float64(y(p))/mebibyte)
		}
		return series
	}
	outline := s.outline()
	var series []chart.Series
	top := 1.0
	for _, one := range [...]chart.ContinuousSeries{
		line("committed", s.samples, func(p sample) uint64 { return p.committed }),
		line("eden", outline, func(p sample) uint64 { return p.total() }),
		line("survivor", outline, func(p sample) uint64 { return p.sizes[1] + p.sizes[2] }),
		line("old", outline, func(p sample) uint64 { return p.sizes[2] }),
	} {
		series, top = append(series, one), slices.Max(append(one.YValues, top))
	}
	return s.draw(height, top, " MiB", series)
}

// PauseChart draws a bar for each pause, in milliseconds, in front of a band for each concurrent phase.
func (l *Timeline) PauseChart(w Window) ([]byte, error) {
	const height = 130
	s, top := l.scene(w), 0.1
	var series []chart.Series
	for _, kind := range [...]Kind{Concurrent, Minor, Major, Full} {
		b := bars{ContinuousSeries: chart.ContinuousSeries{Style: chart.Style{ClassName: string(kind)}}}
		for _, c := range s.collections[kind] {
			next := bar{max(c.At, s.from), min(c.end(), s.to), c.Took}
			if kind == Concurrent {
				next.height = math.Inf(1)
			} else {
				top = max(top, c.Took)
			}
			if last := len(b.all) - 1; last >= 0 && s.column(b.all[last].from) == s.column(next.from) {
				b.all[last].to, b.all[last].height = next.to, max(b.all[last].height, next.height)
			} else {
				b.all = append(b.all, next)
			}
		}
		series = append(series, b)
	}
	return s.draw(height, top, " ms", series)
}

type bar struct{ from, to, height float64 }

// bars is a series of boxes that are as wide as they lasted, but never too thin to see.
type bars struct {
	chart.ContinuousSeries
	all []bar
}

func (b bars) Render(r chart.Renderer, canvas chart.Box, x, y chart.Range, _ chart.Style) {
	for _, one := range b.all {
		left, height := canvas.Left+x.Translate(one.from), y.Translate(min(one.height, y.GetMax()))
		right := max(canvas.Left+x.Translate(one.to), left+columnWidth)
		chart.Draw.Box(r, chart.Box{Left: left, Right: right, Top: canvas.Bottom - max(height, 1), Bottom: canvas.Bottom}, b.Style)
	}
}

// roundStep returns the least of 1, 2 and 5 times a power of ten that divides a span into at most n parts.
func roundStep(span float64, n int) float64 {
	least := span / float64(n)
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range [...]float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

func ticks(from, to, step float64, unit string) (all []chart.Tick) {
	for n := math.Ceil(from / step); n*step <= to; n++ {
		all = append(all, chart.Tick{Value: n * step, Label: strconv.FormatFloat(n*step, 'f', -1, 32) + unit})
	}
	return all
}

func (s *scene) draw(height int, top float64, unit string, series []chart.Series) ([]byte, error) {
	const pixelsForTick, rows = 110, 4
	step := roundStep(top, rows)
	axis, blank := chart.Style{ClassName: "axis"}, chart.Style{ClassName: "blank"}
	y := ticks(0, (math.Ceil(top/step)+0.5)*step, step, unit)
	for _, t := range y { // The library's own grid lines take no class.
		line := chart.ContinuousSeries{Style: chart.Style{ClassName: "grid"}, XValues: []float64{s.from, s.to}, YValues: []float64{t.Value, t.Value}}
		series = slices.Insert(series, 0, chart.Series(line))
	}
	// The first and last ticks bound the axis. Their blank labels set the margins, so that two charts line up.
	x := append(ticks(s.from, s.to, roundStep(s.to-s.from, max(s.width/pixelsForTick, 1)), " s"),
		chart.Tick{Value: s.from, Label: strings.Repeat(" ", 12)}, chart.Tick{Value: s.to, Label: strings.Repeat(" ", 44)})
	c := chart.Chart{
		Width: s.width, Height: height, Background: blank, Canvas: blank, Series: series,
		XAxis:          chart.XAxis{Style: axis, Ticks: x, GridMajorStyle: chart.Hidden(), GridMinorStyle: chart.Hidden()},
		YAxis:          chart.YAxis{Style: axis, Ticks: y, GridMajorStyle: chart.Hidden(), GridMinorStyle: chart.Hidden()},
		YAxisSecondary: chart.HideYAxis(),
	}
	c.YAxis.Zero.Style.Hidden = true
	var svg bytes.Buffer
	err := c.Render(chart.SVG, &svg)
	return svg.Bytes(), err
}
