package verify_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	bc "github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/verify"
)

type fataler interface{ Fatalf(string, ...any) }

type slot struct {
	reference bool // and the collector has seen it each time
	bits      uint32
}

// walk takes a random path through a verified method, and collects before each instruction.
// The stack maps must report only live references, and each one that is still to be loaded.
func walk(t fataler, f *classfile.File, m *classfile.Method, random *rand.Rand) {
	var shape bc.Shape
	shape.Analyze(f, m)
	maps, code, locals := bc.NewStackMaps(f, m), f.Slice(m.Code), int(m.MaxLocals)
	junk := func() slot { return slot{bits: random.Uint32N(m.Code.Len)} } // looks like a return address
	frame := []slot{{reference: true}}
	for p := range classfile.Parameters(f.Utf8(m.Descriptor)) {
		kind := classfile.KindOf(p)
		frame = append(frame, slices.Repeat([]slot{{reference: kind == classfile.Reference}}, kind.Slots())...)
	}
	for len(frame) < locals {
		frame = append(frame, junk())
	}
	for bci, steps := 0, 0; steps < 100; steps++ {
		refs, depth := maps.At(bci, func(i int) uint32 { return frame[i].bits })
		if depth != len(frame)-locals || depth != int(shape.Depth[bci]) || depth > int(m.MaxStack) {
			t.Fatalf("at %d the depth is %d, not %d or %d", bci, len(frame)-locals, depth, shape.Depth[bci])
		}
		for i := range frame {
			if refs.Has(i) && !frame[i].reference {
				t.Fatalf("at %d slot %d is reported, but holds no reference", bci, i)
			}
			frame[i].reference = refs.Has(i)
		}
		bc.NullPointerMessage(f, m, bci)
		if n := f.HandlerCount(m); n > 0 && random.IntN(8) == 0 {
			if h := f.Handler(m, random.IntN(n)); h.Covers(bci) {
				bci, frame = int(h.Target), append(frame[:locals], slot{reference: true})
				continue
			}
		}
		in := bc.Decode(code, bci)
		pop, push, reference := in.Effect(f)
		next := slices.Collect(in.Targets(code))
		rest := frame[:len(frame)-pop]
		switch {
		case in.Op == bc.Aload && !frame[in.Index].reference:
			t.Fatalf("at %d local %d is loaded, but wasn't always reported", bci, in.Index)
		case in.Op == bc.Jsr:
			rest = append(rest, slot{bits: uint32(in.Next)})
		case in.Op == bc.Ret:
			next = []int{int(frame[in.Index].bits)}
		case in.Op.Stores():
			copy(frame[in.Index:], frame[len(rest):])
		case in.Op.Shuffles():
			rest = bc.Shuffle(in.Op, frame)
		default:
			for range push {
				rest = append(rest, slot{reference, junk().bits})
			}
		}
		if in.Op.FallsThrough() {
			next = append(next, in.Next)
		}
		if len(next) == 0 {
			return
		}
		bci, frame = next[random.IntN(len(next))], rest
	}
}

// try walks the sample if it is accepted.
func (s sample) try(t fataler, major uint16, walks int) bool {
	f, err := classfile.Parse(s.class(major).Build(), classfile.Options{})
	if err == nil {
		err = verify.Class(&f, newWorld())
	}
	if err != nil {
		if strings.Contains(err.Error(), bc.ErrReturnAddress.Error()) {
			t.Fatalf("inference knows a return address that the stack maps have lost")
		}
		return false
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range walks {
		walk(t, &f, &f.Methods[0], random)
	}
	return true
}

// The programs have a body and two subroutines, in statements of four bytes. Once one is accepted,
// it gets each load of a reference that the verifier allows.
func TestStackMapsAgreeWithInference(t *testing.T) {
	const routines, statements, size = 3, 7, 4
	gap := join(bc.Nop, bc.Nop, bc.Nop, bc.Nop)
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		var code []byte
		for r := range routines {
			code = join(code, [...][]byte{gap, join(bc.Astore, 4-r, bc.Nop, bc.Nop)}[min(r, 1)], slices.Repeat(gap, statements-2))
			code = join(code, bc.Nop, bc.Nop, [...][]byte{join(bc.Nop, bc.Return), join(bc.Ret, 4-r)}[min(r, 1)])
		}
		stub := len(code)
		s := sample{method: "m()V", code: join(code, bc.Pop, bc.Goto, int16(size-stub-1))}
		for range 60 {
			at, start := random.IntN(routines*statements)*size, random.IntN(routines*statements)*size
			old, choices := s, [][]byte{
				join(bc.Iconst0, bc.Istore, random.IntN(4), bc.Nop),
				join(bc.AconstNull, bc.Astore, random.IntN(4), bc.Nop),
				join(bc.Iconst0, bc.Ifeq, int16(start-at-1)),
				join(bc.Jsr, int16(statements*size-at), bc.Nop),
				join(bc.Jsr, int16(2*statements*size-at), bc.Nop),
			}
			if choice := random.IntN(len(choices) + 1); choice == len(choices) {
				s.handlers = []classfile.Handler{{Start: uint16(start), End: uint16(at), Target: uint16(stub)}}
			} else if slices.Equal(s.code[at:at+size], gap) && random.IntN(3) == 0 {
				s.code = join(s.code[:at], choices[choice], s.code[at+size:])
			}
			if !s.try(t, classfile.Java5, 0) {
				s = old
			}
		}
		for at := 0; at < stub; at += size {
			for local := 0; local < 4 && slices.Equal(s.code[at:at+size], gap); local++ {
				probed := s
				probed.code = join(s.code[:at], bc.Aload, (at/size+local)%4, bc.Pop, bc.Nop, s.code[at+size:])
				if probed.try(t, classfile.Java5, 0) {
					s = probed
				}
			}
		}
		if !s.try(t, classfile.Java5, 5) {
			t.Fatalf("%x is refused", s.code)
		}
	})
}

func FuzzClass(f *testing.F) {
	for _, s := range samples() {
		h := append(s.handlers, classfile.Handler{})[0]
		f.Add(s.method, s.code, s.frames, uint8(h.Start), uint8(h.End), uint8(h.Target))
	}
	f.Fuzz(func(t *testing.T, method string, code, frames []byte, start, end, target uint8) {
		s := sample{method: method, code: code, frames: frames}
		if start < end {
			s.handlers = []classfile.Handler{{Start: uint16(start), End: uint16(end), Target: uint16(target)}}
		}
		if !strings.HasPrefix(method, "<clinit>") { // walk expects a receiver
			s.try(t, classfile.Java5, 3)
			s.try(t, classfile.Java8, 3)
		}
	})
}
