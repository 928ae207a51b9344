package bytecode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

const (
	maxAccessPath  = 5         // the most steps of a.b.c that a message shows
	maxTracedSlots = 1_000_000 // the most stack slots to record before giving up on the cause
	maxMessage     = 1 << 16
	manySources    = -1 // the source of a slot that more than one instruction may have pushed
)

// NullPointerMessage says what the instruction at bci failed to do, and what was null (JEP 358).
// It returns false if the instruction can't raise a NullPointerException, or only constructs one.
func NullPointerMessage(f *classfile.File, m *classfile.Method, bci int) (string, bool) {
	e := explanation{file: f, method: m, code: f.Slice(m.Code)}
	if bci < 0 || bci >= len(e.code) {
		return "", false
	}
	in := Decode(e.code, bci)
	action := e.action(in)
	if action == "" {
		return "", false
	}
	e.text.WriteString("Cannot " + action)
	e.trace(bci)
	pop, _, _ := in.Effect(f) // the null is the deepest operand
	if source, ok := e.source(bci, pop-1); ok {
		if isCall(source.Op) {
			e.text.WriteString(` because the return value of "`)
		} else {
			e.text.WriteString(` because "`)
		}
		if e.describe(bci, pop-1, maxAccessPath) {
			e.text.WriteString(`" is null`)
		}
	}
	return e.text.String(), true
}

type explanation struct {
	file    *classfile.File
	method  *classfile.Method
	code    []byte
	origins map[int]origins // before each instruction that the trace has reached
	slots   int             // in all of origins
	text    strings.Builder
}

// origins says where the values in a frame came from.
type origins struct {
	stack   []int32 // for each slot, the bci that pushed it
	written uint64  // the locals that may have been stored to
}

func isCall(op Op) bool { return Invokevirtual <= op && op <= Invokeinterface }

func (e *explanation) action(in Instruction) string {
	_, name, _ := e.file.Member(uint16(in.Index))
	switch op := in.Op; {
	case Iaload <= op && op <= Saload:
		return "load from " + elementName(op) + " array"
	case Iastore <= op && op <= Sastore:
		return "store to " + elementName(op) + " array"
	case op == Arraylength:
		return "read the array length"
	case op == Athrow:
		return "throw exception"
	case op == Monitorenter:
		return "enter synchronized block"
	case op == Monitorexit:
		return "exit synchronized block"
	case op == Getfield:
		return `read field "` + name + `"`
	case op == Putfield:
		return `assign field "` + name + `"`
	case isCall(op) && op != Invokestatic && name != "<init>":
		return `invoke "` + e.memberName(in) + `"`
	}
	return ""
}

func elementName(op Op) string {
	switch op.ElementKind() {
	case classfile.Reference:
		return "object"
	case classfile.Byte:
		return "byte/boolean"
	}
	return op.ElementKind().String()
}

// memberName spells a static field or a method, with Object and String unqualified.
func (e *explanation) memberName(in Instruction) string {
	index, name, descriptor := e.file.Member(uint16(in.Index))
	class := classfile.ExternalName(e.file.ClassName(index))
	if class == "java.lang.Object" || class == "java.lang.String" {
		class = strings.TrimPrefix(class, "java.lang.")
	}
	if !isCall(in.Op) {
		return class + "." + name
	}
	// In parameters a prefix is enough, so StringBuilder loses its package too.
	parameters := ", " + classfile.ParameterNames(descriptor)
	parameters = strings.ReplaceAll(parameters, ", java.lang.Object", ", Object")
	parameters = strings.ReplaceAll(parameters, ", java.lang.String", ", String")
	return class + "." + name + "(" + parameters[len(", "):] + ")"
}

// trace sweeps the code until it has the origins at goal. It stops there rather than at a fixed
// point, which shows in messages: a store further down a loop doesn't rename a parameter.
func (e *explanation) trace(goal int) {
	e.origins = map[int]origins{0: {}}
	for i := range e.file.HandlerCount(e.method) {
		if target := int(e.file.Handler(e.method, i).Target); target != 0 {
			e.origins[target] = origins{stack: []int32{int32(target)}}
		}
	}
	for known := 0; known < len(e.origins); {
		known = len(e.origins)
		for bci := 0; bci < len(e.code); {
			in := Decode(e.code, bci)
			if before, ok := e.origins[bci]; ok {
				if bci == goal || e.slots > maxTracedSlots {
					return
				}
				e.step(in, before)
			}
			bci = in.Next
		}
	}
}

