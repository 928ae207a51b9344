package lower

import (
	. "github.com/kopi-jvm/kopi/internal/engine/asm"
	. "github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
)

var conditions = [...]Condition{
	ir.Eq: Equal, ir.Ne: NotEqual, ir.Lt: Less, ir.Ge: GreaterOrEqual, ir.Gt: Greater, ir.Le: LessOrEqual,
	ir.Below: Below, ir.AboveEq: AboveOrEqual, ir.Above: Above, ir.BelowEq: BelowOrEqual,
	ir.FloatGt: Above, ir.FloatNotGt: BelowOrEqual, ir.FloatGe: AboveOrEqual, ir.FloatNotGe: Below,
	ir.SumFits: NoOverflow, ir.DifferenceFits: NoOverflow, ir.ProductFits: NoOverflow,
	ir.SumOverflows: Overflow, ir.DifferenceOverflows: Overflow, ir.ProductOverflows: Overflow,
}

// setsFlags reports whether one of the processor's conditions stands for a test.
func setsFlags(c ir.Cond) bool { return c.IsInteger() || c.IsFloat() && c.Positive() != ir.FloatEq }

// comparison finds places for a test's operands, and returns what compares them.
func (l *Lowerer) comparison(args []ir.Value) func() {
	w, right := l.width(args[0]), l.second(args[1])
	left := l.second(args[0])
	if l.g.At(args[0]).Type.IsFloat() {
		left = l.use(args[0])
		return func() { l.CompareFloats(w, left, right) }
	}
	if left.IsImm() || left.IsMemory() && right.IsMemory() {
		left = l.use(args[0])
	}
	return func() { l.Compare(w, left, right) }
}

// test finds places for the operands of a node's test. It returns what jumps if that test, or its opposite, holds.
func (l *Lowerer) test(n *ir.Node, args []ir.Value) func(ir.Cond, Label) {
	if n.Cond.IsTypeTest() {
		return l.typeTest(n, args)
	}
	if n.Cond.IsOverflowTest() {
		w, left, right := l.width(args[0]), l.any(args[0]), l.second(args[1])
		return func(c ir.Cond, target Label) {
			l.Move(w, Scratch, left)
			l.Op([...]Operation{ir.SumFits: Add, ir.DifferenceFits: Sub, ir.ProductFits: Mul}[c.Positive()], w, Scratch, right)
			l.Branch(conditions[c], target)
		}
	}
	compare := l.comparison(args)
	return func(c ir.Cond, target Label) {
		switch compare(); c {
		case ir.FloatEq:
			unordered := l.NewLabel()
			l.Skip(Unordered, unordered)
			l.Branch(Equal, target)
			l.Bind(unordered)
		case ir.FloatNe:
			l.Branch(Unordered, target)
			l.Branch(NotEqual, target)
		default:
			l.Branch(conditions[c], target)
		}
	}
}

func (l *Lowerer) typeTest(n *ir.Node, args []ir.Value) func(ir.Cond, Label) {
	object, known, class, temporary := l.use(args[0]), l.g.ClassAt(args[1]), None, None
	if known == nil {
		class = l.use(args[1])
	}
	if known == nil || known.Depth < 0 {
		temporary = l.take(ir.Int, 0)
	}
	return func(c ir.Cond, target Label) {
		next := l.NewLabel()
		pass, fail := next, target
		if c.IsPositive() {
			pass, fail = target, next
		}
		if c.IsObjectTest() && !n.Is(ir.TestsObject) {
			if l.Test(W32, object, object); c.Positive() == ir.Castable {
				l.Branch(Equal, pass)
			} else {
				l.Branch(Equal, fail)
			}
		}
		if c.IsObjectTest() {
			l.LoadClass(Scratch, object)
		} else {
			l.Move(W32, Scratch, object)
		}
		if known != nil {
			l.CheckSubtypeOf(Scratch, known, temporary, fail)
		} else {
			l.CheckSubtype(Scratch, class, temporary, fail)
		}
		if pass != next {
			l.Jump(pass)
		}
		l.Bind(next)
	}
}

// choose emits a Select.
func (l *Lowerer) choose(v ir.Value, n *ir.Node, args []ir.Value) {
	yes, no, cond := args[2], args[3], n.Cond
	if !setsFlags(cond) {
		jumpIf, first, second := l.test(n, args), l.any(yes), l.any(no)
		r, done := l.take(n.Type, v), l.NewLabel()
		l.copy(v, r, first)
		jumpIf(cond, done)
		l.copy(v, r, second)
		l.Bind(done)
		l.define(v, r)
		return
	}
	compare := l.comparison(args)
	if l.g.IsConst(yes, 0) && l.g.IsConst(no, 1) || l.g.At(yes).Op.IsConstant() && !l.g.At(no).Op.IsConstant() || !l.outlasts(yes) && l.outlasts(no) && !l.g.At(yes).Op.IsConstant() {
		yes, no, cond = no, yes, cond.Not()
	}
	if l.g.IsConst(yes, 1) && l.g.IsConst(no, 0) {
		compare()
		l.Set(conditions[cond], l.result(v))
		return
	}
	source := l.any(yes)
	if source.IsImm() {
		source = l.use(yes)
	}
	r := l.own(no, v)
	compare()
	l.MoveIf(conditions[cond], width(n.Type), r, source)
	l.define(v, r)
}
