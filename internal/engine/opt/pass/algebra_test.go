package pass

import (
	"math"
	"math/big"
	"math/bits"
	"testing"

	"pgregory.net/rapid"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
)

// compute is what Java gives for an operation on integers.
func compute(op ir.Op, t ir.Type, kind classfile.Kind, a, b int64) int64 {
	width := int64(64)
	if t == ir.Int {
		width = 32
	}
	count, unsigned := b&(width-1), uint64(a)<<(64-width)>>(64-width)
	var r int64
	switch op {
	case ir.Div:
		r = a / b
	case ir.Rem:
		r = a % b
	case ir.Rotate:
		if r = int64(bits.RotateLeft64(unsigned, int(count))); t == ir.Int {
			r = int64(bits.RotateLeft32(uint32(a), int(count)))
		}
	case ir.MulHigh:
		r = new(big.Int).Rsh(new(big.Int).Mul(big.NewInt(a), big.NewInt(b)), 64).Int64()
	case ir.Narrow:
		r = map[classfile.Kind]int64{classfile.Byte: int64(int8(a)), classfile.Char: int64(uint16(a)), classfile.Short: int64(int16(a))}[kind]
	default:
		r = map[ir.Op]int64{ir.Add: a + b, ir.Sub: a - b, ir.Mul: a * b, ir.And: a & b, ir.Or: a | b, ir.Xor: a ^ b, ir.Shl: a << count, ir.Shr: a >> count,
			ir.Ushr: int64(unsigned >> count), ir.Min: min(a, b), ir.Max: max(a, b), ir.Neg: -a, ir.Convert: a}[op]
	}
	return r << (64 - width) >> (64 - width)
}

// valueOf evaluates a node. The tests keep a parameter's value in its Aux.
func valueOf(g *ir.Graph, v ir.Value) int64 {
	n, args := g.At(v), g.Args(v)
	if len(args) == 0 {
		return n.Aux
	}
	return compute(n.Op, n.Type, n.Kind, valueOf(g, args[0]), valueOf(g, args[len(args)-1]))
}

func number(t *rapid.T, of ir.Type) int64 {
	edges := []int64{0, 1, -1, 2, 7, 8, 31, 32, 255, 1 << 16, math.MaxInt32, math.MinInt32, 1 << 32, math.MaxInt64, math.MinInt64}
	return compute(ir.Convert, of, 0, rapid.OneOf(rapid.SampledFrom(edges), rapid.Int64(), rapid.Int64Range(-300, 300)).Draw(t, "number"), 0)
}

func TestFoldingRangesAndDecisionsAgreeWithJava(t *testing.T) {
	operations := []ir.Op{ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Rem, ir.And, ir.Or, ir.Xor, ir.Shl, ir.Shr, ir.Ushr, ir.Rotate, ir.Min, ir.Max}
	var g ir.Graph
	rapid.Check(t, func(t *rapid.T) {
		g.Reset(nil, -1)
		of := rapid.SampledFrom([]ir.Type{ir.Int, ir.Long}).Draw(t, "type")
		values := []ir.Value{g.New(ir.Node{Op: ir.Param, Type: of, Aux: number(t, of)}), g.New(ir.Node{Op: ir.Param, Type: of, Aux: number(t, of)})}
		operand := func() ir.Value {
			if rapid.IntRange(0, 2).Draw(t, "constant") == 0 {
				return g.Const(of, number(t, of))
			}
			return rapid.SampledFrom(values).Draw(t, "value")
		}
		for range 40 {
			n, x, y := ir.Node{Op: rapid.SampledFrom(operations).Draw(t, "op"), Type: of}, operand(), operand()
			args := []ir.Value{x, y}
			if (n.Op == ir.Div || n.Op == ir.Rem) && valueOf(&g, y) == 0 {
				n.Op, args = ir.Neg, args[:1]
			} else if of == ir.Int && rapid.IntRange(0, 9).Draw(t, "narrow") == 0 {
				n.Op, n.Kind, args = ir.Narrow, rapid.SampledFrom([]classfile.Kind{classfile.Byte, classfile.Char, classfile.Short}).Draw(t, "kind"), args[:1]
			}
			want := compute(n.Op, of, n.Kind, valueOf(&g, x), valueOf(&g, y))
			v := g.Emit(g.Entry, n, args...)
			if got, r := valueOf(&g, v), g.Range(v); got != want || want < r.Low || want > r.High {
				t.Fatalf("%s gives %d in %v, want %d", g.Describe(v), got, r, want)
			}
			values = append(values, v)

			other := valueOf(&g, y)
			for c, holds := range map[ir.Cond]bool{ir.Eq: want == other, ir.Lt: want < other, ir.Le: want <= other, ir.Below: uint64(want) < uint64(other), ir.BelowEq: uint64(want) <= uint64(other)} {
				if got, known := g.Decide(c, v, y); known && got != holds {
					t.Fatalf("%d %v %d is decided as %v", want, c, other, got)
				}
			}
		}
	})
}

func TestDivisionByAConstant(t *testing.T) {
	o := optimizer{Graph: new(ir.Graph)}
	rapid.Check(t, func(t *rapid.T) {
		for _, of := range []ir.Type{ir.Int, ir.Long} {
			o.Reset(nil, -1)
			divisor := number(t, of)
			if divisor < 2 {
				divisor = 3
			}
			for range 20 {
				x := number(t, of)
				if got := valueOf(o.Graph, o.quotient(o.Entry, o.New(ir.Node{Op: ir.Param, Type: of, Aux: x}), divisor)); got != x/divisor {
					t.Fatalf("%d / %d gives %d as %v", x, divisor, got, of)
				}
			}
		}
	})
}
