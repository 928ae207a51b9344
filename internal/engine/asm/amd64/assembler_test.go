package amd64

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"
	"pgregory.net/rapid"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// value is an operand, and how spell writes it after decoding.
type value struct {
	Operand
	text string
}

func (v value) String() string { return v.text }

// trial emits one form with random operands, and says what the decoder should find.
type trial struct {
	*rapid.T
	Assembler
	wanted []string
}

func (t *trial) want(format string, args ...any) {
	t.wanted = append(t.wanted, strings.Split(fmt.Sprintf(format, args...), "; ")...)
}

func oneOf[T any](t *trial, values ...T) T { return rapid.SampledFrom(values).Draw(t.T, "choice") }

func named(r Operand, w Width) value {
	first := map[Width]x86asm.Reg{W8: x86asm.AL, W16: x86asm.AX, W32: x86asm.EAX, W64: x86asm.RAX}[w]
	if w == W8 && r >= RSP {
		first += 4 // past AH and its kin
	}
	return value{r, (first + x86asm.Reg(r)).String()}
}

func (t *trial) register(w Width) value {
	return named(Operand(rapid.IntRange(0, 15).Draw(t.T, "register")), w)
}

func (t *trial) xmm() value {
	n := rapid.IntRange(0, 15).Draw(t.T, "xmm")
	return value{XMM0 + Operand(n), fmt.Sprint("X", n)}
}

func (t *trial) number() int32 {
	return rapid.OneOf(rapid.Int32(), rapid.SampledFrom([]int32{0, -1, 127, 128, -128, -129, math.MinInt32})).Draw(t.T, "number")
}

// immediate is spelled as an operation of that width sees it.
func immediate(v int64, w Width) string {
	shift := 64 - 8*int(w)
	return fmt.Sprint(v << shift >> shift)
}

func (t *trial) imm(w Width) value {
	v := t.number() << (32 - 8*min(w, W32)) >> (32 - 8*min(w, W32))
	return value{Imm(v), fmt.Sprint(v)}
}

func (t *trial) memory(w Width) value {
	offset, base, index := t.number(), "", ""
	o := Abs(offset)
	if oneOf(t, true, true, false) {
		r := t.register(W64)
		o, base = Mem(r.Operand, offset), r.text
	}
	if r, shift := t.register(W64), oneOf(t, 0, 1, 2, 3); r.Operand != RSP && oneOf(t, false, true) {
		o, index = o.Index(r.Operand, shift), fmt.Sprint(r, "*", 1<<shift)
	}
	return value{o, fmt.Sprintf("%d[%s+%s+%d]", w, base, index, offset)}
}

func (t *trial) place(w Width) value { return oneOf(t, t.register, t.memory)(w) }

func (t *trial) floatPlace(w Width) value { return oneOf(t, t.xmm(), t.memory(w)) }

func (t *trial) anyWidth() Width { return oneOf(t, W8, W16, W32, W64) }

func (t *trial) wide() Width { return oneOf(t, W32, W64) }

// pair returns two operands that aren't both in memory.
func (t *trial) pair(w Width) (to, from value) {
	if to = t.place(w); to.IsMemory() {
		return to, oneOf(t, t.register, t.imm)(w)
	}
	return to, oneOf(t, t.register, t.imm, t.memory)(w)
}

var conditionNames = strings.Fields("O NO B AE E NE BE A S NS P NP L GE LE G MP")

func (t *trial) condition() (Condition, string) {
	c := rapid.IntRange(0, int(Always)-1).Draw(t.T, "condition")
	return Condition(c), conditionNames[c]
}

func precision(w Width) string { return map[Width]string{W32: "S", W64: "D"}[w] }

