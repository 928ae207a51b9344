package management

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestCyclesHoldExactlyTheNodesThatReachThemselves(t *testing.T) {
	type node struct{ next *node }
	rapid.Check(t, func(t *rapid.T) {
		nodes := make([]*node, rapid.IntRange(1, 12).Draw(t, "nodes"))
		for i := range nodes {
			nodes[i] = new(node)
		}
		for _, n := range nodes {
			n.next = rapid.SampledFrom(append([]*node{nil}, nodes...)).Draw(t, "next")
		}
		found, want := inCycles(nodes, func(n *node) *node { return n.next }), 0
		for i, n := range nodes {
			at := n.next
			for steps := 0; at != nil && at != n && steps < len(nodes); steps++ {
				at = at.next
			}
			if at == n {
				want++
			}
			if slices.Contains(found, n) != (at == n) {
				t.Fatalf("node %d is in a cycle: %v, but the result disagrees", i, at == n)
			}
		}
		if len(found) != want {
			t.Fatalf("found %d nodes, want %d", len(found), want)
		}
	})
}
