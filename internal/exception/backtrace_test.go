package exception

import (
	"io"
	"math"
	"testing"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/throw"
)

func TestPlaceKeepsItsParts(t *testing.T) {
	const method meta.Near[meta.Method] = 1<<31 - 8
	for _, bci := range []int{0, 1, math.MaxUint16} {
		p := placeOf(method, bci)
		if p&belowHidden != 0 {
			t.Errorf("bci %d sets the mark", bci)
		}
		if p |= belowHidden; meta.NearTo(p.method()) != method || p.bci() != bci {
			t.Errorf("bci %d: got %p and %d", bci, p.method(), p.bci())
		}
	}
}

func TestDescribe(t *testing.T) {
	if describe(throw.ErrHeapFull) != throw.ErrHeapFull {
		t.Error("a full heap is no longer recognized")
	}
	if got, want := describe(io.EOF).Error(), "java.lang.InternalError: EOF"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
