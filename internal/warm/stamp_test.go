package warm

import (
	"syscall"
	"testing"
	"time"

	"github.com/kopi-jvm/kopi/internal/config"
)

func TestOnlyASettledAndExactTimeProvesAFile(t *testing.T) {
	config.Start = time.Unix(1000, 500_000_000)
	for _, c := range []struct {
		changed syscall.Timespec
		want    bool
	}{
		{syscall.Timespec{Sec: 900, Nsec: 123}, true},
		{syscall.Timespec{Sec: 1000, Nsec: 499_000_000}, false},
		{syscall.Timespec{Sec: 1001, Nsec: 123}, false},
		{syscall.Timespec{Sec: 1000}, false},
		{syscall.Timespec{Sec: 1}, false},
	} {
		if stamp := stampOf(&syscall.Stat_t{Ino: 1, Ctim: c.changed}); proves(stamp, stamp) != c.want {
			t.Errorf("changed at %v: the stamp is %v", c.changed, stamp)
		}
	}
}
