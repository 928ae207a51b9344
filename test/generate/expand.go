package generate

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// A rule is Java with holes. First, each of these stands for the same thing throughout one use of the rule:
//
//	%T %U      a numeric type            %N   int or long        %F   float or double
//	%P         a primitive type          %V   any type that a variable may have
//	%a to %e   a fresh name              %K   a small positive number
//
// Then each of these is filled on its own:
//
//	${a b _}           one of the words, where _ is nothing
//	$int $Cell ...     an expression of exactly that type, or one of the other keys of the table of expressions
//	$place(int)        something to assign to
//	$leaf(int)         a variable or a literal
//	$closed(int)       an expression that a lambda or a local class may hold
//	$let(int x)        nothing, but the rest of the rule may read x, which never changes
//	$count(int x)      the same for a variable that only the rule changes
//	$var(int x)        the same for a variable that anything may change
//	$block             some statements
//	$body(label)       the same, as the body of a loop that runs as often as the rule's cost says
//	$label $result     the label of a loop around here, and the type that the method returns
type rule struct {
	odds int
	cost int // roughly, in simple statements
	text string
}

// maxWeight bounds how often a statement runs in one call of a test method, times its cost.
const maxWeight = 100

type access uint8

const (
	constant access = iota
	counter
	assignable
)

type variable struct {
	name, kind string
	access     access
}

type generator struct {
	*rand.Rand
	expressions map[string][]rule
	statements  []rule
	names       int

	scope  []variable
	labels []string
	result string
	weight int // how often the code that is being written runs
	budget int // statements that the method may still get
	depth  int // levels that the expression may still get
}

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

// chooseRules gives each program its own mix, since a feature that is everywhere hides the bugs that need its absence.
func (g *generator) chooseRules() {
	vary := func(rules []rule) []rule {
		rules = slices.Clone(rules)
		for i := 1; i < len(rules); i++ {
			rules[i].odds *= pick(g, []int{0, 1, 1, 3})
		}
		return rules
	}
	g.expressions, g.statements = expressions(), vary(statements)
	for _, kind := range slices.Sorted(maps.Keys(g.expressions)) {
		g.expressions[kind] = vary(g.expressions[kind])
	}
}

func (g *generator) begin(weight, budget int, scope ...variable) {
	g.weight, g.budget, g.depth, g.scope = weight, budget, 2, scope
}

// choose picks a rule that is affordable here. The first always is.
func (g *generator) choose(rules []rule) rule {
	chosen, total := rules[0], 0
	for _, r := range rules {
		if r.odds > 0 && r.cost*g.weight <= maxWeight && (len(g.labels) > 0 || !strings.Contains(r.text, "$label")) {
			if total += r.odds; g.IntN(total) < r.odds {
				chosen = r
			}
		}
	}
	return chosen
}

func (g *generator) fresh() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

var (
	parameter = regexp.MustCompile(`%[TUNFPVKa-e]`)
	hole      = regexp.MustCompile(`\$\{[^}]*\}|\$(place|leaf|closed|let|count|var|body)\([^)]*\)|\$[A-Za-z]+`)
	domains   = map[string][]string{"%T": numbers, "%U": numbers, "%N": {"int", "long"}, "%F": {"float", "double"},
		"%P": primitives, "%V": valueTypes, "%K": {"1", "1", "2", "3", "4", "5", "7", "8"}}
)

func (g *generator) expand(text string) string { return g.apply(rule{text: text}) }

func (g *generator) apply(r rule) string {
	bound := map[string]string{}
	text := parameter.ReplaceAllStringFunc(r.text, func(p string) string {
		if bound[p] == "" {
			if bound[p] = g.fresh(); domains[p] != nil {
				bound[p] = pick(g, domains[p])
			}
		}
		return bound[p]
	})
	outer := g.scope
	defer func() { g.scope = outer }()
	return hole.ReplaceAllStringFunc(text, func(h string) string { return g.fill(h[1:], r.cost) })
}

func (g *generator) fill(hole string, cost int) string {
	if hole[0] == '{' {
		return strings.TrimPrefix(pick(g, strings.Fields(hole[1:len(hole)-1])), "_")
	}
	name, argument, _ := strings.Cut(strings.TrimSuffix(hole, ")"), "(")
	switch name {
	case "let", "count", "var":
		kind, v, _ := strings.Cut(argument, " ")
		g.scope = append(g.scope, variable{v, kind, map[string]access{"let": constant, "count": counter, "var": assignable}[name]})
		return ""
	case "place":
		if v := g.variable(argument, assignable); v != "" && g.IntN(3) > 0 {
			return v
		}
		return g.expression(argument + "Place")
	case "leaf":
		return g.leaf(argument)
	case "closed":
		outer := g.scope
		defer func() { g.scope = outer }()
		g.scope = slices.DeleteFunc(slices.Clone(outer), func(v variable) bool { return v.access != constant })
		return g.expression(argument)
	case "body":
		g.labels, g.weight = append(g.labels, argument), g.weight*cost
		defer func() { g.labels, g.weight = g.labels[:len(g.labels)-1], g.weight/cost }()
		return g.block(1 + g.IntN(3))
	case "block":
		return g.block(1 + g.IntN(2))
	case "label":
		return pick(g, g.labels)
	case "result":
		return g.result
	default:
		return g.expression(name)
	}
}

// variable returns a variable in scope, more often a recent one, or "".
func (g *generator) variable(kind string, least access) (name string) {
	for _, v := range g.scope {
		if v.kind == kind && v.access >= least && (name == "" || g.IntN(5) < 2) {
			name = v.name
		}
	}
	return name
}

func (g *generator) leaf(kind string) string {
	if v := g.variable(kind, constant); v != "" && g.IntN(5) > 0 {
		return v
	}
	return g.expand(g.expressions[kind][0].text)
}

func (g *generator) expression(kind string) string {
	rules := g.expressions[kind]
	if rules == nil {
		panic("generate: no rule for $" + kind)
	}
	if g.depth <= 0 || g.variable(kind, constant) != "" && g.IntN(3) == 0 {
		return g.leaf(kind)
	}
	g.depth--
	defer func() { g.depth++ }()
	return g.apply(g.choose(rules))
}

// block writes statements and declarations. What it declares reaches the checksum at its end, unless it is left to die.
func (g *generator) block(length int) (out string) {
	outer := g.scope
	defer func() { g.scope = outer }()
	declarations := g.IntN(3)
	if g.weight == 1 && length > 3 {
		declarations = pick(g, []int{3, 5, 8, 24}) // the most leaves no register free
	}
	for range declarations {
		v := variable{g.fresh(), pick(g, valueTypes), pick(g, []access{constant, assignable, assignable})}
		g.depth = 1 + g.IntN(2)
		out += fmt.Sprintf("%s %s = %s;\n", v.kind, v.name, g.expression(v.kind))
		g.scope = append(g.scope, v)
	}
	for i := 0; i < length && (i == 0 || g.budget > 0); i++ {
		r := g.statements[0]
		if g.budget--; g.budget >= 0 {
			r = g.choose(g.statements)
		}
		g.depth = 1 + g.IntN(3)
		out += g.apply(r) + "\n"
	}
	for _, v := range g.scope[len(outer):] {
		if g.IntN(6) > 0 {
			out += fmt.Sprintf("h = mix(h, %s);\n", v.name)
		}
	}
	return out
}
