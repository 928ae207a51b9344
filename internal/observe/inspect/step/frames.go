package step

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/exception"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/observe/inspect/view"
)

const (
	openFrames  = 3 // from the chosen one on, show their slots
	mostObjects = 7
	mostMembers = 6
)

// Slot is a local variable or an operand. A long or a double is one Slot with a Width of 2.
type Slot struct {
	Index int    `json:"index"`
	Width int    `json:"width"`
	Name  string `json:"name"` // if the class file has it, and the variable is in scope
	Type  string `json:"type"` // empty if it holds nothing that can be read
	view.Value
}

// Frame is a frame of the stopped thread.
type Frame struct {
	view.Frame
	BCI      int    `json:"bci"`
	Line     int    `json:"line"`
	Open     bool   `json:"open"` // it has its slots
	MaxStack int    `json:"maxStack"`
	Locals   []Slot `json:"locals"`
	Operands []Slot `json:"operands"` // bottom first
}

// Stop is where the stopped thread stands, with the code of one chosen frame.
type Stop struct {
	Number  int           `json:"number"`
	Thread  string        `json:"thread"`
	Frames  []Frame       `json:"frames"` // newest first
	Chosen  int           `json:"chosen"`
	Pops    int           `json:"pops"` // the slots that the next instruction takes from the operand stack
	Code    view.Code     `json:"code"`
	Source  string        `json:"source"` // the name for Sources.Find
	Objects []view.Object `json:"objects"`
}

// Describe reads the stopped thread, or returns nil if there is none. The world must be stopped.
func (s *Stepper) Describe(objects *view.Objects, chosen int) *Stop {
	here := s.stopped()
	if here == nil {
		return nil
	}
	all := exception.ViewOf(here.thread.Object).Frames()
	top := all[0]
	frames := slices.DeleteFunc(all, func(f frame.Frame) bool { return f != top && f.Method().Is(meta.HiddenFrame) })
	frames = frames[:min(len(frames), view.MostFrames)]
	chosen = min(max(chosen, 0), len(frames)-1)
	m := frames[chosen].Method()
	d := &Stop{Number: here.number, Thread: view.ThreadName(here.thread.Object), Chosen: chosen, Code: view.Disassemble(m), Source: sourceName(m)}
	next := bytecode.Decode(top.Method().Code(), top.BCI())
	d.Pops, _, _ = next.Effect(&top.Method().Pool.File)
	var reached []int
	for i, f := range frames {
		shown := Frame{Frame: view.FrameOf(f), BCI: f.BCI(), Line: f.Method().Line(f.BCI()), MaxStack: int(f.Method().Info.MaxStack)}
		if shown.Open = i >= chosen && i < chosen+openFrames && f.Tag() == frame.Interpreted; shown.Open {
			shown.Locals, shown.Operands = slotsOf(f, objects)
		}
		for _, slot := range slices.Concat(shown.Locals, shown.Operands) {
			reached = append(reached, slot.Object)
		}
		d.Frames = append(d.Frames, shown)
	}
	d.Objects = nearest(objects, reached)
	return d
}

// nearest describes the objects with some numbers, and then those that they refer to.
func nearest(objects *view.Objects, numbers []int) (found []view.Object) {
	for i := 0; i < len(numbers) && len(found) < mostObjects; i++ {
		r, err := objects.Find(numbers[i])
		if err != nil || slices.Index(numbers, numbers[i]) < i {
			continue
		}
		o, most := objects.Describe(r), mostMembers
		if o.Class.Name == "java.lang.String" || o.Class.Name == "java.lang.Class" { // Their text says enough.
			most = 0
		}
		if extra := len(o.Members) - most; extra > 0 {
			o.Members, o.Omitted = o.Members[:most], o.Omitted+extra
		}
		for _, m := range o.Members {
			numbers = append(numbers, m.Object)
		}
		found = append(found, o)
	}
	return found
}

func slotsOf(f frame.Frame, objects *view.Objects) (locals, operands []Slot) {
	m := f.Method()
	all, count := kindsAt(&m.Pool.File, m.Info, f.BCI()), int(m.Info.MaxLocals)
	// Only what the collector keeps up to date is followed.
	isTraced := map[*object.Ref]bool{}
	f.VisitRefs(func(slot *object.Ref) { isTraced[slot] = true })
	read := func(k kinds, base int, declared func(slot int) (string, classfile.Kind)) (slots []Slot) {
		for i := 0; i < len(k); i += slots[len(slots)-1].Width {
			s, kind := Slot{Index: i, Width: 1}, classfile.Kind(k[i])
			name, narrow := declared(i)
			switch {
			case kind == classfile.Reference && isTraced[f.Ref(base+i)]:
				s.Type, s.Value = "reference", objects.Reference(*f.Ref(base + i))
			case kind == returnAddress:
				s.Type, s.Value = "returnAddress", view.Primitive(classfile.Int, *f.Slot(base + i))
			case kind == classfile.Int || kind == classfile.Float:
				if narrow != 0 && lettersOf(narrow) == lettersOf(kind) {
					kind = narrow
				}
				s.Type, s.Value = kind.String(), view.Primitive(kind, *f.Slot(base + i))
			case (kind == classfile.Long || kind == classfile.Double) && i+1 < len(k) && k[i+1] == secondHalf:
				s.Width, s.Type, s.Value = 2, kind.String(), view.Primitive(kind, *f.Slot(base + i + 1))
			}
			s.Name = name
			slots = append(slots, s)
		}
		return slots
	}
	locals = read(all[:count], 0, func(slot int) (string, classfile.Kind) { return variableAt(m, slot, f.BCI()) })
	// A caller has given its arguments away.
	operands = read(all[count:min(len(all), count+f.Depth())], frame.StackBase(m), func(int) (string, classfile.Kind) { return "", 0 })
	return locals, operands
}

func variableAt(m *meta.Method, slot, bci int) (name string, kind classfile.Kind) {
	for v := range m.Pool.LocalVariables(m.Info) {
		if int(v.Slot) == slot && int(v.Start) <= bci && bci < int(v.Start)+int(v.Length) {
			return classfile.StandardUTF(m.Pool.Utf8(v.Name)), classfile.KindOf(m.Pool.Utf8(v.Descriptor))
		}
	}
	return "", 0
}