var forms = map[string]func(*trial){
	"Move": func(t *trial) {
		w := t.anyWidth()
		to, from := t.pair(w)
		t.Move(w, to.Operand, from.Operand)
		if to.IsRegister() && from.IsImm() && from.Value() >= 0 {
			to = named(to.Operand, W32)
		}
		if to != from || w != W64 {
			t.want("MOV %v %v", to, from)
		}
	},
	"Move64": func(t *trial) {
		r, v := t.register(W64), oneOf(t, int64(t.number()), int64(uint32(t.number())), rapid.Int64().Draw(t.T, "constant"))
		if t.Move64(r.Operand, uint64(v)); v>>32 == 0 {
			r, v = named(r.Operand, W32), int64(int32(v))
		}
		t.want("MOV %v %v", r, v)
	},
	"Extend": func(t *trial) {
		w, r := oneOf(t, W8, W16), t.register(W32)
		narrow, short, word := t.place(w), t.place(W16), t.place(W32)
		t.ZeroExtend(w, r.Operand, narrow.Operand)
		t.SignExtend(w, r.Operand, narrow.Operand)
		t.ZeroExtend(W32, r.Operand, word.Operand)
		t.want("MOVZX %v %v; MOVSX %[1]v %[2]v; MOV %[1]v %[3]v", r, narrow, word)
		t.SignExtend(W32, r.Operand, word.Operand)
		t.SignExtendShort(r.Operand, short.Operand)
		t.want("MOVSXD %v %v; MOVSX %[1]v %[3]v", named(r.Operand, W64), word, short)
	},
	"Lea": func(t *trial) {
		r, m := t.register(W64), t.memory(0)
		t.Lea(r.Operand, m.Operand)
		t.want("LEA %v %v", r, m)
	},
	"Op": func(t *trial) {
		w, op := t.anyWidth(), oneOf(t, Add, Or, And, Sub, Xor, Cmp)
		to, from := t.pair(w)
		t.Op(op, w, to.Operand, from.Operand)
		t.want("%s %v %v", map[Operation]string{Add: "ADD", Or: "OR", And: "AND", Sub: "SUB", Xor: "XOR", Cmp: "CMP"}[op], to, from)
	},
	"Mul": func(t *trial) {
		w := t.wide()
		r, o, k := t.register(w), t.place(w), t.imm(w)
		t.Op(Mul, w, r.Operand, o.Operand)
		t.Op(Mul, w, r.Operand, k.Operand)
		t.want("IMUL %v %v; IMUL %[1]v %[1]v %[3]v", r, o, k)
	},
	"Compare": func(t *trial) {
		w := t.anyWidth()
		left, right := t.pair(w)
		if t.Compare(w, left.Operand, right.Operand); left.IsRegister() && right.text == "0" {
			t.want("TEST %v %[1]v", left)
		} else {
			t.want("CMP %v %v", left, right)
		}
	},
	"Test": func(t *trial) {
		w := t.anyWidth()
		left, right := t.place(w), oneOf(t, t.register, t.imm)(w)
		t.Test(w, left.Operand, right.Operand)
		t.want("TEST %v %v", left, right)
	},
	"Unary": func(t *trial) {
		w := t.anyWidth()
		o := t.place(w)
		t.Increment(w, o.Operand)
		t.Negate(w, o.Operand)
		t.want("INC %v; NEG %[1]v", o)
	},
	"Shift": func(t *trial) {
		w, d, count := t.wide(), oneOf(t, Left, Right, RightUnsigned), t.number()
		o := t.place(w)
		t.Shift(d, w, o.Operand, Imm(count))
		t.Shift(d, w, o.Operand, ShiftCount)
		t.want("%s %v %d; %[1]s %[2]v CL", map[Direction]string{Left: "SHL", Right: "SAR", RightUnsigned: "SHR"}[d], o, uint32(count)%(8*uint32(w)))
	},
	"Divide": func(t *trial) {
		w := t.wide()
		o := t.place(w)
		t.Divide(w, o.Operand)
		t.want("%s; IDIV %v", map[Width]string{W32: "CDQ", W64: "CQO"}[w], o)
	},
	"Conditional": func(t *trial) {
		c, name := t.condition()
		w := t.wide()
		r, o := t.register(w), t.place(w)
		t.Set(c, r.Operand)
		t.MoveIf(c, w, r.Operand, o.Operand)
		t.want("SET%s %v; MOVZX %v %[2]v; CMOV%[1]s %[4]v %v", name, named(r.Operand, W8), named(r.Operand, W32), r, o)
	},
	"Bits": func(t *trial) {
		w, bit := t.wide(), rapid.IntRange(0, 31).Draw(t.T, "bit")
		o, m := t.place(w), t.memory(W32)
		t.FlipBit(w, o.Operand, bit)
		t.TestAndSet(m.Operand, bit)
		t.want("BTC %v %d; LOCK BTS %v %[2]d", o, bit, m)
	},
	"Stack": func(t *trial) {
		o, k := t.place(W64), t.imm(W64)
		t.Enter()
		t.Push(o.Operand)
		t.Push(k.Operand)
		t.Pop(o.Operand)
		t.Leave()
		t.want("PUSH RBP; MOV RBP RSP; PUSH %v; PUSH %v; POP %[1]v; LEAVE", o, k)
	},
	"Atomic": func(t *trial) {
		w := t.anyWidth()
		m, r := t.memory(w), t.register(w)
		t.Swap(w, m.Operand, r.Operand)
		t.CompareAndSwap(w, m.Operand, r.Operand)
		t.FetchAndAdd(w, m.Operand, r.Operand)
		t.Fence()
		t.want("XCHG %v %v; LOCK CMPXCHG %[1]v %[2]v; LOCK XADD %[1]v %[2]v; LOCK ADD 4[RSP++-64] 0", m, r)
	},
	"Control": func(t *trial) {
		o := t.place(W64)
		t.CallVia(o.Operand)
		t.JumpVia(o.Operand)
		t.Pause()
		t.Trap()
		t.Return()
		t.want("CALL %v; JMP %[1]v; PAUSE; INT 3; RET", o)
	},
	"MoveFloat": func(t *trial) {
		w := t.wide()
		x, y, r, m := t.xmm(), t.xmm(), t.register(w), t.memory(w)
		if t.Move(w, x.Operand, y.Operand); x != y {
			t.want("MOVAPS %v %v", x, y)
		}
		both := func(name string, o value, move func(to, from Operand)) {
			move(x.Operand, o.Operand)
			move(o.Operand, x.Operand)
			t.want("%s %v %v; %[1]s %[3]v %[2]v", name, x, o)
		}
		scalar := func(to, from Operand) { t.Move(w, to, from) }
		both(map[Width]string{W32: "MOVD", W64: "MOVQ"}[w], r, scalar)
		both("MOVS"+precision(w), m, scalar)
	},
	"FloatOp": func(t *trial) {
		w, op := t.wide(), oneOf(t, FloatSqrt, FloatAdd, FloatMul, FloatSub, FloatDiv)
		x, o, p := t.xmm(), t.floatPlace(w), precision(w)
		t.FloatOp(op, w, x.Operand, o.Operand)
		t.FloatOp(FloatConvert, w, x.Operand, o.Operand)
		t.CompareFloats(w, x.Operand, o.Operand)
		name := map[FloatOperation]string{FloatSqrt: "SQRT", FloatAdd: "ADD", FloatMul: "MUL", FloatSub: "SUB", FloatDiv: "DIV"}[op]
		t.want("%sS%s %v %v; CVTS%[2]s2S%[5]s %[3]v %[4]v; UCOMIS%[2]s %[3]v %[4]v", name, p, x, o, precision(W32+W64-w))
	},
	"IntToFloat": func(t *trial) {
		w, from := t.wide(), t.wide()
		x, o := t.xmm(), t.place(from)
		t.IntToFloat(w, x.Operand, from, o.Operand)
		t.want("XORPS %v %[1]v; CVTSI2S%[2]s %[1]v %[3]v", x, precision(w), o)
	},
}

