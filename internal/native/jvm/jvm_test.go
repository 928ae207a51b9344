package jvm

import (
	"math"
	"strings"
	"testing"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/flags"
	"github.com/kopi-jvm/kopi/internal/thread"
)

func TestWiden(t *testing.T) {
	// JLS 5.1.2, with the identity conversions.
	allowed := map[classfile.Kind]string{'Z': "Z", 'B': "BSIJFD", 'S': "SIJFD", 'C': "CIJFD", 'I': "IJFD", 'J': "JFD", 'F': "FD", 'D': "D", 'L': ""}
	for from, targets := range allowed {
		for _, to := range "ZBSCIJFD" {
			_, err := widen(thread.Void, from, classfile.Kind(to))
			if want := strings.ContainsRune(targets, to); (err == nil) != want {
				t.Errorf("%c to %c: error %v, want allowed = %t", from, to, err, want)
			}
		}
	}
	for _, c := range []struct {
		from, to classfile.Kind
		v, want  thread.Value
	}{
		{'B', 'S', thread.Int(int8(-3)), thread.Int(int16(-3))},
		{'B', 'J', thread.Int(int8(-3)), thread.Long(-3)},
		{'C', 'I', thread.Int(uint16(0xffff)), thread.Int(65535)},
		{'I', 'F', thread.Int(-16777217), thread.Float(-16777216)},
		{'J', 'F', thread.Long(1<<60 + 1<<36 + 1), thread.Float(1<<60 + 1<<37)}, // rounds once, not through double
		{'J', 'D', thread.Long(-1 << 40), thread.Double(-1 << 40)},
		{'F', 'D', thread.Float(1.5), thread.Double(1.5)},
	} {
		if got, err := widen(c.v, c.from, c.to); got != c.want || err != nil {
			t.Errorf("%c to %c: got %v, %v; want %v", c.from, c.to, got, err, c.want)
		}
	}
}

func TestAssertionsEnabled(t *testing.T) {
	o := &flags.Options{SystemAssertions: true, Assertions: []flags.Assertion{
		{Name: "a.b.On", Enable: true},
		{Name: "a.b", Package: true, Enable: true},
		{Name: "a.b", Package: true},
		{Name: "a", Package: true, Enable: true},
		{Name: "", Package: true, Enable: true},
	}}
	for class, want := range map[string]bool{
		"a/b/On": true, "a/b/Off": false, "a/b/c/X": false, "a/bc/X": true, "a/b": true, "ab/X": false, "Main": true,
	} {
		if got := assertionsEnabled(o, class, false); got != want {
			t.Errorf("%s: got %t", class, got)
		}
	}
	if !assertionsEnabled(o, "java/util/List", true) || assertionsEnabled(o, "a/b/Off", true) {
		t.Error("a system class takes the system default unless an option covers it")
	}
}

func TestCheckCopyRange(t *testing.T) {
	const prefix = "java.lang.ArrayIndexOutOfBoundsException: arraycopy: "
	for _, c := range []struct {
		kind        classfile.Kind
		from, to, n int
		want        string
	}{
		{'I', -1, -1, -1, "source index -1 out of bounds for int[4]"},
		{'L', 0, -2, -1, "destination index -2 out of bounds for object array[3]"},
		{'B', 0, 0, -1, "length -1 is negative"},
		{'J', math.MaxInt32, 0, math.MaxInt32, "last source index 4294967294 out of bounds for long[4]"},
		{'C', 0, 0, 4, "last destination index 4 out of bounds for char[3]"},
	} {
		if err := checkCopyRange(c.kind, c.from, 4, c.to, 3, c.n); err == nil || err.Error() != prefix+c.want {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	if err := checkCopyRange('I', 4, 4, 3, 3, 0); err != nil {
		t.Errorf("an empty copy at the end: %v", err)
	}
}

func TestTableNamesAreUnique(t *testing.T) {
	seen := map[string]bool{}
	for _, e := range Table().Exports {
		if seen[e.Name] {
			t.Errorf("%s is listed twice", e.Name)
		}
		seen[e.Name] = true
	}
}
