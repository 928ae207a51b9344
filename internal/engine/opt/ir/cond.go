package ir

// Cond is a test of two values.
type Cond uint8

// The conditions, each beside its opposite.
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

// IsInteger reports whether the condition compares integers or references.
func (c Cond) IsInteger() bool { return c <= BelowEq }

// Mirror returns the integer condition that holds with the values swapped.
func (c Cond) Mirror() Cond {
	return [...]Cond{Eq, Ne, Gt, Le, Lt, Ge, Above, BelowEq, Below, AboveEq}[c]
}
