package view

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

func TestValuesAreSpeltAsInJava(t *testing.T) {
	double := func(f float64) string { return Primitive(classfile.Double, math.Float64bits(f)).Text }
	for _, c := range [][2]string{
		{quoted([]uint16{'<', '"', '\'', '\\', '\n', 0, 7, 0xe9, 0x202e}), `"<\"'\\\n\u0000\u0007é\u202e"`},
		{quoted([]uint16{0xd83d, 0xde00, 0xde00, 0xd83d, 'a', 0xdb40, 0xdc01}), `"😀\ude00\ud83da\udb40\udc01"`},
		{quoted(slices.Repeat([]uint16{'a'}, longestString+1)), `"` + strings.Repeat("a", longestString) + `"…`},
		{Primitive(classfile.Char, '\'').Text, `'\''`},
		{Primitive(classfile.Char, 0xd800).Text, `'\ud800'`},
		{Primitive(classfile.Float, uint64(math.Float32bits(0.1))).Text, "0.1"},
		{double(2), "2.0"},
		{double(math.Copysign(0, -1)), "-0.0"},
		{double(1e300), "1e+300"},
		{double(math.NaN()), "NaN"},
		{double(math.Inf(1)), "Infinity"},
		{double(math.Inf(-1)), "-Infinity"},
		{unqualified("a.b.\xed\xa0\xb5\xed\xb2\xb3"), "𝒳"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
