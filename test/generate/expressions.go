package generate

import (
	"slices"
	"strings"
)

var (
	primitives = []string{"boolean", "byte", "short", "char", "int", "long", "float", "double"}
	// A type that is repeated is chosen more often.
	numbers    = []string{"byte", "short", "char", "int", "int", "int", "long", "long", "float", "double"}
	valueTypes = slices.Concat(numbers, []string{"int", "int", "long", "double", "boolean", "Cell", "Cell", "Shape", "Object", "String", "Integer", "Long"})
)

// expressions returns the rules for each kind of expression. The first rule of a kind is a leaf, and doesn't recurse.
// Each result can stand as an operand, and throws only when a $rare condition holds.
func expressions() map[string][]rule {
	table := map[string][]rule{
		"small": {{1, 1, "${0 1 2 3 4 5 6 7 8 9 11 13 15 16}"}},
		// Never true during warm-up.
		"rare": {{1, 1, "(phase ${== == >=} ${1 2 3 4} && (n & ${7 15 31}) == ${0 1 2 5})"}},
		// Within every shared array.
		"index": {{3, 1, "${0 1 2 7 30 31 (n&31) (n&3)}"}, {4, 1, "($int & ${31 15 3})"}, {1, 1, "($int >>> 27)"},
			{1, 1, "Math.abs($int % 32)"}, {1, 1, "($rare ? ${-1 32 33 64 Integer.MIN_VALUE Integer.MAX_VALUE} : $index)"}},
		// Selects the class of a receiver: one, two, many, or one at first and then others.
		"kind": {{3, 1, "${0 0 1 5 (n&1) (n&1) (n%3) (n%6) phase (phase*n%6)}"}, {1, 1, "($rare ? ${2 3 4} : ${0 (n&1)})"}},
		"boolean": {
			{2, 1, "${true false booleanStatic ((n&1)==0) (n%3==0) (n%50!=0) (phase>0) (phase<2)}"},
			{12, 1, "($%T ${< <= > >= == !=} $%T)"}, {3, 1, "($%F ${< <= > >= == !=} $%F)"}, {2, 1, "(!$boolean)"}, {3, 1, "$rare"},
			{4, 1, "($boolean ${&& || & | ^ ==} $boolean)"}, {2, 1, "(($%N & ${1 4 128 0x80000000}) ${== !=} 0)"},
			{2, 1, "($Object instanceof ${Shape Base Marked C0 C1 C3 Cell Number String Comparable int[] Object[] Shape[]})"},
			{1, 1, "($Cell ${== !=} ${null cell})"}, {1, 1, "($Cell == $Cell)"}, {1, 1, "($Object == null)"},
			{1, 1, "(((Object) $Shape).getClass() == ${C0 C1 Base}.class)"}, {1, 2, "$String.${equals startsWith contains}($String)"},
			{1, 1, "$Integer.equals($Object)"}, {1, 1, "Double.${isNaN isInfinite isFinite}($double)"},
			{1, 4, "((boolean) INT_FIELD.compareAndSet($Cell, ${0 cell.intField}, $int))"},
			{1, 1, "(Integer.compareUnsigned($int, $int) ${< >=} 0)"},
		},
		"byte":  {{2, 1, "((byte) ${0 1 -1 127 -128 85 n})"}},
		"short": {{2, 1, "((short) ${0 1 -1 255 32767 -32768 n})"}, {1, 1, "Short.reverseBytes($short)"}},
		"char":  {{2, 1, "((char) ${0 1 97 255 32768 65535 n})"}, {1, 2, `($String + "z").charAt(${0 0 (phase/4*n%16)})`}},
		"int": {
			{6, 1, "${n n n n phase 0 1 (-1) 2 3 7 31 32 33 (-128) 255 65536 1000003 0x55555555 Integer.MIN_VALUE Integer.MAX_VALUE}"},
			{2, 1, "($%N == 0 ? 0 : $byte ${+ * & >> >>>} $char)"}, {1, 1, "$%PArray.length"}, {1, 1, "$Cell.id"},
			{2, 1, "Integer.${bitCount numberOfLeadingZeros numberOfTrailingZeros reverse reverseBytes signum highestOneBit}($int)"},
			{1, 1, "Long.${bitCount numberOfLeadingZeros numberOfTrailingZeros signum hashCode}($long)"},
			{1, 1, "Integer.${rotateLeft rotateRight compare}($int, $int)"}, {1, 1, "Long.${compare compareUnsigned}($long, $long)"},
			{1, 1, "Integer.${divideUnsigned remainderUnsigned}($int, $int | 1)"}, {1, 1, "Double.compare($double, $double)"},
			{1, 1, "Float.floatToIntBits($float)"}, {1, 2, "Math.round($float)"}, {2, 1, "((int) $Integer)"},
			{5, 3, "$Shape.area(n, phase, $int)"}, {2, 3, "((Base) $Shape).area(n, phase, $int)"},
			{2, 2, "$String.${length() hashCode() indexOf('a') indexOf(955) lastIndexOf('1')}"}, {1, 2, "Integer.signum($String.compareTo($String))"},
			{1, 4, "((int) INT_FIELD.${getAndAdd getAndSet getAndBitwiseXor}($Cell, $int))"},
			{1, 4, "((int) INTS.${get getVolatile getAcquire getOpaque}($intArray, $index))"},
			{1, 8, "((int) CURRIED.invokeExact($int))"}, {1, 8, "((int) AREA.invokeExact($Shape, n, phase, $int))"},
			{1, 12, "recurse($int & 7, $int, $Cell)"},
			{1, 1, "((int) switch ($int & 7) { case 0, 3 -> $int; case 1 -> $int; case 6 -> $int; default -> $int; })"},
			{2, 3, "twice($int, %a -> $let(int %a)$closed(int))"},
		},
		"long": {
			{6, 1, "${((long)n) (n*0x9e3779b97f4a7c15L) 0L 1L (-1L) 63L 64L 0x7fffffffL 0x80000000L 0xffffffffL (1L<<32) Long.MIN_VALUE Long.MAX_VALUE}"},
			{2, 1, "($int & 0xffffffffL)"}, {2, 1, "((long) $int ${* + -} $int)"}, {1, 1, "Long.${reverse reverseBytes lowestOneBit}($long)"},
			{1, 1, "Long.${rotateLeft rotateRight}($long, $int)"}, {1, 2, "Math.multiplyHigh($long, $long)"},
			{1, 1, "Double.doubleToLongBits($double)"}, {1, 2, "Math.round($double)"}, {2, 1, "((long) $Long)"},
			{3, 5, "$Shape.scale(n, phase, $int)"}, {1, 4, "((long) LONG_VIEW.get($byteArray, $index & 15))"},
			{1, 4, "((long) LONG_STATIC.getAndAdd($long))"},
		},
		"float": {{6, 1, "${((float)n) (n*0.37f) (n-900f) 0f (-0f) 1f (-1f) 0.5f 2f 0.1f 16777217f 2147483648f Float.NaN Float.MIN_VALUE Float.MAX_VALUE Float.NEGATIVE_INFINITY}"}},
		"double": {
			{6, 1, "${((double)n) (n*0.37) (n-900d) 0d (-0d) 1d (-1d) 0.5 2d 0.1 (-2.5) 2147483647.5 9.223372036854775807E18 Double.NaN Double.MIN_VALUE Double.MAX_VALUE Double.POSITIVE_INFINITY}"},
			{3, 2, "Math.${sqrt floor ceil rint}($double)"}, {2, 3, "((Base) $Shape).weigh(n, phase, $int)"}, {1, 2, "((double) Double.valueOf($double))"},
		},
		"Cell": {{3, 1, "${cell FIXED cell.next}"}, {5, 2, "new Cell($int)"}, {3, 2, "new Cell($int, $long, $double, $Cell)"},
			{2, 1, "$Cell.next"}, {1, 4, "$Cell.copy()"}, {1, 1, "((Cell) ($rare ? $Object : (Object) $Cell))"}},
		"Shape": {{3, 1, "shape($kind)"}, {6, 1, "shape($kind)"}, {2, 2, "((Shape) new ${Base C0 C1}())"},
			{1, 1, "((Shape) ($rare ? $Object : (Object) $Shape))"}},
		"Object": {{1, 1, "${object ((Object)cell) ((Object)ints0)}"}, {6, 1, "((Object) $%V)"}, {2, 1, "((Object) $Shape)"},
			{1, 1, "((Object) $%PArray)"}, {1, 1, "((Object) $ObjectArray)"}, {2, 1, "$ObjectArray[$index]"}},
		"String": {{4, 1, `${"" "a" "Aa" "BB" "kopi1" "\u03bbx" "a-longer-text-of-latin-1\u00e9" text}`},
			{2, 8, "cut($String + $%N)"}, {1, 8, "cut($String + $String)"}, {1, 8, "String.valueOf($char)"},
			{1, 12, "cut(new StringBuilder().append($String).append($int).append($char).toString())"}, {1, 8, "$String.replace('a', $char)"}},
		"Integer":     {{2, 1, "Integer.valueOf(${n 0 127 128 -129})"}, {4, 2, "((Integer) $int)"}},
		"Long":        {{2, 1, "Long.valueOf(${n 0 127 128 -129})"}, {4, 2, "((Long) $long)"}},
		"ObjectArray": {{4, 1, "objects"}, {1, 1, "($rare ? ${bases texts} : objects)"}},

		"CellPlace": {{2, 1, "cell"}, {2, 1, "$Cell.next"}}, "ShapePlace": {{1, 1, "lastShape"}}, "StringPlace": {{1, 1, "text"}},
		"ObjectPlace":  {{1, 1, "object"}, {2, 1, "$ObjectArray[$index]"}, {1, 1, "$Cell.held"}},
		"IntegerPlace": {{1, 1, "boxedInt"}}, "LongPlace": {{1, 1, "boxedLong"}},
	}
	// In these, %S is the type that gets the rule.
	add := func(types []string, suffix string, rules ...rule) {
		for _, t := range slices.Compact(slices.Sorted(slices.Values(types))) {
			for _, r := range rules {
				r.text = strings.ReplaceAll(r.text, "%S", t)
				table[t+suffix] = append(table[t+suffix], r)
			}
		}
	}
	add(primitives, "Array", rule{8, 1, "%Ss${0 1}"}, rule{2, 1, "($boolean ? %Ss0 : %Ss1)"}, rule{1, 1, "($rare ? null : %Ss${0 1})"})
	add(primitives, "Place", rule{3, 1, "${%SStatic %SStatic %SVolatile cell.%SField}"}, rule{3, 1, "$Cell.%SField"}, rule{4, 1, "$%SArray[$index]"})
	add(primitives, "", rule{5, 1, "$place(%S)"}, rule{1, 1, "%SFinal"}, rule{1, 1, "($place(%S) = $%S)"})
	add(numbers, "", rule{5, 1, "((%S) $%T)"}, rule{1, 1, "($place(%S)${++ --})"}, rule{1, 1, "($place(%S) ${+= -= *=} $%T)"})
	add([]string{"int", "long", "float", "double"}, "",
		rule{14, 1, "($%S ${+ + - *} $%S)"}, rule{2, 1, "(-$%S)"}, rule{2, 1, "Math.${min max}($%S, $%S)"}, rule{1, 1, "Math.abs($%S)"})
	add([]string{"int", "long"}, "",
		rule{6, 1, "($%S ${& | ^} $%S)"}, rule{1, 1, "(~$%S)"}, rule{3, 1, "($%S ${<< >> >>>} $%N)"},
		rule{3, 1, "($%S ${<< >> >>>} ${0 1 2 3 8 16 24 31 32 33 63 64 -1})"}, rule{2, 1, "($%S * ${0 -1 2 3 5 9 15 16 31 -8})"},
		rule{3, 1, "($%S ${/ %} ${1 -1 2 -2 3 7 -7 8 10 641 4096 1000000007 Integer.MIN_VALUE Integer.MAX_VALUE})"},
		rule{2, 1, "($%S ${/ %} ($%S | 1))"}, rule{1, 1, "($%S ${/ %} ($rare ? 0 : ${-1 3 n+1}))"},
		rule{1, 2, "Math.${floorDiv floorMod}($%S, $%S | 1)"},
		rule{1, 2, "Math.${addExact subtractExact multiplyExact}($rare ? $%S : (%S) $short, (%S) $short)"})
	add([]string{"float", "double"}, "", rule{3, 1, "($%S / $%S)"}, rule{1, 8, "($%S % ${2 0.75f -3 0 n})"}, rule{1, 1, "Math.signum($%S)"})
	add(valueTypes, "", rule{2, 1, "($boolean ? $%S : $%S)"})
	add([]string{"Cell", "Shape", "Object", "String", "Integer", "Long"}, "", rule{1, 1, "($rare ? null : $%S)"}, rule{1, 1, "$place(%S)"})
	return table
}
