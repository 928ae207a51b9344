package view

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

const longestString = 200

// readable respells a name from a class file, whose modified UTF-8 JSON can't carry.
func readable(name string) string { return classfile.StandardUTF(name) }

func unqualified(class string) string { return readable(class[strings.LastIndexByte(class, '.')+1:]) }

// quoted spells the start of a string.
func quoted(units []uint16) string {
	if len(units) > longestString {
		return literal(units[:longestString], '"') + "…"
	}
	return literal(units, '"')
}

// literal spells text as Java source does, so that what is invisible, or half a surrogate pair, shows as an escape.
func literal(units []uint16, quote rune) string {
	text := string(quote)
	for len(units) > 0 {
		r, size := rune(units[0]), 1
		if len(units) > 1 && len(utf16.Decode(units[:2])) == 1 {
			r, size = utf16.DecodeRune(r, rune(units[1])), 2
		}
		switch i := strings.IndexRune("\b\t\n\f\r\\"+string(quote), r); {
		case i >= 0:
			text += `\` + string((`btnfr\` + string(quote))[i])
		case strconv.IsPrint(r):
			text += string(r)
		default:
			for _, unit := range units[:size] {
				text += fmt.Sprintf(`\u%04x`, unit)
			}
		}
		units = units[size:]
	}
	return text + string(quote)
}

// Primitive describes a value by its bits.
func Primitive(kind classfile.Kind, bits uint64) Value {
	var text string
	switch kind {
	case classfile.Boolean:
		text = strconv.FormatBool(uint8(bits) != 0)
	case classfile.Char:
		text = literal([]uint16{uint16(bits)}, '\'')
	case classfile.Long:
		text = fmt.Sprint(int64(bits))
	case classfile.Float:
		text = decimal(math.Float32frombits(uint32(bits)))
	case classfile.Double:
		text = decimal(math.Float64frombits(bits))
	default:
		text = fmt.Sprint(int32(bits))
	}
	return Value{Text: text}
}

// decimal spells a number as a Java literal or constant.
func decimal[F float32 | float64](f F) string {
	text := fmt.Sprint(f)
	if math.IsInf(float64(f), 0) {
		return strings.TrimPrefix(text, "+") + "inity"
	} else if !strings.ContainsAny(text, ".eN") {
		return text + ".0"
	}
	return text
}
