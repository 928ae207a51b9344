package ir

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Print writes the graph as text.
func (g *Graph) Print(w io.Writer) {
	for _, b := range g.Order {
		_, _ = fmt.Fprintf(w, "b%d: from %v to %v, runs %.3g, loop depth %d\n", b.ID, ids(b.Preds), ids(b.Succs), b.Freq, b.Depth())
		for _, v := range b.Nodes {
			_, _ = fmt.Fprintf(w, "  %s\n", g.Describe(v))
		}
	}
}

func ids(blocks []*Block) (ids []int) {
	for _, b := range blocks {
		ids = append(ids, b.ID)
	}
	return ids
}

func (g *Graph) name(v Value) string {
	switch n := g.At(v); n.Op {
	case Invalid:
		return "_"
	case Const:
		if f, _ := g.floatOf(v); n.Type.IsFloat() {
			return fmt.Sprint(f)
		}
		return fmt.Sprint(n.Aux)
	case ClassConst:
		return g.ClassAt(v).TypeName()
	case Object:
		return fmt.Sprintf("<%s>", n.Class.Get().TypeName())
	default:
		return fmt.Sprintf("v%d", v)
	}
}

// Describe spells one node.
func (g *Graph) Describe(v Value) string {
	n := g.At(v)
	var text strings.Builder
	fmt.Fprintf(&text, "v%d = %s %s", v, n.Op, n.Type)
	for _, arg := range g.Args(v) {
		text.WriteString(" " + g.name(arg))
	}
	switch {
	case n.Op.IsTest():
		text.WriteString(" " + n.Cond.String())
	case n.Op == Call && g.CallOf(n).Method != nil:
		text.WriteString(" " + g.CallOf(n).Method.String())
	case n.Op == VectorOp || n.Op == Reduce:
		text.WriteString(" " + n.ScalarOp().String())
	case n.Aux != 0:
		fmt.Fprintf(&text, " [%d]", n.Aux)
	}
	if n.Type == Ref && n.Class != 0 {
		text.WriteString(" : " + n.Class.Get().TypeName())
	}
	if s := &g.States[n.State]; n.State != 0 {
		fmt.Fprintf(&text, " @%s:%d", s.Method.Name(), s.BCI)
	}
	return text.String()
}

// Check returns the first broken invariant, or nil.
func (g *Graph) Check() (err error) {
	place := make([]int, len(g.Nodes))
	for _, b := range g.Order {
		for i, v := range b.Nodes {
			place[v] = i + 1
		}
	}
	for _, b := range g.Order {
		fail := func(v Value, what string) {
			if err == nil {
				err = fmt.Errorf("b%d, %s: %s", b.ID, g.Describe(v), what)
			}
		}
		for _, s := range b.Succs {
			if !slices.Contains(s.Preds, b) || len(b.Succs) > 1 && len(s.Preds) > 1 {
				fail(b.Last(), "an edge is one-sided or critical")
			}
		}
		phis := len(g.Phis(b))
		for i, v := range b.Nodes {
			n := g.At(v)
			if n.Block != b || n.Op.IsTerminator() != (i == len(b.Nodes)-1) || (n.Op == Phi) != (i < phis) || n.Op == Phi && len(g.Args(v)) != len(b.Preds) {
				fail(v, "misplaced")
				continue
			}
			operand := 0
			g.EachUse(v, func(used Value) {
				at, before := b, i+1
				if n.Op == Phi {
					at, before = b.Preds[operand], len(g.Nodes)
				}
				operand++
				if d := g.At(used); !d.Op.IsConstant() && d.Op != Virtual && (place[used] == 0 || !d.Block.Dominates(at) || d.Block == at && place[used] >= before) {
					fail(v, fmt.Sprintf("v%d is not defined before it", used))
				}
			})
		}
	}
	return err
}
