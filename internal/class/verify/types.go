package verify

import (
	"strconv"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

// A vtype is a verification type (JVMS 4.10.1.2) in one slot: from the low bits up, a tag, a number
// of array dimensions and a payload.
type vtype uint32

// The tags. Those up to uninitializedThis are whole types.
const (
	top vtype = iota
	integer
	float
	long
	longRest // the second slot
	double
	doubleRest
	null
	uninitializedThis
	uninitialized  // the payload is the bci of the new
	class          // or an array of them; the payload is an index into classes
	primitiveArray // the payload is the Kind of the elements
	returnAddress  // the payload is the bci of the subroutine

	dimension    vtype = 1 << 4
	payloadShift       = 12
	maxPayload         = 1<<(32-payloadShift) - 1
)

// The classes that the rules name, in the order of knownNames.
const (
	object vtype = class | iota<<payloadShift
	throwable
	cloneable
	serializable
)

var knownNames = [...]string{classfile.ObjectName, "java/lang/Throwable", "java/lang/Cloneable", "java/io/Serializable"}

func (t vtype) with(payload int) vtype { return t | vtype(payload)<<payloadShift }
func (t vtype) tag() vtype             { return t % dimension }
func (t vtype) dimensions() int        { return int(t / dimension % 256) }
func (t vtype) payload() int           { return int(t >> payloadShift) }
func (t vtype) isArray() bool          { return t.dimensions() > 0 }
func (t vtype) isWide() bool           { return t == long || t == double }
func (t vtype) isRest() bool           { return t == longRest || t == doubleRest }

// rest returns the type of the second slot of a long or a double.
func (t vtype) rest() vtype { return t + 1 }

// isObject reports whether t is null or an initialized reference.
func (t vtype) isObject() bool { return t == null || t.tag() == class || t.tag() == primitiveArray }

func (t vtype) isReference() bool { return null <= t.tag() && t.tag() <= primitiveArray }

// holdsReferences reports whether t is an array of references.
func (t vtype) holdsReferences() bool { return t.dimensions() > 1 || t.isArray() && t.tag() == class }

func arrayOf(k classfile.Kind) vtype { return (primitiveArray + dimension).with(int(k)) }

// primitive returns the type that a primitive value has in a frame, and top for other kinds.
func primitive(k classfile.Kind) vtype {
	switch k {
	case classfile.Int, classfile.Boolean, classfile.Byte, classfile.Char, classfile.Short:
		return integer
	case classfile.Float:
		return float
	case classfile.Long:
		return long
	case classfile.Double:
		return double
	}
	return top
}

// appendType appends the one or two slots of t.
func appendType(slots []vtype, t vtype) []vtype {
	if t.isWide() {
		return append(slots, t, t.rest())
	}
	return append(slots, t)
}

// types turns the names and descriptors of one class file into vtypes, each at most once.
type types struct {
	current    vtype
	classes    []namedClass
	ids        map[string]vtype
	constants  []constantTypes // for each pool index
	parameters []vtype         // the memory behind constants
}

type namedClass struct {
	name   string
	loaded Type // nil until it is needed
}

// constantTypes is the meaning of a Class constant, or of a Utf8 constant as a descriptor.
type constantTypes struct {
	value      vtype  // of the class, the field or the method's result
	start, end uint32 // of a method's parameters; start is 0 until they are known
}

func (v *verifier) startTypes() {
	if v.ids == nil {
		v.ids = map[string]vtype{}
	}
	v.classes, v.parameters = v.classes[:0], append(v.parameters[:0], top)
	v.constants = zeroed(v.constants, len(v.file.Pool))
	for _, name := range knownNames {
		v.named(name)
	}
	v.current = v.classAt(v.file.This)
}

// named returns the type of a class or an interface.
func (v *verifier) named(name string) vtype {
	t, ok := v.ids[name]
	if !ok {
		t = v.addClass(name, nil)
		v.ids[name] = t
	}
	return t
}

func (v *verifier) addClass(name string, loaded Type) vtype {
	if len(v.classes) > maxPayload {
		v.throw(classfile.VerifyError, v.file.Name()+" refers to too many classes")
	}
	v.classes = append(v.classes, namedClass{name, loaded})
	return class.with(len(v.classes) - 1)
}

// parse returns the type of a field descriptor, or top for "V".
func (v *verifier) parse(descriptor string) vtype {
	element := descriptor
	for element[0] == '[' {
		element = element[1:]
	}
	dimensions := vtype(len(descriptor)-len(element)) * dimension
	switch k := classfile.KindOf(element); {
	case k == classfile.Reference:
		return v.named(element[1:len(element)-1]) + dimensions
	case dimensions > 0:
		return primitiveArray.with(int(k)) + dimensions
	default:
		return primitive(k)
	}
}

// classAt returns the type in a Class constant.
func (v *verifier) classAt(i uint16) vtype {
	c := &v.constants[i]
	if c.value == top {
		if name := v.file.ClassName(i); name[0] == '[' {
			c.value = v.parse(name)
		} else {
			c.value = v.named(name)
		}
	}
	return c.value
}

// fieldType returns the type of the field descriptor in a Utf8 constant.
func (v *verifier) fieldType(i uint16) vtype {
	c := &v.constants[i]
	if c.value == top {
		c.value = v.parse(v.file.Utf8(i))
	}
	return c.value
}

// signature returns the slots of the parameters of the method descriptor in a Utf8 constant, and
// its result, which is top for void.
func (v *verifier) signature(i uint16) (parameters []vtype, result vtype) {
	c := &v.constants[i]
	if c.start == 0 {
		descriptor := v.file.Utf8(i)
		c.start = uint32(len(v.parameters))
		for p := range classfile.Parameters(descriptor) {
			v.parameters = appendType(v.parameters, v.parse(p))
		}
		c.end, c.value = uint32(len(v.parameters)), v.parse(classfile.ReturnType(descriptor))
	}
	return v.parameters[c.start:c.end], c.value
}

var simpleNames = [...]string{
	top: "top", integer: "integer", float: "float", long: "long", longRest: "long_2nd",
	double: "double", doubleRest: "double_2nd", null: "null", uninitializedThis: "uninitializedThis",
}

func (v *verifier) describe(t vtype) string {
	brackets := strings.Repeat("[", t.dimensions())
	switch t.tag() {
	case uninitialized:
		return "uninitialized " + strconv.Itoa(t.payload())
	case returnAddress:
		return "returnAddress"
	case primitiveArray:
		return "'" + brackets + string(rune(t.payload())) + "'"
	case class:
		if t.isArray() {
			return "'" + brackets + "L" + v.classes[t.payload()].name + ";'"
		}
		return "'" + v.classes[t.payload()].name + "'"
	}
	return simpleNames[t]
}
