package ir

import (
	"math"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/memory/object"
)

// Interval is a range of integers, with both ends.
type Interval struct{ Low, High int64 }

// Within reports whether the interval lies between two bounds.
func (r Interval) Within(low, high int64) bool { return r.Low >= low && r.High <= high }

// KindRange returns the values that an integer kind holds.
func KindRange(kind classfile.Kind) Interval {
	switch kind {
	case classfile.Boolean:
		return Interval{0, math.MaxUint8}
	case classfile.Byte:
		return Interval{math.MinInt8, math.MaxInt8}
	case classfile.Char:
		return Interval{0, math.MaxUint16}
	case classfile.Short:
		return Interval{math.MinInt16, math.MaxInt16}
	case classfile.Long:
		return Interval{math.MinInt64, math.MaxInt64}
	default:
		return Interval{math.MinInt32, math.MaxInt32}
	}
}

// Range returns an interval that holds an integer value.
func (g *Graph) Range(v Value) Interval { return g.rangeOf(v, 5) }

func (g *Graph) rangeOf(v Value, depth int) Interval {
	n := g.At(v)
	all := KindRange(n.Type.Kind())
	switch {
	case n.Op == Const:
		return Interval{n.Aux, n.Aux}
	case n.Op == Length:
		return Interval{0, object.MaxLength}
	case n.Op == Load || n.Op == LoadElement || n.Op == LoadRaw || n.Op == Narrow:
		return KindRange(n.Kind)
	case n.Op == LeadingZeros || n.Op == TrailingZeros || n.Op == BitCount:
		return Interval{0, 64}
	case n.Op == Sign:
		return Interval{-1, 1}
	case n.Is(NonNegative):
		return Interval{0, all.High}
	case depth == 0:
		return all
	}
	arg := func(i int) Interval { return g.rangeOf(g.Arg(v, i), depth-1) }
	r := all
	switch n.Op {
	case Pi:
		r = arg(0)
	case Guard:
		if r = arg(2); g.Root(g.Arg(v, 0)) == g.Root(v) {
			r = narrowed(r, n.Cond, arg(1))
		}
	case Select:
		x, y := arg(2), arg(3)
		r = Interval{min(x.Low, y.Low), max(x.High, y.High)}
	case Convert:
		if !g.At(g.Arg(v, 0)).Type.IsFloat() {
			r = arg(0)
		}
	case Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Ushr, Min, Max:
		r = combine(n.Op, n.Type, arg(0), arg(1))
	}
	if !r.Within(all.Low, all.High) || r.Low > r.High {
		return all
	}
	return r
}

func narrowed(r Interval, c Cond, bound Interval) Interval {
	switch {
	case c == Below && bound.Low >= 0:
		return Interval{max(r.Low, 0), min(r.High, bound.High-1)}
	case c == Ge:
		return Interval{max(r.Low, bound.Low), r.High}
	default:
		return r
	}
}

// combine returns the range of an operation's exact result, which its type may not hold.
func combine(op Op, t Type, a, b Interval) Interval {
	const small = 1 << 31 // sums and products of these fit in 64 bits
	isSmall, count := a.Within(-small, small) && b.Within(-small, small), b.Low&(t.bits()-1)
	isConst := b.Low == b.High
	switch {
	case op == Add && isSmall:
		return Interval{a.Low + b.Low, a.High + b.High}
	case op == Sub && isSmall:
		return Interval{a.Low - b.High, a.High - b.Low}
	case op == Mul && isSmall && a.Low >= 0 && b.Low >= 0:
		return Interval{a.Low * b.Low, a.High * b.High}
	case op == Div && isConst && b.Low > 0:
		return Interval{a.Low / b.Low, a.High / b.Low}
	case op == Rem && a.Low >= 0 && b.Low >= 0:
		return Interval{0, min(a.High, b.High-1)}
	case op == Rem && b.Low > 0:
		return Interval{1 - b.High, b.High - 1}
	case op == And && a.Low >= 0 && b.Low >= 0:
		return Interval{0, min(a.High, b.High)}
	case op == And && (a.Low >= 0 || b.Low >= 0):
		if a.Low >= 0 {
			return Interval{0, a.High}
		}
		return Interval{0, b.High}
	case (op == Or || op == Xor) && isSmall && a.Low >= 0 && b.Low >= 0:
		return Interval{0, a.High + b.High}
	case op == Shl && isConst && isSmall && count < 31:
		return Interval{a.Low << count, a.High << count}
	case op == Shr && isConst, op == Ushr && isConst && a.Low >= 0:
		return Interval{a.Low >> count, a.High >> count}
	case op == Ushr && isConst && count > 0:
		return Interval{0, int64(t.unsigned(-1) >> count)}
	case op == Min:
		return Interval{min(a.Low, b.Low), min(a.High, b.High)}
	case op == Max:
		return Interval{max(a.Low, b.Low), max(a.High, b.High)}
	default:
		return KindRange(classfile.Long)
	}
}

