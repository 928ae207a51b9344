package view

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
)

// Constant is an entry of a run-time constant pool (JVMS 5.1).
type Constant struct {
	Index    int    `json:"index"`
	Tag      string `json:"tag"`
	Text     string `json:"text"`
	Resolved bool   `json:"resolved"`
}

func constantsOf(p *meta.Pool) (all []Constant) {
	for i := 1; i < len(p.Pool); i++ {
		if tag, text := constant(&p.File, uint16(i)); tag != "" {
			all = append(all, Constant{i, tag, readable(text), i < len(p.Resolved) && p.Resolved[i].Load() != 0})
		}
	}
	return all
}

// constant spells an entry. The second half of a long or a double has no tag.
func constant(f *classfile.File, i uint16) (tag, text string) {
	member := func() string {
		class, name, descriptor := f.Member(i)
		return unqualified(classfile.ExternalName(f.ClassName(class))) + "." + signature(name, descriptor)
	}
	dynamic := func() string {
		bootstrap, name, descriptor := f.Dynamic(i)
		return fmt.Sprint(signature(name, descriptor), " by bootstrap ", bootstrap)
	}
	switch f.Tag(i) {
	case classfile.TagUtf8:
		return "Utf8", quoted(classfile.DecodeUTF(nil, f.Utf8(i)))
	case classfile.TagString:
		return "String", quoted(classfile.DecodeUTF(nil, f.StringAt(i)))
	case classfile.TagInteger:
		return "Integer", Primitive(classfile.Int, uint64(f.Bits32(i))).Text
	case classfile.TagFloat:
		return "Float", Primitive(classfile.Float, uint64(f.Bits32(i))).Text
	case classfile.TagLong:
		return "Long", Primitive(classfile.Long, f.Bits64(i)).Text
	case classfile.TagDouble:
		return "Double", Primitive(classfile.Double, f.Bits64(i)).Text
	case classfile.TagClass:
		return "Class", classfile.ExternalName(f.ClassName(i))
	case classfile.TagFieldref:
		return "Fieldref", member()
	case classfile.TagMethodref:
		return "Methodref", member()
	case classfile.TagInterfaceMethodref:
		return "InterfaceMethodref", member()
	case classfile.TagNameAndType:
		name, descriptor := f.NameAndType(i)
		return "NameAndType", name + ":" + descriptor
	case classfile.TagMethodHandle:
		_, target := f.MethodHandle(i)
		_, text = constant(f, target)
		return "MethodHandle", text
	case classfile.TagMethodType:
		return "MethodType", f.MethodType(i)
	case classfile.TagDynamic:
		return "Dynamic", dynamic()
	case classfile.TagInvokeDynamic:
		return "InvokeDynamic", dynamic()
	default:
		return "", ""
	}
}

func signature(name, descriptor string) string {
	if strings.HasPrefix(descriptor, "(") {
		return readable(name) + parameters(descriptor)
	}
	return readable(name)
}

// Instruction is one line of a listing.
type Instruction struct {
	BCI      int    `json:"bci"`
	Line     int    `json:"line"` // negative if unknown
	Op       string `json:"op"`
	Operands string `json:"operands"`
	Comment  string `json:"comment"` // what a constant or a local is
}

// Handler is a row of an exception table.
type Handler struct {
	Start  int    `json:"start"`
	End    int    `json:"end"`
	Target int    `json:"target"`
	Class  string `json:"class"` // empty for any
}

// Code is a method's bytecode.
type Code struct {
	Declaration  string        `json:"declaration"`
	MaxLocals    int           `json:"maxLocals"`
	MaxStack     int           `json:"maxStack"`
	Instructions []Instruction `json:"instructions"`
	Handlers     []Handler     `json:"handlers"`
}

// Disassemble lists a method as its class file has it. It may not have been verified, so the list ends at a malformed instruction.
func Disassemble(m *meta.Method) Code {
	result := unqualified(classfile.TypeName(classfile.ReturnType(m.Descriptor())))
	c := Code{Declaration: strings.Join(append(modifiers(m.Flags), result, signature(m.Name(), m.Descriptor())), " "),
		MaxLocals: int(m.Info.MaxLocals), MaxStack: int(m.Info.MaxStack)}
	code := m.Code()
	if len(code) == 0 {
		return c
	}
	for bci := 0; bci < len(code) && bytecode.CheckedLength(code, bci) > 0; {
		in := bytecode.Decode(code, bci)
		operands, comment := operandsOf(m, in)
		c.Instructions, bci = append(c.Instructions, Instruction{bci, m.Line(bci), in.Raw.String(), operands, readable(comment)}), in.Next
	}
	for i := range m.Pool.HandlerCount(m.Info) {
		h := m.Pool.Handler(m.Info, i)
		c.Handlers = append(c.Handlers, Handler{int(h.Start), int(h.End), int(h.Target), readable(classfile.ExternalName(m.Pool.ClassName(h.CatchType)))})
	}
	return c
}

func operandsOf(m *meta.Method, in bytecode.Instruction) (operands, comment string) {
	switch op, hasOperands := in.Op, in.Next > in.BCI+1; {
	case op.UsesLocal():
		scope := in.BCI
		if op.Stores() { // A variable's scope starts after its first store.
			scope = in.Next
		}
		if hasOperands {
			operands = strconv.Itoa(in.Index)
		}
		if op == bytecode.Iinc {
			operands += fmt.Sprint(", ", in.Value)
		}
		if in.Raw == bytecode.Wide {
			operands = op.String() + " " + operands
		}
		return operands, m.Pool.LocalName(m.Info, in.Index, scope)
	case !hasOperands:
		return "", ""
	case op == bytecode.Tableswitch || op == bytecode.Lookupswitch:
		var cases []byte
		for i := range in.CaseCount(m.Code()) {
			key, target := in.Case(m.Code(), i)
			cases = fmt.Append(cases, key, ": ", target, ", ")
		}
		return fmt.Sprint(string(cases), "default: ", in.Target), ""
	case op.Branches():
		return strconv.Itoa(in.Target), ""
	case op == bytecode.Sipush:
		return strconv.Itoa(int(in.Value)), ""
	case op == bytecode.Newarray && bytecode.ArrayKind(in.Index) != 0:
		return bytecode.ArrayKind(in.Index).String(), ""
	default:
		_, comment = constant(&m.Pool.File, uint16(in.Index))
		if operands = "#" + strconv.Itoa(in.Index); op == bytecode.Multianewarray {
			operands += fmt.Sprint(", ", in.Value)
		}
		return operands, comment
	}
}