func (e *explanation) step(in Instruction, o origins) {
	pop, push, _ := in.Effect(e.file)
	if pop > len(o.stack) { // in dead code, which may not have been verified
		return
	}
	o.stack = slices.Clone(o.stack)
	switch {
	case in.Op.Shuffles():
		o.stack = Shuffle(in.Op, o.stack)
	case in.Op != Checkcast:
		o.stack = o.stack[:len(o.stack)-pop]
		for range push {
			o.stack = append(o.stack, int32(in.BCI))
		}
	}
	if in.Op.Stores() {
		o.written |= 1 << in.Index
	}
	if in.Op.FallsThrough() {
		o = e.join(in.Next, o)
	}
	for target := range in.Targets(e.code) {
		o = e.join(target, o)
	}
}

func (e *explanation) join(bci int, o origins) origins {
	old, ok := e.origins[bci]
	if !ok {
		e.slots += len(o.stack)
	} else if !slices.Equal(o.stack, old.stack) {
		o.stack = slices.Clone(o.stack)
		for i, source := range o.stack {
			if i >= len(old.stack) || old.stack[i] != source {
				o.stack[i] = manySources
			}
		}
	}
	o.written |= old.written
	e.origins[bci] = o
	return o
}

// source returns the instruction that pushed the slot that is depth below the top at bci.
func (e *explanation) source(bci, depth int) (Instruction, bool) {
	stack := e.origins[bci].stack
	if depth >= len(stack) || stack[len(stack)-1-depth] == manySources {
		return Instruction{}, false
	}
	return Decode(e.code, int(stack[len(stack)-1-depth])), true
}

// describe writes the expression that gave a stack slot, if it can.
func (e *explanation) describe(bci, depth, steps int) bool {
	in, ok := e.source(bci, depth)
	if !ok || steps == 0 || e.text.Len() > maxMessage {
		return false
	}
	switch in.Op {
	case Iload, Aload:
		e.text.WriteString(e.localName(in, in.Index < 64 && e.origins[bci].written>>in.Index&1 == 0))
	case AconstNull:
		e.text.WriteString("null")
	case Sipush:
		if in.Raw == Sipush {
			in.Value = int32(uint16(in.Value))
		}
		e.text.WriteString(strconv.Itoa(int(in.Value)))
	case Iaload, Aaload:
		if !e.describe(in.BCI, 1, steps-1) {
			e.text.WriteString("<array>")
		}
		e.text.WriteString("[")
		if !e.describe(in.BCI, 0, steps) {
			e.text.WriteString("...")
		}
		e.text.WriteString("]")
	case Getfield:
		if e.describe(in.BCI, 0, steps-1) {
			e.text.WriteString(".")
		}
		_, name, _ := e.file.Member(uint16(in.Index))
		e.text.WriteString(name)
	case Getstatic, Invokevirtual, Invokespecial, Invokestatic, Invokeinterface:
		e.text.WriteString(e.memberName(in))
	default:
		return false
	}
	return true
}

// localName names the local that in loads. One that is untouched still holds what the caller passed.
func (e *explanation) localName(in Instruction, untouched bool) string {
	if name := e.file.LocalName(e.method, in.Index, in.BCI); name != "" {
		return name
	}
	if untouched {
		next, number := 0, 0
		if !e.method.Flags.Has(classfile.Static) {
			if next++; in.Index == 0 {
				return "this"
			}
		}
		for p := range classfile.Parameters(e.file.Utf8(e.method.Descriptor)) {
			number++
			if next += classfile.KindOf(p).Slots(); in.Index < next {
				return "<parameter" + strconv.Itoa(number) + ">"
			}
		}
	}
	return "<local" + strconv.Itoa(in.Index) + ">"
}