// Canonical rewrites a test so that a constant is on the right, and so that it looks through a Select or a Sign.
func (g *Graph) Canonical(c Cond, a, b Value) (Cond, Value, Value) {
	if !c.IsInteger() {
		return c, a, b
	}
	if g.At(a).Op.IsConstant() && !g.At(b).Op.IsConstant() {
		c, a, b = c.Mirror(), b, a
	}
	right, isConst := g.ConstOf(b)
	if !isConst {
		return c, a, b
	}
	root := g.Root(a)
	n, args := g.At(root), g.Args(root)
	switch n.Op {
	case Select:
		x, xConst := g.ConstOf(args[2])
		if y, ok := g.ConstOf(args[3]); ok && xConst && holds(c, x, right) != holds(c, y, right) {
			if holds(c, x, right) {
				return n.Cond, args[0], args[1]
			}
			return n.Cond.Not(), args[0], args[1]
		}
	case Sign:
		if right != 0 || c.IsUnsigned() {
			break
		}
		if !g.At(args[0]).Type.IsFloat() {
			return g.Canonical(c, args[0], args[1])
		}
		// A test that holds for NaN is the opposite of one that doesn't.
		flip := holds(c, n.Aux, 0)
		if c = c.NotIf(flip); c == Lt || c == Le {
			return [...]Cond{Lt: FloatGt, Le: FloatGe}[c].NotIf(flip), args[1], args[0]
		}
		return [...]Cond{Eq: FloatEq, Gt: FloatGt, Ge: FloatGe}[c].NotIf(flip), args[0], args[1]
	case Xor: // a negated boolean
		if c.IsEquality() && g.At(args[1]).Op == Const {
			return g.Canonical(c, args[0], g.Const(n.Type, right^g.At(args[1]).Aux))
		}
	}
	return c, a, b
}

// holds tests two constants. Sign extension keeps the unsigned order of ints.
func holds(c Cond, a, b int64) bool {
	return [...]bool{Eq: a == b, Lt: a < b, Gt: a > b, Below: uint64(a) < uint64(b), Above: uint64(a) > uint64(b)}[c.Positive()] == c.IsPositive()
}

// Decide reports whether a test always or never holds.
func (g *Graph) Decide(c Cond, a, b Value) (result, known bool) {
	if !c.IsPositive() {
		result, known = g.Decide(c.Not(), a, b)
		return !result, known
	}
	switch {
	case c.IsObjectTest():
		return g.decideType(c, a, b)
	case c == Subtype:
		if x, y := g.ClassAt(a), g.ClassAt(b); x != nil && y != nil {
			return x.IsSubtypeOf(y), true
		}
		return true, g.Root(a) == g.Root(b)
	case c.IsOverflowTest():
		limit := int64(math.MaxInt32 / 2)
		if g.At(a).Type == Long {
			limit = 1 << 31
		} else if c == ProductFits {
			limit = math.MaxInt16
		}
		return true, g.Range(a).Within(-limit, limit) && g.Range(b).Within(-limit, limit)
	case c.IsFloat():
		x, xConst := g.floatOf(a)
		y, yConst := g.floatOf(b)
		return [...]bool{FloatEq: x == y, FloatGt: x > y, FloatGe: x >= y}[c], xConst && yConst
	case g.Root(a) == g.Root(b):
		return c == Eq, true
	case g.At(a).Type == Ref || g.ClassAt(b) != nil:
		return false, g.Distinct(a, b)
	}
	x, y := g.Range(a), g.Range(b)
	if c == Gt || c == Above {
		c, x, y = c.Mirror(), y, x
	}
	switch {
	case x.Low == x.High && y.Low == y.High:
		return holds(c, x.Low, y.Low), true
	case c == Eq:
		return false, x.High < y.Low || y.High < x.Low
	case c == Below && (x.Low < 0 || y.Low < 0):
		return false, false
	default:
		return x.High < y.Low, x.High < y.Low || x.Low >= y.High
	}
}

