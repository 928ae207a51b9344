package verify

import (
	"fmt"
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

// A mark is a set of facts about one byte of code.
type mark uint8

const (
	instruction mark = 1 << iota // one starts here
	rangeStart                   // of a handler
	blockStart                   // inference keeps a frame here
)

func (v *verifier) isInstruction(bci int) bool {
	return 0 <= bci && bci < len(v.code) && v.marks[bci]&instruction != 0
}

// isBoundary reports whether a range of instructions can end at bci.
func (v *verifier) isBoundary(bci int) bool { return bci == len(v.code) || v.isInstruction(bci) }

func (v *verifier) findInstructions() {
	for bci := 0; bci < len(v.code); {
		length := bytecode.CheckedLength(v.code, bci)
		if length == 0 {
			problem := "Illegal instruction found at offset %d"
			if bytecode.Op(v.code[bci]).Length() > 0 {
				problem = "Code stops in the middle of instruction  starting at offset %d"
			}
			v.failAt(bci, v.either("Bad instruction", fmt.Sprintf(problem, bci)), "")
		}
		v.marks[bci] = instruction
		bci += length
	}
}

// JVMS 4.7.3, 4.10.1.6
func (v *verifier) checkExceptionTable() {
	for i := range v.file.HandlerCount(v.method) {
		const badRange = "Illegal exception table range"
		switch h := v.file.Handler(v.method, i); {
		case v.inferring && v.method.MaxStack == 0:
			v.overflow()
		case !v.isInstruction(int(h.Start)):
			v.malformed(v.either(fmt.Sprintf("Illegal exception table start_pc %d", h.Start), badRange))
		case !v.isBoundary(int(h.End)):
			v.malformed(v.either(fmt.Sprintf("Illegal exception table end_pc %d", h.End), badRange))
		case !v.isInstruction(int(h.Target)) || v.inferring && h.Target == 0:
			v.malformed(v.either(fmt.Sprintf("Illegal exception table handler_pc %d", h.Target), "Illegal exception table handler"))
		default:
			v.checkCatchType(h)
			v.marks[h.Start] |= rangeStart
			v.marks[h.Target] |= blockStart
		}
	}
}

func (v *verifier) checkCatchType(h classfile.Handler) {
	caught := v.caught(h)
	if caught == throwable && h.CatchType != 0 && !v.inferring {
		v.load(throwable) // so that catching it needs no call to the loader, for which there may be no room
	}
	if !v.assignable(caught, throwable) {
		message := fmt.Sprintf("Catch type is not a subclass of Throwable in exception handler %d", h.Target)
		v.failAt(int(h.Target), v.either(message, "catch_type not a subclass of Throwable"), v.notAssignable(caught, "", throwable))
	}
}

func (v *verifier) caught(h classfile.Handler) vtype {
	if h.CatchType == 0 {
		return throwable
	}
	return v.classAt(h.CatchType)
}

// checkOperands checks the static constraints on the current instruction (JVMS 4.9.1), except
// for its targets and its local.
func (v *verifier) checkOperands() {
	in := &v.in
	switch in.Op {
	case bytecode.Tableswitch, bytecode.Lookupswitch:
		v.checkSwitch()
	case bytecode.Ldc, bytecode.Ldc2W:
		i := uint16(in.Index)
		tag := v.file.Tag(i)
		v.expectConstant(tag.Loadable() && (bytecode.ConstantKind(v.file, i).Slots() == 2) == (in.Op == bytecode.Ldc2W) &&
			(tag != classfile.TagClass || v.file.Major >= classfile.Java5))
	case bytecode.Getstatic, bytecode.Putstatic, bytecode.Getfield, bytecode.Putfield:
		v.expectConstant(v.file.Tag(uint16(in.Index)) == classfile.TagFieldref)
	case bytecode.Invokevirtual, bytecode.Invokespecial, bytecode.Invokestatic, bytecode.Invokeinterface, bytecode.Invokedynamic:
		v.checkCall()
	case bytecode.Newarray:
		if bytecode.ArrayKind(in.Index) == 0 {
			v.fail("Illegal newarray instruction", "Bad type passed to newarray")
		}
	case bytecode.New, bytecode.Anewarray, bytecode.Multianewarray, bytecode.Checkcast, bytecode.Instanceof:
		v.expectConstant(v.file.Tag(uint16(in.Index)) == classfile.TagClass)
		v.checkDimensions(v.classAt(uint16(in.Index)).dimensions())
	}
}

func (v *verifier) expectConstant(ok bool) {
	if ok {
		return
	}
	where := fmt.Sprintf(" %d in class %s", v.in.Index, classfile.ExternalName(v.file.Name()))
	if v.in.Index == 0 || v.in.Index >= len(v.file.Pool) {
		v.fail("Illegal constant pool index"+where, "Illegal constant pool index")
	}
	v.fail("Illegal type at constant pool entry"+where, "Illegal type in constant pool")
}

func (v *verifier) checkSwitch() {
	if v.file.Major < classfile.Java7 && slices.ContainsFunc(v.in.Padding(v.code), func(b byte) bool { return b != 0 }) {
		v.fail("Nonzero padding byte in lookupswitch or tableswitch", "Non zero padding bytes in switch")
	}
	var previous int32
	for i := range v.in.CaseCount(v.code) {
		key, _ := v.in.Case(v.code, i)
		if i > 0 && key <= previous {
			v.fail("Bad lookupswitch instruction", "Unsorted lookup switch")
		}
		previous = key
	}
}

func (v *verifier) checkDimensions(dimensions int) {
	const badDimension = "Illegal dimension argument"
	switch op, wanted := v.in.Op, int(v.in.Value); {
	case op == bytecode.New && dimensions > 0:
		v.fail("Illegal new instruction", "Illegal creation of multi-dimensional array")
	case op == bytecode.Anewarray && dimensions == classfile.MaxDimensions:
		v.fail("Illegal anewarray instruction, array has more than 255 dimensions", "Array with too many dimensions")
	case op == bytecode.Multianewarray && dimensions == 0:
		v.fail("Illegal constant pool index in multianewarray instruction", badDimension)
	case op == bytecode.Multianewarray && (wanted == 0 || wanted > dimensions):
		v.fail(fmt.Sprintf("Illegal dimension in multianewarray instruction: %d", wanted), badDimension)
	}
}

func (v *verifier) checkCall() {
	in := &v.in
	switch tag := v.file.Tag(uint16(in.Index)); in.Op {
	case bytecode.Invokevirtual:
		v.expectConstant(tag == classfile.TagMethodref)
	case bytecode.Invokeinterface:
		v.expectConstant(tag == classfile.TagInterfaceMethodref)
	case bytecode.Invokedynamic:
		if v.inferring {
			v.failf("invokedynamic bytecode is not supported in this class file version")
		}
		v.expectConstant(tag == classfile.TagInvokeDynamic)
		if in.Value != 0 || v.code[in.Next-1] != 0 {
			v.failf("Third and fourth operand bytes of invokedynamic must be zero")
		}
	default:
		v.expectConstant(tag == classfile.TagMethodref || tag == classfile.TagInterfaceMethodref && v.file.Major >= classfile.Java8)
	}
	m := v.member()
	if in.Op == bytecode.Invokeinterface {
		if parameters, _ := v.signature(m.descriptor); int(in.Value) != len(parameters)+1 {
			v.fail("Inconsistent args count operand in invokeinterface", "Inconsistent args_size for invokeinterface")
		}
		if v.code[in.Next-1] != 0 {
			v.failf("Fourth operand byte of invokeinterface must be zero")
		}
	}
	const internalCall = "Illegal call to internal method"
	switch {
	case m.name == "<init>" && in.Op != bytecode.Invokespecial:
		v.fail(internalCall, "Must call initializers using invokespecial")
	case m.name == "<init>":
	case m.name[0] == '<':
		v.failf(internalCall)
	case in.Op == bytecode.Invokespecial:
		v.checkSpecial(v.classAt(m.class))
	}
}

// checkSpecial checks that an invokespecial names this class, a superclass or a direct
// superinterface (JVMS 4.9.2).
func (v *verifier) checkSpecial(owner vtype) {
	if v.isCurrentOrSuper(owner) {
		return
	}
	if v.inferring {
		if !v.namesSuperclass(owner) || !isSubclass(v.load(v.current), v.load(owner)) {
			v.failf("Illegal use of nonvirtual function call")
		}
		return
	}
	for i := range v.file.InterfaceCount() {
		if v.classAt(v.file.Interface(i)) == owner {
			return
		}
	}
	if !v.assignable(v.current, owner) {
		v.failf("Bad invokespecial instruction: current class isn't assignable to reference class.")
	}
	if owner != object && v.load(owner).IsInterface() {
		v.failf("Bad invokespecial instruction: interface method to invoke is not in a direct superinterface.")
	}
}

func (v *verifier) isCurrentOrSuper(t vtype) bool {
	return t == v.current || v.file.Super != 0 && t == v.classAt(v.file.Super)
}