func decode(t *rapid.T, code []byte) x86asm.Inst {
	in, err := x86asm.Decode(code, 64)
	if err != nil || in.Op == 0 {
		t.Fatalf("% x is no instruction: %v", code, err)
	}
	return in
}

func widthOf(in x86asm.Inst) Width {
	if r, ok := in.Args[0].(x86asm.Reg); ok && r <= x86asm.R15B || in.MemBytes == 1 {
		return W8
	}
	return Width(in.DataSize / 8)
}

func spell(in x86asm.Inst) string {
	words := []string{strings.TrimSuffix(in.Op.String(), "_XMM")}
	if slices.ContainsFunc(in.Prefix[:], func(p x86asm.Prefix) bool { return p&0xff == x86asm.PrefixLOCK }) {
		words = slices.Insert(words, 0, "LOCK")
	}
	for _, arg := range in.Args {
		switch a := arg.(type) {
		case x86asm.Reg:
			words = append(words, a.String())
		case x86asm.Imm:
			words = append(words, immediate(int64(a), widthOf(in)))
		case x86asm.Mem:
			base, index := "", ""
			if a.Base != 0 {
				base = a.Base.String()
			}
			if a.Index != 0 {
				index = fmt.Sprint(a.Index, "*", a.Scale)
			}
			words = append(words, fmt.Sprintf("%d[%s+%s+%d]", in.MemBytes, base, index, int32(a.Disp)))
		}
	}
	return strings.Join(words, " ")
}

