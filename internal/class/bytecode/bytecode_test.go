package bytecode_test

import (
	"slices"
	"testing"

	bc "github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/classtest"
)

var join = classtest.Bytes

func newClass() *classtest.Class { return classtest.New(classfile.Java5, "T", classfile.ObjectName) }

// method gives c one instance method with four locals and a stack of four.
func method(t *testing.T, c *classtest.Class, descriptor string, code []byte, handlers ...classfile.Handler) (*classfile.File, *classfile.Method) {
	t.Helper()
	c.AddMethod(0, "m", descriptor, c.Code(4, 4, code, handlers))
	f := c.Parse(t)
	return f, &f.Methods[0]
}

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		code []byte
		want bc.Instruction
	}{
		{join(0x2c), bc.Instruction{Op: bc.Aload, Index: 2}},
		{join(0x02), bc.Instruction{Op: bc.Sipush, Value: -1}},
		{join(0x10, -5), bc.Instruction{Op: bc.Sipush, Value: -5}},
		{join(0x0d), bc.Instruction{Op: bc.Fconst2, Value: 2}},
		{join(0x13, uint16(40000)), bc.Instruction{Op: bc.Ldc, Index: 40000}},
		{join(0x84, 200, -1), bc.Instruction{Op: bc.Iinc, Index: 200, Value: -1}},
		{join(0xc4, 0x84, uint16(300), int16(-30000)), bc.Instruction{Op: bc.Iinc, Index: 300, Value: -30000}},
		{join(0xc4, 0xa9, uint16(299)), bc.Instruction{Op: bc.Ret, Index: 299}},
		{join(0xc5, uint16(7), 3), bc.Instruction{Op: bc.Multianewarray, Index: 7, Value: 3}},
		{join(0xc9, int32(-1)), bc.Instruction{Op: bc.Jsr, Target: 0}},
		{join(0xaa, 0, 0, []int32{9, -1, 0, 20, 30}), bc.Instruction{Op: bc.Tableswitch, Target: 10}},
		{join(0xab, 0, 0, []int32{9, 2, -1, 20, 0, 30}), bc.Instruction{Op: bc.Lookupswitch, Target: 10}},
	} {
		code := join(bc.Nop, c.code)
		c.want.Raw, c.want.BCI, c.want.Next = bc.Op(c.code[0]), 1, len(code)
		in := bc.Decode(code, 1)
		if in != c.want || bc.CheckedLength(code, 1) != len(c.code) {
			t.Errorf("%x gives %+v, want %+v", c.code, in, c.want)
		}
		for n := 2; n < len(code); n++ {
			if bc.CheckedLength(code[:n:n], 1) != 0 {
				t.Errorf("%x is taken for whole", code[1:n])
			}
		}
		if in.CaseCount(code) > 0 {
			key, _ := in.Case(code, 0)
			if targets := slices.Collect(in.Targets(code)); key != -1 || !slices.Equal(targets, []int{10, 21, 31}) {
				t.Errorf("%v has first key %d and targets %v", in.Op, key, targets)
			}
		}
	}
}

func TestShape(t *testing.T) {
	var s bc.Shape
	s.Analyze(method(t, newClass(), "()V", join(
		bc.Lconst0, bc.L2i, bc.Ifne, int16(-2), // 0
		bc.Jsr, int16(6), bc.Athrow, // 5: the subroutine leaves a value
		bc.Nop, bc.Athrow, // 9: dead, and its handler
		bc.Astore1, bc.AconstNull, bc.Ret, 1, // 11
		bc.Athrow, // 15
	), classfile.Handler{Start: 9, End: 10, Target: 10}, classfile.Handler{Start: 12, End: 13, Target: 15}))
	if want := []int32{0, 2, 1, -1, -1, 0, -1, -1, 1, -1, -1, 1, 0, 1, -1, 1}; !slices.Equal(s.Depth, want) {
		t.Errorf("depths are %v, want %v", s.Depth, want)
	}
	if want := []bc.Mark{0: bc.Target | bc.LoopHeader, 8: bc.Target, 11: bc.Target, 15: bc.HandlerStart}; !slices.Equal(s.Mark, want) {
		t.Errorf("marks are %v, want %v", s.Mark, want)
	}
}

// picture draws the locals, a bar and the stack, with an R for each reference.
func picture(refs bc.Bits, depth int) string {
	s := ""
	for i := range 4 + depth {
		if i == 4 {
			s += "|"
		}
		if refs.Has(i) {
			s += "R"
		} else {
			s += "."
		}
	}
	return s
}

