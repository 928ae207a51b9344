// Package view describes the running program for the inspector's page, in values that become JSON.
//
// It imports engine, heapwalk, management, profile and what they import. One thread at a time uses it. That thread is
// running unless a function says otherwise, so no class is unloaded, and it must encode a result before its next
// safepoint, since names are views of class files. Nothing here runs Java, allocates an object or keeps one alive.
package view

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

const (
	mostNumbered = 4096
	mostElements = 100
)

// ErrCollected says that a number stands for no object any longer.
var ErrCollected = errors.New("This object has been collected, or was last shown too long ago.")

// Objects gives the objects that the page has been shown numbers, which stay the same when they move. It holds them
// weakly, and forgets those shown longest ago. All its methods need the world stopped. Its zero value is ready.
type Objects struct {
	known   map[int]*numbered
	numbers map[object.Ref]int // for this stop of the world
	last    int
	round   int
}

type numbered struct {
	weak  handle.Handle
	round int // in which it was last shown
}

// Begin must be called each time that the world has been stopped, since objects may have moved.
func (o *Objects) Begin() {
	if o.round++; o.known == nil {
		o.known = map[int]*numbered{}
	}
	newest := slices.SortedFunc(maps.Keys(o.known), func(a, b int) int { return o.known[b].round - o.known[a].round })
	o.numbers = map[object.Ref]int{}
	for _, id := range newest {
		if weak := o.known[id].weak; weak.IsNull() || len(o.numbers) == mostNumbered {
			handle.Weak.Delete(weak)
			delete(o.known, id)
		} else {
			o.numbers[weak.Ref()] = id
		}
	}
}

func (o *Objects) number(r object.Ref) int {
	id := o.numbers[r]
	if id == 0 {
		o.last++
		id, o.numbers[r], o.known[o.last] = o.last, o.last, &numbered{weak: handle.Weak.New(r)}
	}
	o.known[id].round = o.round
	return id
}

// Find returns the object with a number.
func (o *Objects) Find(id int) (object.Ref, error) {
	if n := o.known[id]; n != nil {
		return n.weak.Ref(), nil
	}
	return object.Null, ErrCollected
}

// Value is a primitive or a reference, as text.
type Value struct {
	Text   string `json:"text"`
	Object int    `json:"object,omitempty"` // the number of the object that it refers to
}

// Reference describes a reference.
func (o *Objects) Reference(r object.Ref) Value {
	if r == object.Null {
		return Value{Text: "null"}
	}
	c := meta.ClassOf(r)
	text := unqualified(c.TypeName())
	switch {
	case c == lang.Classes.String && stringValue.Get(r) != object.Null: // which its constructor may be yet to set
		text = quoted(lang.AppendUnits(nil, r, 0, min(lang.StringLength(r), longestString+1)))
	case c == lang.Classes.Class && meta.FromMirror(r) != nil:
		text = unqualified(meta.FromMirror(r).TypeName()) + ".class"
	case c.IsArray():
		text = strings.Replace(text, "[]", "["+strconv.Itoa(r.Length())+"]", 1)
	}
	return Value{text, o.number(r)}
}

var stringValue = lang.Field{Class: "java/lang/String", Name: "value"}

// Header is an object's first word, and what its bits say.
type Header struct {
	Word      string `json:"word"`
	Age       int    `json:"age"`
	Hash      int32  `json:"hash"` // 0 until it is asked for
	Locked    bool   `json:"locked"`
	Contended bool   `json:"contended"`
	Awaited   bool   `json:"awaited"`
}

// Member is a field or an element, with its value.
type Member struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Value
}

// Object is one object in full, but for the later elements of a long array.
type Object struct {
	Value
	Class   ClassName `json:"class"`
	Address string    `json:"address"`
	Size    int       `json:"size"`
	Pool    int       `json:"pool"` // Eden, the survivor space or the old generation
	Header  Header    `json:"header"`
	Members []Member  `json:"members"`
	Omitted int       `json:"omitted"`
}

// Describe reads an object. The members of a java.lang.Class end with the static fields of the class that it stands for.
func (o *Objects) Describe(r object.Ref) Object {
	c, h := meta.ClassOf(r), r.Header()
	d := Object{
		Value: o.Reference(r), Class: NameOf(c), Address: fmt.Sprintf("%#x", r.Address()), Size: r.Size(), Pool: heap.Java.PoolOf(r.Address()),
		Header: Header{fmt.Sprintf("%016x", uint64(h)), h.Age(), h.Hash(), h&object.Locked != 0, h&object.Contended != 0, h&object.Awaited != 0},
	}
	add := func(name, descriptor string, offset object.Offset) {
		d.Members = append(d.Members, Member{readable(name), unqualified(classfile.TypeName(descriptor)), int(offset), o.read(r, offset, classfile.KindOf(descriptor))})
	}
	if c.IsArray() {
		d.Omitted = max(r.Length()-mostElements, 0)
		for i := range r.Length() - d.Omitted {
			add("["+strconv.Itoa(i)+"]", c.Element.Descriptor(), object.ElementsOffset+object.Offset(i<<c.ElementShift))
		}
	}
	for _, f := range instanceFields(c) {
		add(f.Name, f.Descriptor, f.Offset)
	}
	if c == lang.Classes.Class && meta.FromMirror(r) != nil {
		for _, f := range staticFields(meta.FromMirror(r)) {
			add("static "+f.Name, f.Descriptor, f.Offset)
		}
	}
	return d
}

func (o *Objects) read(r object.Ref, offset object.Offset, kind classfile.Kind) Value {
	if kind == classfile.Reference {
		return o.Reference(r.Field(offset))
	}
	return Primitive(kind, lang.LoadPrimitive(r.Address()+raw.Address(offset), kind).Bits)
}

// instanceFields returns a class's own and those that it inherits, by offset.
func instanceFields(c *meta.Class) []*meta.Field {
	return fieldsOf(slices.Collect(c.Ancestry()), false)
}

func staticFields(c *meta.Class) []*meta.Field { return fieldsOf([]*meta.Class{c}, true) }

func fieldsOf(classes []*meta.Class, static bool) (fields []*meta.Field) {
	for _, c := range classes {
		for i := range c.Fields {
			if f := &c.Fields[i]; f.IsStatic() == static {
				fields = append(fields, f)
			}
		}
	}
	slices.SortFunc(fields, func(a, b *meta.Field) int { return int(a.Offset) - int(b.Offset) })
	return fields
}
