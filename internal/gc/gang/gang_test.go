package gang

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// splitter counts the leaves of a binary tree, whose items are the heights of subtrees.
type splitter struct {
	items    []Item
	leaves   int
	stepping *atomic.Int32
	raced    bool
}

func (s *splitter) Stack() *[]Item { return &s.items }

func (s *splitter) Step(shared bool) {
	s.raced = s.stepping.Add(1) > 1 && !shared || s.raced
	defer s.stepping.Add(-1)
	height := s.items[len(s.items)-1]
	if s.items = s.items[:len(s.items)-1]; height == 0 {
		s.leaves++
	} else {
		s.items = append(s.items, height-1, height-1)
	}
}

func countLeaves(count, height int) (workers []*splitter) {
	stepping := new(atomic.Int32)
	for range count {
		workers = append(workers, &splitter{stepping: stepping})
	}
	workers[0].items = []Item{Item(height)}
	Drain(workers)
	return workers
}

func TestDrainDoesEachItemOnce(t *testing.T) {
	SetHeadStart(0)
	rapid.Check(t, func(t *rapid.T) {
		height, leaves := rapid.IntRange(0, 13).Draw(t, "height"), 0
		for _, w := range countLeaves(rapid.IntRange(1, 8).Draw(t, "workers"), height) {
			if leaves += w.leaves; w.raced {
				t.Fatal("a step that was not shared overlapped another")
			}
		}
		if leaves != 1<<height {
			t.Fatalf("got %d leaves, want %d", leaves, 1<<height)
		}
	})
}

func TestShortWorkWakesNoHelper(t *testing.T) {
	SetHeadStart(time.Hour)
	if got := countLeaves(4, 12)[0].leaves; got != 1<<12 {
		t.Errorf("the caller did only %d leaves", got)
	}
}

// The first call can return only if a helper makes the second.
func TestEachUsesHelpers(t *testing.T) {
	SetHeadStart(0)
	var second sync.WaitGroup
	second.Add(1)
	var sum atomic.Int64
	Each(3, 100, func(i int) {
		switch sum.Add(int64(i)); i {
		case 0:
			second.Wait()
		case 1:
			second.Done()
		}
	})
	if sum.Load() != 99*100/2 {
		t.Errorf("the numbers add up to %d", sum.Load())
	}
}
