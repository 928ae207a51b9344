package ir

// Cond is a test of two values.
type Cond uint8

// The conditions. Each is followed by its opposite, and each family is one run. Only this file relies on that.
const (
	Eq Cond = iota
	Ne
	Lt
	Ge
	Gt
	Le
	Below // unsigned, as the next three
	AboveEq
	Above
	BelowEq
	FloatEq // false for NaN, as FloatGt and FloatGe are
	FloatNe
	FloatGt
	FloatNotGt
	FloatGe
	FloatNotGe
	SumFits // the exact result fits the type, as for the next two
	SumOverflows
	DifferenceFits
	DifferenceOverflows
	ProductFits
	ProductOverflows
	Subtype // of two classes
	NotSubtype
	Instance // (object, class) as instanceof
	NotInstance
	Castable // as checkcast
	NotCastable
)

func (c Cond) String() string {
	return [...]string{"==", "!=", "<", ">=", ">", "<=", "<u", ">=u", ">u", "<=u", "==f", "!=f", ">f", "!>f", ">=f", "!>=f",
		"+fits", "!+fits", "-fits", "!-fits", "*fits", "!*fits", "subtype", "!subtype",
		"instanceof", "!instanceof", "castable", "!castable"}[c]
}

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

// NotIf returns the opposite condition if flip is set, and else the same.
func (c Cond) NotIf(flip bool) Cond {
	if flip {
		return c.Not()
	}
	return c
}

// Positive returns the first of the condition and its opposite.
func (c Cond) Positive() Cond { return c &^ 1 }

// IsPositive reports whether the condition comes before its opposite.
func (c Cond) IsPositive() bool { return c == c.Positive() }

// IsInteger reports whether the condition compares integers or references.
func (c Cond) IsInteger() bool { return c <= BelowEq }

// IsEquality reports whether the condition is Eq or Ne.
func (c Cond) IsEquality() bool { return c.Positive() == Eq }

// IsUnsigned reports whether the condition orders integers as unsigned.
func (c Cond) IsUnsigned() bool { return c >= Below && c <= BelowEq }

// IsFloat reports whether the condition compares floats or doubles.
func (c Cond) IsFloat() bool { return c >= FloatEq && c <= FloatNotGe }

// IsOverflowTest reports whether the condition asks if an exact result fits its type.
func (c Cond) IsOverflowTest() bool { return c >= SumFits && c <= ProductOverflows }

// IsTypeTest reports whether the condition tests a class or an object against a class.
func (c Cond) IsTypeTest() bool { return c >= Subtype }

// IsObjectTest reports whether the condition tests an object, which may be null, against a class.
func (c Cond) IsObjectTest() bool { return c >= Instance }

// Mirror returns the integer condition that holds with the values swapped.
func (c Cond) Mirror() Cond {
	return [...]Cond{Eq, Ne, Gt, Le, Lt, Ge, Above, BelowEq, Below, AboveEq}[c]
}