func TestStackMaps(t *testing.T) {
	maps := bc.NewStackMaps(method(t, newClass(), "(I[I)V", join(
		bc.Iload1, bc.Ifeq, int16(5), bc.Aload0, bc.Astore3, // 0: local 3 is set on one path only
		bc.Lconst0, bc.Aload2, bc.DupX2, bc.Pop, bc.Lstore2, // 6: a long overwrites a reference
		bc.Astore2, bc.Return, // 11
		bc.Athrow, bc.Athrow, // 13
	), classfile.Handler{Start: 6, End: 11, Target: 13}, classfile.Handler{Start: 6, End: 13, Target: 14}))
	for bci, want := range map[int]string{0: "R.R.", 5: "R.R.|R", 6: "R.R.", 9: "R.R.|R..R", 11: "R...|R", 12: "R.R.", 13: "R.R.|R", 14: "R...|R"} {
		if got := picture(maps.At(bci, nil)); got != want || maps.Contextual() {
			t.Errorf("at %d: got %s, want %s", bci, got, want)
		}
	}
}

func TestStackMapsInSubroutine(t *testing.T) {
	maps := bc.NewStackMaps(method(t, newClass(), "()V", join(
		bc.Jsr, int16(10), bc.Aload0, bc.Astore2, bc.Jsr, int16(5), bc.Aload2, bc.Athrow,
		bc.Astore1, bc.Ret, 1,
	)))
	for address, want := range map[uint32]string{3: "R...", 8: "R.R."} {
		frame := []uint32{0, address, 0, 0}
		if got := picture(maps.At(11, func(i int) uint32 { return frame[i] })); got != want || !maps.Contextual() {
			t.Errorf("returning to %d: got %s, want %s", address, got, want)
		}
	}
}

func TestNullPointerMessage(t *testing.T) {
	pool := func() (c *classtest.Class, next, root, call, constructor uint16) {
		c = newClass()
		return c, c.Fieldref("T", "next", "LT;"), c.Fieldref("a/B", "root", "LT;"),
			c.Methodref("java/lang/String", "f", "(JLjava/lang/StringBuilder;)LT;"), c.Methodref("T", "<init>", "()V")
	}
	_, next, root, call, constructor := pool()
	step := join(bc.Getfield, next)
	for want, code := range map[string][2][]byte{
		`Cannot read field "next" because "this.next" is null`:                                       {join(bc.Aload0, step), step},
		`Cannot assign field "next" because "a.B.root" is null`:                                      {join(bc.Getstatic, root, bc.Aload0), join(bc.Putfield, next)},
		`Cannot read the array length because "<parameter2>" is null`:                                {join(bc.Aload3, bc.Checkcast, uint16(2)), join(bc.Arraylength)},
		`Cannot store to long array because "<local3>" is null`:                                      {join(bc.AconstNull, bc.Astore3, bc.Aload3, bc.Iconst0, bc.Lconst0), join(bc.Lastore)},
		`Cannot load from byte/boolean array because "<parameter2>[300]" is null`:                    {join(bc.Aload3, bc.Sipush, int16(300), bc.Aaload, bc.Iconst0), join(bc.Baload)},
		`Cannot enter synchronized block because "<parameter2>[...]" is null`:                        {join(bc.Aload3, bc.Iconst1, bc.Ineg, bc.Aaload), join(bc.Monitorenter)},
		`Cannot exit synchronized block because "next.next.next.next.next" is null`:                  {join(bc.Aload0, slices.Repeat(step, 7)), join(bc.Monitorexit)},
		`Cannot invoke "String.f(long, StringBuilder)" because "null" is null`:                       {join(bc.AconstNull, bc.Lconst0, bc.Aload0), join(bc.Invokevirtual, call)},
		`Cannot throw exception because the return value of "String.f(long, StringBuilder)" is null`: {join(bc.Lconst0, bc.Aload0, bc.Invokestatic, call), join(bc.Athrow)},
		`Cannot throw exception`: {join(bc.Aload0, bc.Iconst0, bc.Ifeq, int16(5), bc.Pop, bc.Aload3), join(bc.Athrow)},
		``:                       {join(bc.Aload0), join(bc.Invokespecial, constructor)},
	} {
		c, _, _, _, _ := pool()
		f, m := method(t, c, "(J[LT;)V", join(code[0], code[1], bc.Return))
		if got, ok := bc.NullPointerMessage(f, m, len(code[0])); got != want || ok != (want != "") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
