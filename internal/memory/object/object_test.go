package object

import (
	"slices"
	"testing"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// newObjects returns two objects of a layout, each at the start of a page, and installs a card table.
func newObjects(t *testing.T, l Layout) (Ref, Ref) {
	t.Helper()
	mapped := func(mapper func(int, raw.Protection) (raw.Address, error), size int) raw.Address {
		a, err := mapper(size, raw.ReadWrite)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = raw.Unmap(a, size) })
		return a
	}
	layout := raw.At[Layout](mapped(raw.MapNear, raw.PageSize))
	*layout = l
	Barrier = Barriers{CardTable: mapped(raw.MapNear, int(raw.HeapLimit>>CardShift))}
	heap := mapped(raw.MapHeap, 2*raw.PageSize)
	a, b := RefAt(heap), RefAt(heap+raw.PageSize)
	a.HeaderWord().Store(uint64(NewHeader(layout)))
	b.HeaderWord().Store(uint64(NewHeader(layout)))
	return a, b
}

func TestHeaderPartsAreSeparate(t *testing.T) {
	r, _ := newObjects(t, Layout{Size: 24})
	var all Header
	for _, part := range []Header{Locked, Contended, Forwarded, AgeMask, HashMask, Awaited, ClassMask << 32} {
		if all&part != 0 {
			t.Errorf("%#x overlaps another part", part)
		}
		all |= part
	}
	h := r.Header() | all&^(ClassMask<<32)
	if h.Layout() != r.Layout() || h.Age() != MaxAge || h.Hash() != 1<<31-1 || r.Header().Hash() != 0 {
		t.Errorf("%#x has layout %p, age %d and hash %#x", h, h.Layout(), h.Age(), h.Hash())
	}
}

func TestSizes(t *testing.T) {
	for _, test := range []struct {
		layout     Layout
		word, want int // the word after the header is a length or a size
	}{
		{Layout{Size: 24}, 99, 24},
		{Layout{Shape: PrimitiveArray}, 0, 16},
		{Layout{Shape: PrimitiveArray}, 9, 32},
		{Layout{Shape: PrimitiveArray, ElementShift: 3}, MaxLength, 16 + 8*MaxLength},
		{Layout{Shape: ReferenceArray, ElementShift: 2}, 3, 32},
		{Layout{Shape: Mirror, Size: 64}, 104, 104},
	} {
		r, _ := newObjects(t, test.layout)
		if Set(r, HeaderSize, int32(test.word)); r.Size() != test.want {
			t.Errorf("%+v: got %d", test, r.Size())
		}
	}
}

func TestWritesRunTheBarriers(t *testing.T) {
	const length, index = 250, 65 // the element is on the second of four cards
	const field = ElementsOffset + index*RefSize
	for name, test := range map[string]struct {
		write func(to, from Ref)
		want  Ref
		cards []byte
	}{
		"field":       {func(to, _ Ref) { to.SetField(field, 9) }, 9, []byte{0, 1, 0, 0, 0}},
		"element":     {func(to, _ Ref) { to.SetElement(index, 9) }, 9, []byte{0, 1, 0, 0, 0}},
		"swap":        {func(to, _ Ref) { to.CompareAndSwapField(field, 7, 9) }, 9, []byte{0, 1, 0, 0, 0}},
		"failed swap": {func(to, _ Ref) { to.CompareAndSwapField(field, 6, 9) }, 7, []byte{0, 1, 0, 0, 0}},
		"copy":        {func(to, from Ref) { CopyElements(to, index, from, index, 65) }, 8, []byte{0, 1, 1, 0, 0}},
		"empty copy":  {func(to, from Ref) { CopyElements(to, length, from, 0, 0) }, 7, []byte{0, 0, 0, 0, 0}},
		"clone":       {CopyBody, 8, []byte{1, 1, 1, 1, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			to, from := newObjects(t, Layout{Shape: ReferenceArray, ElementShift: 2})
			for i, r := range []Ref{to, from} {
				Set[int32](r, LengthOffset, length)
				r.Slots(field, 1)[0] = Ref(7 + i)
			}
			test.write(to, from)
			cards := raw.Bytes(Barrier.CardTable+to.Address()>>CardShift, 5)
			if to.Element(index) != test.want || !slices.Equal(cards, test.cards) {
				t.Errorf("element %d, cards %v", to.Element(index), cards)
			}
		})
	}
}
