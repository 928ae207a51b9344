package verify

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

// The first frame_type of each form of frame (JVMS 4.7.4).
const (
	oneStackItemFrame         = 64
	reservedFrame             = 128
	oneStackItemFrameExtended = 247
	sameFrameExtended         = 251 // chop frames are below it, and append frames above
	fullFrame                 = 255
)

// items gives the type for each tag of a verification_type_info, or its tag if it has an operand.
var items = [...]vtype{top, integer, float, double, long, null, uninitializedThis, class, uninitialized}

const badSize = "StackMapTable format error: bad type array size"

// A tableReader reads a StackMapTable.
type tableReader struct {
	*verifier
	data []byte
}

func (v *verifier) readStackMapTable() {
	r := tableReader{v, v.file.Slice(v.file.Attribute(v.file.CodeAttributes(v.method), "StackMapTable"))}
	if len(r.data) == 0 {
		return
	}
	count := r.u2()
	if count == 0 {
		return
	}
	bci, previous := -1, frame{locals: v.save(v.locals), flags: v.flags}
	for ; count > 0 && len(r.data) > 0; count-- {
		bci += r.next(&previous) + 1
		if !v.isInstruction(bci) {
			v.failAt(0, "StackMapTable error: bad offset", "")
		}
		v.addFrame(bci, previous)
	}
	if count > 0 || len(r.data) > 0 {
		r.broken("wrong attribute size")
	}
}

// next turns the previous frame into the next one, and returns its offset_delta.
func (r *tableReader) next(fr *frame) int {
	fr.stack = nil
	kind := r.u1()
	if kind < reservedFrame {
		if kind >= oneStackItemFrame {
			fr.stack = r.list(nil, 1, r.method.MaxStack)
		}
		return kind % oneStackItemFrame
	}
	delta := r.u2()
	switch {
	case kind < oneStackItemFrameExtended:
		r.broken("reserved frame type")
	case kind == oneStackItemFrameExtended:
		fr.stack = r.list(nil, 1, r.method.MaxStack)
		return delta
	case kind < sameFrameExtended:
		fr.locals = r.chop(fr.locals, sameFrameExtended-kind)
	case kind == sameFrameExtended:
		return delta
	case kind < fullFrame:
		fr.locals = r.list(fr.locals, kind-sameFrameExtended, r.method.MaxLocals)
	default:
		fr.locals = r.list(nil, r.u2(), r.method.MaxLocals)
		fr.stack = r.list(nil, r.u2(), r.method.MaxStack)
	}
	if fr.flags = 0; slices.Contains(fr.locals, uninitializedThis) {
		fr.flags = thisUninitialized
	}
	return delta
}

func (r *tableReader) chop(locals []vtype, values int) []vtype {
	for range values {
		n := len(locals) - 1
		if n < 0 {
			r.malformed(badSize)
		}
		if locals[n].isRest() {
			n--
		}
		locals = locals[:n]
	}
	return locals
}

// list returns the slots of prefix and of n more types.
func (r *tableReader) list(prefix []vtype, n int, limit uint16) []vtype {
	start := len(r.slots)
	r.slots = append(r.slots, prefix...)
	for range n {
		r.slots = appendType(r.slots, r.item())
	}
	list := r.slots[start:]
	if len(list) > int(limit) {
		r.malformed(badSize)
	}
	r.spend(len(list))
	return list
}

func (r *tableReader) item() vtype {
	tag := r.u1()
	if tag >= len(items) {
		r.broken("bad verification type")
	}
	switch items[tag] {
	case class:
		i := uint16(r.u2())
		if r.file.Tag(i) != classfile.TagClass {
			r.broken("bad class index")
		}
		return r.classAt(i)
	case uninitialized:
		bci := r.u2()
		if !r.isInstruction(bci) || bytecode.Op(r.code[bci]) != bytecode.New {
			r.malformed("StackMapTable format error: bad offset for Uninitialized")
		}
		// The object may be constructed before the pass gets to its new.
		r.in = bytecode.Decode(r.code, bci)
		r.checkOperands()
		return uninitialized.with(bci)
	}
	return items[tag]
}

func (r *tableReader) u1() int {
	if len(r.data) == 0 {
		r.broken("access beyond the end of attribute")
	}
	b := r.data[0]
	r.data = r.data[1:]
	return int(b)
}

func (r *tableReader) u2() int {
	high := r.u1()
	return high<<8 | r.u1()
}

// broken refuses a table that can't even be read, which inference doesn't get to overrule.
func (r *tableReader) broken(problem string) {
	err := &classfile.Error{Class: classfile.ClassFormatError, Message: "StackMapTable format error: " + problem}
	panic(&failure{err: err, final: true})
}
