// Package generate writes random Java programs, on which tests compare the tiers with the JDK's own VM. It imports
// nothing of Kopi, and only tests import it.
//
// A seed always gives the same program, which ends soon and prints the same on every correct JVM: it never observes
// identity hashes, the bits of a NaN, inexact functions or the messages of exceptions. Support calls each of its test
// methods a few thousand times and prints a checksum for each. Every method takes n, the number of the call, and phase,
// which is 0 during warm-up. Later phases bring branches, types, nulls and exceptions that no profile has seen.
//
// The grammar is the tables in expressions.go and statements.go, whose notation expand.go describes.
package generate

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
)

// Support is the source of the class Support, which every program extends. Its main method takes the programs to run,
// as "P7", or single methods, as "P7.m2". It prints a line "P7.m2 checksum" for each method.
//
//go:embed Support.java
var Support string

//go:embed members.txt
var members string

const (
	testMethods = 5
	helpers     = 3
	receivers   = 5 // classes that implement Shape
	// helperCost is the weight at which helpers are written, so that their callers can afford them.
	helperCost = 10
)

// Name returns the name of a seed's class.
func Name(seed uint64) string { return fmt.Sprint("P", seed) }

// Program returns the source of a seed's class.
func Program(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.chooseRules()
	var out strings.Builder
	fmt.Fprintf(&out, "import java.lang.invoke.*;\nimport java.util.*;\n\npublic class %s extends Support {\n", Name(seed))
	out.WriteString(g.state())
	out.WriteString(g.hierarchy())
	for i := range helpers {
		out.WriteString(g.helper(i))
	}
	calls := ""
	for i := range testMethods {
		m := method{fmt.Sprint("m", i), "long", g.parameters(primitives, 5)}
		out.WriteString(g.define(m, 1, 6+g.IntN(14)))
		calls += fmt.Sprintf("case %d: return %s(n, phase%s);\n", i, m.name, each(m.parameters, ", %TAt(n * %I + n / 7)"))
	}
	fmt.Fprintf(&out, "int methods() { return %d; }\n", testMethods)
	fmt.Fprintf(&out, "long call(int method, int n, int phase) throws Throwable {\nswitch (method) {\n%s}\nthrow new AssertionError();\n}\n}\n", calls)
	return indent(out.String())
}

// each repeats a text for each type, with %T for the type and %I for its place, from 1.
func each(types []string, text string) (all string) {
	for i, t := range types {
		all += strings.NewReplacer("%T", t, "%I", fmt.Sprint(i+1)).Replace(text)
	}
	return all
}

// state declares the fields that methods share, and the methods that fill and sum them.
func (g *generator) state() string {
	g.begin(maxWeight, 0)
	return g.expand(each(primitives, `static %T %TStatic;
static volatile %T %TVolatile;
static final %T %TFinal = %TAt($small);
static final %T[] %Ts0 = new %T[${32 33 39 47 64}];
static %T[] %Ts1 = new %T[${32 35 48 63 65 131}];
`) + strings.NewReplacer(
		"CELL_FIELDS\n", each(primitives, "%T %TField;\n"),
		"CELL_SUM\n", each(primitives, "h = mix(h, %TField);\n"),
		"FILL\n", each(primitives, "%TStatic = %TAt(n + %I); %TVolatile = %TAt(n - %I); fill(%Ts0, n); fill(%Ts1, n + 99);\n"),
		"SUM\n", each(primitives, "h = mix(mix(mix(mix(h, %TStatic), %TVolatile), Arrays.hashCode(%Ts0)), Arrays.hashCode(%Ts1));\n"),
	).Replace(members))
}

// hierarchy declares the classes behind Shape, each below Base or an earlier one.
func (g *generator) hierarchy() (out string) {
	cases := ""
	for i := range receivers {
		super := "Base"
		if i > 0 && g.IntN(3) > 0 {
			super = fmt.Sprint("C", g.IntN(i))
		}
		g.begin(maxWeight, 0, variable{"x", "int", constant}, variable{"size", "int", assignable})
		out += fmt.Sprintf("static class C%d extends %s%s {\n", i, super, pick(g, []string{"", "", " implements Marked"}))
		for _, m := range []string{
			"public ${synchronized _ _ _} int area(int n, int phase, int x) throws Throwable { return $int ${+ ^ -} ${x super.area(n,phase,x)}; }\n",
			"public long scale(int n, int phase, int x) throws Throwable { return $long + area(n, phase, x); }\n",
			"double weigh(int n, int phase, int x) throws Throwable { return $double; }\n",
		} {
			if g.IntN(3) > 0 {
				out += g.expand(m)
			}
		}
		out += "}\n"
		cases += fmt.Sprintf("case %d: return new C%[1]d();\n", i)
	}
	// As it returns an Object, the verifier loads none of the classes.
	return out + "static Object make(int kind) {\nswitch (kind) {\n" + cases + "default: return new Base();\n}\n}\n"
}

type method struct {
	name, result string
	parameters   []string // after n and phase
}

func (g *generator) parameters(from []string, most int) (types []string) {
	if g.IntN(4) == 0 {
		most = 24 // more than there are registers of either kind
	}
	for range g.IntN(most + 1) {
		types = append(types, pick(g, from))
	}
	return types
}

// helper defines a method that later ones call, directly and through a method handle.
func (g *generator) helper(i int) string {
	m := method{fmt.Sprint("helper", i), pick(g, numbers), g.parameters(valueTypes, 3)}
	out := g.define(m, helperCost, g.IntN(5))
	out += fmt.Sprintf("static final MethodHandle %sHandle = find(MethodHandles.lookup(), %[1]q);\n", m.name)
	arguments := "(n, phase" + each(m.parameters, ", (%T) $%T") + ")"
	g.expressions[m.result] = append(g.expressions[m.result], rule{3, helperCost, m.name + arguments},
		rule{1, helperCost, fmt.Sprintf("((%s) %sHandle.invokeExact%s)", m.result, m.name, arguments)})
	return out
}

func (g *generator) define(m method, weight, statements int) string {
	g.begin(weight, statements)
	g.result = m.result
	for i, t := range m.parameters {
		g.scope = append(g.scope, variable{fmt.Sprint("p", i+1), t, assignable})
	}
	return g.expand(fmt.Sprintf("static ${synchronized _ _ _ _ _} %s %s(int n, int phase%s) throws Throwable {\nlong h = n;\n",
		m.result, m.name, each(m.parameters, ", %T p%I"))) + g.block(statements) + fmt.Sprintf("return (%s) h;\n}\n", m.result)
}

func indent(source string) string {
	var out strings.Builder
	depth := 0
	for line := range strings.Lines(source) {
		line = strings.Join(strings.Fields(line), " ")
		own := depth
		if strings.HasPrefix(line, "}") {
			own--
		}
		out.WriteString(strings.Repeat("  ", own) + line + "\n")
		depth += strings.Count(line, "{") - strings.Count(line, "}")
	}
	return out.String()
}
