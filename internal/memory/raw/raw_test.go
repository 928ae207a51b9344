package raw

import (
	"bytes"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func mapped(t *testing.T, mapper func(int, Protection) (Address, error), size int) Address {
	t.Helper()
	a, err := mapper(size, ReadWrite)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := Unmap(a, size); err != nil {
			t.Error(err)
		}
	})
	return a
}

func TestMappingsKeepToTheirRanges(t *testing.T) {
	const size = 20 * MiB
	if a, b := mapped(t, MapNear, size), mapped(t, MapNear, size); b+size > a || a+size > NearLimit {
		t.Errorf("near mappings at %#x and %#x", a, b)
	}
	if a, b := mapped(t, MapHeap, size), mapped(t, MapHeap, size); a < NearLimit || a+size > b || b+size > HeapLimit {
		t.Errorf("heap mappings at %#x and %#x", a, b)
	}
	if _, err := MapHeap(int(HeapLimit), NoAccess); err == nil || !strings.Contains(err.Error(), "no free range") {
		t.Errorf("a heap that can't fit: %v", err)
	}
}

func TestDiscardZeroesExactlyItsRange(t *testing.T) {
	a := mapped(t, Map, 4*PageSize)
	for _, r := range [][2]int{{0, 0}, {5, 9}, {0, PageSize}, {PageSize - 1, 2}, {100, 3 * PageSize}} {
		want := bytes.Repeat([]byte{1}, 4*PageSize)
		copy(Bytes(a, len(want)), want)
		clear(want[r[0]:][:r[1]])
		if Discard(a+Address(r[0]), r[1]); !bytes.Equal(Bytes(a, len(want)), want) {
			t.Errorf("discarding %d bytes at %d", r[1], r[0])
		}
	}
}

func TestViews(t *testing.T) {
	a := mapped(t, Map, PageSize)
	copy(Bytes(a, 4), "kopi")
	if got := *At[uint32](a); got != 0x69706f6b {
		t.Errorf("At = %#x", got)
	}
	if CString(a) != "kopi" || CString(0) != "" || String(Bytes(a, 2)) != "ko" {
		t.Errorf("strings: %q, %q, %q", CString(a), CString(0), String(Bytes(a, 2)))
	}
	if got := AddressOfSlice(Slice[uint32](a, 4)[3:]); got != a+12 {
		t.Errorf("the address of element 3 is %#x, want %#x", got, a+12)
	}
	if got := [...]int{AlignUp(0, 8), AlignUp(1, 8), AlignUp(8, 8)}; got != [...]int{0, 8, 8} {
		t.Errorf("AlignUp gives %v", got)
	}
}

func TestWaitEnds(t *testing.T) {
	var word atomic.Uint32
	Wait(&word, 1, Forever)
	Wait(&word, 0, time.Millisecond)
	woken := make(chan uint32)
	go func() {
		for word.Load() == 0 {
			Wait(&word, 0, Forever)
		}
		woken <- word.Load()
	}()
	Wait(&word, 0, time.Millisecond)
	word.Store(7)
	WakeAll(&word)
	if got := <-woken; got != 7 {
		t.Errorf("the waiter saw %d", got)
	}
}

func TestPlacementOnAKernelThatOnlyTakesHints(t *testing.T) {
	defer func(flag int) { noReplace = flag }(noReplace)
	noReplace = 0
	first, second := mapped(t, MapNear, MiB), mapped(t, MapNear, MiB)
	if first == second || max(first, second) >= NearLimit || MapAt(first, MiB, ReadWrite) == nil {
		t.Errorf("mapped %#x and %#x, or the first twice", first, second)
	}
}
