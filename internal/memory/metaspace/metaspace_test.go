package metaspace

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

func initialize(t *testing.T, limit uint64) {
	t.Helper()
	if err := Init(limit); err != nil {
		t.Fatal(err)
	}
}

func TestBlocksAreZeroedAlignedAndSeparate(t *testing.T) {
	initialize(t, 0)
	rapid.Check(t, func(t *rapid.T) {
		var arenas [2]Arena
		defer arenas[0].Release()
		defer arenas[1].Release()
		var blocks [][]byte
		for i, size := range rapid.SliceOfN(rapid.IntRange(1, 100*raw.KiB), 1, 50).Draw(t, "sizes") {
			alignment := 1 << rapid.IntRange(0, 10).Draw(t, "alignment")
			a := arenas[i%2].Alloc(size, alignment)
			block := raw.Bytes(a, size)
			if int(a)%alignment != 0 || a+raw.Address(size) > raw.NearLimit || slices.Max(block) != 0 {
				t.Fatalf("a bad block at %#x", a)
			}
			copy(block, bytes.Repeat([]byte{byte(i + 1)}, size))
			blocks = append(blocks, block)
		}
		for i, block := range blocks {
			if bytes.Count(block, []byte{byte(i + 1)}) != len(block) {
				t.Fatalf("block %d was overwritten", i)
			}
		}
	})
}

func TestReleaseMakesRoom(t *testing.T) {
	initialize(t, raw.MiB)
	var a Arena
	a.Alloc(raw.MiB, 8)
	_, committed, _ := Usage()
	if err := Room(1); !errors.Is(err, ErrFull) {
		t.Errorf("Room at the limit: %v", err)
	}
	a.Release()
	if err := Room(raw.MiB); err != nil {
		t.Errorf("Room after a release: %v", err)
	}
	defer a.Release()
	a.Alloc(raw.MiB/2, 8)
	if used, now, _ := Usage(); used != raw.MiB/2 || now != committed {
		t.Errorf("used %d and committed %d, want %d and %d", used, now, raw.MiB/2, committed)
	}
}

func TestCopiesLiveInTheArena(t *testing.T) {
	initialize(t, 0)
	var a Arena
	defer a.Release()
	numbers := Clone(&a, []int{1, 2})
	if !slices.Equal(numbers, []int{1, 2}) || raw.AddressOfSlice(numbers) >= raw.NearLimit {
		t.Errorf("Clone gives %v at %p", numbers, numbers)
	}
	if s, empty := String(&a, "kopi"), String(&a, ""); s != "kopi" || empty != "" {
		t.Errorf("String gives %q and %q", s, empty)
	}
}

func TestSmallChunksServeLargeOnes(t *testing.T) {
	initialize(t, 0)
	for _, size := range []int{raw.MiB, 4 * raw.MiB, 16 * raw.MiB} {
		var a Arena
		for range Capacity / 2 / size {
			a.Alloc(size, 8)
		}
		a.Release()
	}
	if used, _, _ := Usage(); used != 0 {
		t.Errorf("%d bytes are still in use", used)
	}
}

func TestFreedBlocksServeAgain(t *testing.T) {
	initialize(t, 0)
	rapid.Check(t, func(t *rapid.T) {
		var a Arena
		defer a.Release()
		sizes := rapid.SliceOfN(rapid.IntRange(1, 5000), 1, 30).Draw(t, "sizes")
		blocks, total := make([][]byte, len(sizes)), 0
		for round := range 40 * len(sizes) {
			i := round % len(sizes)
			if bytes.Count(blocks[i], []byte{byte(i + 1)}) != len(blocks[i]) {
				t.Fatalf("block %d was overwritten", i)
			}
			Free(&a, &blocks[i])
			if blocks[i] = Make[byte](&a, sizes[i]); slices.Max(blocks[i]) != 0 {
				t.Fatalf("block %d is not zeroed", i)
			}
			copy(blocks[i], bytes.Repeat([]byte{byte(i + 1)}, sizes[i]))
			total += sizes[i]
		}
		if live := total / 40; a.size > 8*live+4*smallestChunk {
			t.Fatalf("%d live bytes take %d", live, a.size)
		}
	})
}
