package continuation

import (
	"cmp"
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
)

const chunkName = "jdk/internal/vm/StackChunk"

var (
	wordsField      = lang.Field{Class: chunkName, Name: "words"}
	referencesField = lang.Field{Class: chunkName, Name: "references"}
	bottomField     = lang.Field{Class: chunkName, Name: "bottom"} // the library takes 0 for an empty chunk
)

// chunk is a continuation's StackChunk, which has two arrays that serve again at the next yield. Its words are a header,
// the frames and the lock entries. Its references are those of the words, then a mirror from each domain whose code the
// frames run. In the words, the slot of each reference has the offset of the next, so thawing needs no stack maps.
type chunk object.Ref

// header starts a chunk's words.
type header struct {
	origin     raw.Address // where the frames were
	waiter     raw.Address // a sleeper, or 0
	frameWords uint32
	lockWords  uint32
	firstSlot  uint32 // an offset from the frames
	slots      uint32
}

const headerWords = 4

func (c chunk) words() []uint64 { return object.Elements[uint64](wordsField.Get(object.Ref(c))) }

func (c chunk) saved() *header { return raw.At[header](raw.AddressOfSlice(c.words())) }

func (h *header) sleeper() *sleeper { return raw.At[sleeper](h.waiter) }

// body returns the frames and lock entries that follow the header.
func (h *header) body() []uint64 {
	return raw.Slice[uint64](raw.AddressOf(h)+headerWords*frame.SlotSize, int(h.frameWords+h.lockWords))
}

// restore puts the references back in a copy of the body, or in the body itself.
func (h *header) restore(body []uint64, references []object.Ref) {
	start, offset := raw.AddressOfSlice(body), h.firstSlot
	for _, r := range references[:h.slots] {
		slot := raw.At[object.Ref](start + raw.Address(offset))
		offset, *slot = uint32(*slot), r
	}
}

// thaw empties the chunk onto the thread's stacks.
func (c chunk) thaw(t *thread.Thread, lowest raw.Address) {
	h, references := c.saved(), referencesField.Get(object.Ref(c))
	body := h.body()
	references.FillElements(references.Length(), func(all []object.Ref) {
		h.restore(body, all)
		clear(all)
	})
	copy(raw.Slice[uint64](lowest, int(h.frameWords)), body)
	t.PushLocks(body[h.frameWords:])
	base := t.TopFrame
	if t.TopFrame = lowest + frame.SwitchSize; lowest != h.origin {
		frame.Top(t).Relocate(base, lowest-h.origin)
	}
	bottomField.SetInt(object.Ref(c), 0)
}

// plan is what freezing the innermost continuation takes. A collection changes none of it.
type plan struct {
	frames  []uint64
	offsets []uint32 // of the references that aren't null
	classes []*meta.Class
}

// planOf returns a thread's plan, which is reused so that a yield makes no garbage.
func planOf(t *thread.Thread) *plan {
	if t.FreezePlan == nil {
		t.FreezePlan = new(plan)
	}
	return t.FreezePlan.(*plan)
}

// prepare makes the plan, and a chunk with room for it. It may collect.
func (p *plan) prepare(t *thread.Thread) error {
	m, lowest := t.Mounted(), t.TopFrame-frame.SwitchSize
	p.frames = raw.Slice[uint64](lowest, int(m.Base-frame.BaseSize-lowest)/frame.SlotSize)
	p.offsets, p.classes = p.offsets[:0], p.classes[:0]
	for f := frame.Top(t); f.FP < m.Base; f = f.Older() {
		var layout *frame.Layout
		if tag := f.Tag(); tag == frame.Compiled || tag == frame.Interpreted {
			if layout = f.Layout(); tag == frame.Compiled && !f.Code().Pinned {
				f.Code().Pinned = true
			}
		}
		switch {
		case layout != nil:
			for _, offset := range layout.Refs {
				p.add(f.FP+raw.Address(offset), lowest)
			}
			for _, class := range layout.Classes {
				p.keep(class)
			}
		case f.Tag() < frame.Exit:
			f.VisitRefs(func(slot *object.Ref) { p.add(raw.AddressOf(slot), lowest) })
			p.keep(f.Method().Class)
		}
	}
	locks := len(t.LocksOf(m))
	for i := range locks {
		p.offsets = append(p.offsets, uint32(len(p.frames)+i)*frame.SlotSize)
	}

	if tailField.Get(m.Continuation) == object.Null {
		class, err := load.BootClass(t, chunkName)
		if err != nil {
			return err
		}
		tail, err := heap.New(t, class)
		if err != nil {
			return err
		}
		tailField.Set(t.Mounted().Continuation, tail.Ref())
	}
	if err := fit(t, &wordsField, lang.ArrayOf(classfile.Long), headerWords+len(p.frames)+locks); err != nil {
		return err
	}
	return fit(t, &referencesField, lang.Classes.ObjectArray, len(p.offsets)+len(p.classes))
}

