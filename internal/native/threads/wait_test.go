package threads

import (
	"math"
	"testing"
	"time"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

func TestParkTimeout(t *testing.T) {
	now := func() time.Time { return time.UnixMilli(5000) }
	for _, c := range []struct {
		absolute bool
		n        int64
		want     time.Duration
	}{
		{false, 0, raw.Forever},
		{false, 7, 7},
		{false, -1, 0},
		{false, math.MaxInt64, raw.Forever - 1},
		{true, 0, 0},
		{true, math.MinInt64, 0},
		{true, 4999, 0},
		{true, 5250, 250 * time.Millisecond},
		{true, math.MaxInt64, raw.Forever.Truncate(time.Millisecond)},
	} {
		if got := parkTimeout(c.absolute, c.n, now); got != c.want {
			t.Errorf("park(%v, %d) waits %v, want %v", c.absolute, c.n, got, c.want)
		}
	}
}