func TestFormsAgainstADecoder(t *testing.T) {
	for name, form := range forms {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			for range 10 {
				trial := &trial{T: t}
				form(trial)
				var got []string
				for code := trial.Bytes; len(code) > 0; {
					in := decode(t, code)
					got, code = append(got, spell(in)), code[in.Len:]
				}
				if !slices.Equal(got, trial.wanted) {
					t.Fatalf("% x\n got %q\nwant %q", trial.Bytes, got, trial.wanted)
				}
			}
		}))
	}
}

func TestBranchesReachTheirTargets(t *testing.T) {
	start, err := raw.MapNear(raw.MiB, raw.ReadWrite)
	if err != nil {
		t.Fatal(err)
	}
	defer raw.Unmap(start, raw.MiB) //nolint:errcheck // the range is right
	rapid.Check(t, func(t *rapid.T) {
		var a Assembler
		c := Condition(rapid.IntRange(0, int(Always)).Draw(t, "condition"))
		outside := raw.Address(rapid.Int32Min(0).Draw(t, "outside"))
		pad := func() {
			for range rapid.OneOf(rapid.IntRange(0, 300), rapid.IntRange(120, 130)).Draw(t, "padding") {
				a.Trap()
			}
		}
		at := func(emit func()) int { here := a.Here(); emit(); return here }
		back, ahead := a.BoundLabel(), a.NewLabel()
		pad()
		backward, forward := at(func() { a.Branch(c, back) }), at(func() { a.Branch(c, ahead) })
		pad()
		skip := at(func() { a.Skip(c, ahead) })
		padding := at(func() { a.Align(32) })
		a.Bind(ahead)
		out, call := at(func() { a.BranchOut(c, outside) }), at(func() { a.Call(outside) })
		jump := at(func() { a.JumpTable(R9, []Label{ahead, back}) })
		a.CopyTo(start)

		code, second := raw.Bytes(start, a.Here()), start+raw.Address(a.OffsetOf(ahead))
		for offset, want := range map[int]raw.Address{backward: start, forward: second, skip: second, out: outside, call: outside} {
			in, name := decode(t, code[offset:]), "J"+conditionNames[c]
			if offset == call {
				name = "CALL"
			}
			if got := int(start) + offset + in.Len + int(in.Args[0].(x86asm.Rel)); in.Op.String() != name || got != int(want) {
				t.Fatalf("%v at %d goes to %#x, want %s to %#x", in.Op, offset, got, name, want)
			}
		}
		for padding < out {
			in := decode(t, code[padding:])
			if padding += in.Len; in.Op != x86asm.NOP || out%32 != 0 {
				t.Fatalf("aligned to %d with %v", out, in)
			}
		}
		table := code[decode(t, code[jump:]).Args[1].(x86asm.Mem).Disp-int64(start):]
		if binary.LittleEndian.Uint32(table) != uint32(second) || binary.LittleEndian.Uint32(table[4:]) != uint32(start) {
			t.Fatalf("the jump table is % x", table)
		}
	})
}