// Distinct reports whether two references, or two class pointers, can't be the same.
func (g *Graph) Distinct(a, b Value) bool {
	x, y := g.At(g.Root(a)), g.At(g.Root(b))
	isFresh := func(n *Node) bool { return n.Op == New || n.Op == NewArray }
	isOlder := func(n *Node) bool { return isFresh(n) || n.Op == Param || n.Op == Object }
	switch {
	case x == y:
		return false
	case x.Op.IsConstant() && y.Op.IsConstant():
		return true
	case y.Op == Const:
		return g.At(a).Is(NonNull)
	case x.Op == Const:
		return g.At(b).Is(NonNull)
	case y.Op == ClassConst && x.Op == ClassOf:
		known := g.At(g.Arg(g.Root(a), 0)).Class.Get()
		return known != nil && !g.ClassAt(b).IsSubtypeOf(known)
	default:
		return isFresh(x) && isOlder(y) || isFresh(y) && isOlder(x)
	}
}

func (g *Graph) decideType(c Cond, a, class Value) (result, known bool) {
	n, wanted := g.At(a), g.ClassAt(class)
	if g.IsConst(a, 0) {
		return c == Castable, true
	}
	if wanted == nil {
		return false, false
	}
	has := n.Class.Get()
	if wanted.Super == nil && !wanted.IsPrimitive() || has != nil && has.IsSubtypeOf(wanted) {
		return true, c == Castable || n.Is(NonNull)
	}
	unrelated := has != nil && (n.Is(Exact) || !has.Bottom().IsInterface() && !wanted.Bottom().IsInterface() && !wanted.IsSubtypeOf(has))
	return false, unrelated && (c == Instance || n.Is(NonNull))
}

// Learn returns what is known of the subject of a test once it holds: the subject, or 0, and the facts for its Pi.
func (g *Graph) Learn(c Cond, a, b Value) (subject Value, facts Node) {
	class := g.ClassAt(b)
	if root := g.Root(a); c == Eq && class != nil && g.At(root).Op == ClassOf {
		return g.Arg(root, 0), Node{Type: Ref, Class: g.At(g.Root(b)).Named(), Flags: NonNull | Exact}
	}
	n := g.At(a)
	facts = Node{Type: n.Type, Class: n.Class, Flags: n.Flags & (NonNull | Exact)}
	switch {
	case c == Ne && n.Type == Ref && g.IsConst(b, 0):
		facts.Flags |= NonNull
	case c == Instance || c == Castable:
		if c == Instance {
			facts.Flags |= NonNull
		}
		if has := n.Class.Get(); class != nil && !n.Is(Exact) && (has == nil || class.IsSubtypeOf(has)) {
			facts.SetClass(class)
		}
	default:
		return 0, facts
	}
	return a, facts
}

// SetClass says that a reference is null or an instance of a class.
func (n *Node) SetClass(c *meta.Class) {
	if n.Class = meta.NearTo(c); IsLeaf(c) {
		n.Flags |= Exact
	}
}

// Meet gives a phi what is known of all the values.
func (g *Graph) Meet(phi Value, values []Value) {
	n := g.At(phi)
	if n.Type != Ref {
		return
	}
	flags, class, first := NonNull|Exact, meta.Near[meta.Class](0), true
	for _, v := range values {
		switch in := g.At(v); {
		case g.Root(v) == phi:
		case g.IsConst(v, 0):
			flags &^= NonNull
		case first || in.Class == class:
			flags, class, first = flags&in.Flags, in.Class, false
		default:
			flags, class = flags&in.Flags&NonNull, 0
		}
	}
	if n.Flags, n.Class = flags, class; class == 0 {
		n.Flags &^= Exact
	}
}