func (p *plan) add(slot, lowest raw.Address) {
	if *raw.At[object.Ref](slot) != object.Null {
		p.offsets = append(p.offsets, uint32(slot-lowest))
	}
}

func (p *plan) keep(class *meta.Class) {
	sameDomain := func(c *meta.Class) bool { return c.Layout.Domain == class.Layout.Domain }
	if class.Layout.Domain != object.Permanent && !slices.ContainsFunc(p.classes, sameDomain) {
		p.classes = append(p.classes, class)
	}
}

// fit makes one of the chunk's arrays long enough, and replaces one that is far too long. One that has been outgrown
// gets some spare room, so that a deepening stack doesn't allocate at each yield.
func fit(t *thread.Thread, field *lang.Field, class *meta.Class, length int) error {
	const slack, waste = 8, 4
	if old := field.Get(tailField.Get(t.Mounted().Continuation)); old != object.Null {
		if length <= old.Length() && old.Length() <= waste*length {
			return nil
		}
		length += length / slack
	}
	array, err := heap.NewArray(t, class, length)
	if err == nil {
		field.Set(tailField.Get(t.Mounted().Continuation), array.Ref())
	}
	return err
}

// freeze carries out the plan, and returns the outcome for the stub.
func (p *plan) freeze(t *thread.Thread, s *sleeper) thread.Value {
	m := t.Mounted()
	c, locks, base := chunk(tailField.Get(m.Continuation)), t.LocksOf(m), m.Base
	h := c.saved()
	*h = header{
		origin: raw.AddressOfSlice(p.frames), waiter: raw.AddressOf(s),
		frameWords: uint32(len(p.frames)), lockWords: uint32(len(locks)), slots: uint32(len(p.offsets)),
	}
	body := h.body()
	copy(body[copy(body, p.frames):], locks)
	referencesField.Get(object.Ref(c)).FillElements(len(p.offsets)+len(p.classes), func(references []object.Ref) {
		link := &h.firstSlot
		for i, offset := range p.offsets {
			*link = offset
			link = raw.At[uint32](raw.AddressOfSlice(body) + raw.Address(offset))
			references[i] = object.Ref(*link)
		}
		for i, class := range p.classes {
			references[len(p.offsets)+i] = class.Mirror.Ref()
		}
	})
	bottomField.SetInt(object.Ref(c), len(p.frames))
	t.Dismount()
	return thread.Long(base)
}

// Copy is an unmounted continuation's state in Go's heap. Its references last until the next safepoint, and its methods
// for as long as the continuation stays unmounted.
type Copy struct {
	// Top is its newest frame, which is valid while the Copy is alive. Its oldest has no caller.
	Top frame.Frame
	// Entries has an object for each of its lock entries, oldest first.
	Entries []object.Ref
	// Awaited is the monitor that it waits on or wants, if any.
	Awaited object.Ref

	body []uint64
}

// CopyOf copies a continuation, which no thread may mount meanwhile. One that has no saved frames gives an empty Copy.
func CopyOf(continuation object.Ref) *Copy {
	return cmp.Or(CopyOfChunk(tailField.Get(continuation)), new(Copy))
}

// CopyOfChunk is CopyOf for any object. It returns nil unless that is a StackChunk with frames.
func CopyOfChunk(tail object.Ref) *Copy {
	if tail == object.Null || meta.ClassOf(tail).Name != chunkName || meta.ClassOf(tail).Loader != object.Permanent || bottomField.Int(tail) == 0 {
		return nil
	}
	h, references := chunk(tail).saved(), referencesField.Get(tail)
	c := &Copy{body: slices.Clone(h.body())}
	h.restore(c.body, references.Slots(object.ElementsOffset, references.Length()))
	lowest := raw.AddressOfSlice(c.body)
	c.Top.FP = lowest + frame.SwitchSize
	*c.Top.Relocate(lowest+raw.Address(h.frameWords)*frame.SlotSize+frame.BaseSize, lowest-h.origin).Word(0) = 0
	if s := h.sleeper(); s != nil {
		c.Awaited = s.Object.Ref()
	}
	for _, entry := range c.body[h.frameWords:] {
		c.Entries = append(c.Entries, object.Ref(entry))
	}
	return c
}
