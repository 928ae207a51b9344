package classfile

import (
	"encoding/binary"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// decodeUnit decodes the UTF-16 unit at the start of s. Its size is 0 if s is malformed.
func decodeUnit[T string | []byte](s T) (unit uint16, size int) {
	c := uint16(s[0])
	switch {
	case c < 0x80:
		return c, 1
	case c>>5 == 0b110 && len(s) > 1 && s[1]>>6 == 0b10:
		return c&0x1f<<6 | uint16(s[1]&0x3f), 2
	case c>>4 == 0b1110 && len(s) > 2 && s[1]>>6 == 0b10 && s[2]>>6 == 0b10:
		return c<<12 | uint16(s[1]&0x3f)<<6 | uint16(s[2]&0x3f), 3
	}
	return c, 0
}

// encodedSize gives zero two bytes, so that the encoding holds no zero byte (JVMS 4.4.7).
func encodedSize(unit uint16) int {
	switch {
	case unit != 0 && unit < 0x80:
		return 1
	case unit < 0x800:
		return 2
	}
	return 3
}

// DecodeUTF appends the UTF-16 units of s, which is in modified or standard UTF-8, to dst.
// A byte that starts no valid sequence stands for itself, as in Latin-1.
func DecodeUTF(dst []uint16, s string) []uint16 {
	dst = slices.Grow(dst, len(s))
	for s != "" {
		unit, size := uint16(s[0]), 1
		if unit >= 0x80 {
			unit, size = decodeUnit(s)
		}
		if size == 0 {
			var r rune
			if r, size = utf8.DecodeRuneInString(s); size == utf8.UTFMax {
				high, low := utf16.EncodeRune(r)
				dst, unit = append(dst, uint16(high)), uint16(low)
			}
		}
		dst, s = append(dst, unit), s[size:]
	}
	return dst
}

// EncodeUTF appends UTF-16 units to dst in modified UTF-8.
func EncodeUTF(dst []byte, units []uint16) []byte {
	dst = slices.Grow(dst, len(units))
	for _, u := range units {
		switch encodedSize(u) {
		case 1:
			dst = append(dst, byte(u))
		case 2:
			dst = append(dst, 0xc0|byte(u>>6), 0x80|byte(u&0x3f))
		default:
			dst = append(dst, 0xe0|byte(u>>12), 0x80|byte(u>>6&0x3f), 0x80|byte(u&0x3f))
		}
	}
	return dst
}

// StandardUTF respells a name from a class file for other programs. Half a surrogate pair becomes U+FFFD.
func StandardUTF(modified string) string {
	if utf8.ValidString(modified) {
		return modified
	}
	return string(utf16.Decode(DecodeUTF(nil, modified)))
}

// validUTF checks modified UTF-8. Old compilers wrote overlong sequences.
func validUTF(b []byte, overlongOK bool) bool {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for len(b) >= 8 { // eight bytes in 1..127 at a time
		if w := binary.LittleEndian.Uint64(b); (w|(w-ones))&highBits != 0 {
			break
		}
		b = b[8:]
	}
	for len(b) > 0 {
		if b[0]-1 < 0x7f {
			b = b[1:]
			continue
		}
		unit, size := decodeUnit(b)
		if size < 2 || size != encodedSize(unit) && !overlongOK {
			return false
		}
		b = b[size:]
	}
	return true
}
