package verify

import (
	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

// execute applies the current instruction, whose operands have been checked, to the frame
// (JVMS 4.10.1.9). Where control goes next is the caller's business.
func (v *verifier) execute() {
	in := &v.in
	pop, push := in.Op.Stack()
	switch in.Op {
	case bytecode.Aload:
		v.push(v.getLocal(class))
	case bytecode.Iload, bytecode.Lload, bytecode.Fload, bytecode.Dload:
		v.push(v.getLocal(slotType(push)))
	case bytecode.Astore:
		v.store(v.popReference())
	case bytecode.Istore, bytecode.Lstore, bytecode.Fstore, bytecode.Dstore:
		v.store(v.pop(slotType(pop), ""))
	case bytecode.Iinc:
		v.getLocal(integer)
	case bytecode.AconstNull:
		v.push(null)
	case bytecode.Ldc, bytecode.Ldc2W:
		v.push(v.constantType(uint16(in.Index)))
	case bytecode.Iaload, bytecode.Laload, bytecode.Faload, bytecode.Daload,
		bytecode.Aaload, bytecode.Baload, bytecode.Caload, bytecode.Saload:
		v.push(v.popElement())
	case bytecode.Iastore, bytecode.Lastore, bytecode.Fastore, bytecode.Dastore,
		bytecode.Bastore, bytecode.Castore, bytecode.Sastore:
		v.popPrimitive(primitive(in.Op.ElementKind()))
		v.popElement()
	case bytecode.Aastore: // the class of the value is checked at run time
		v.pop(object, "")
		v.popElement()
	case bytecode.Arraylength:
		if t := v.popArray(); t != null && !t.isArray() {
			v.badArray(t)
		}
		v.push(integer)
	case bytecode.Pop, bytecode.Pop2, bytecode.Dup, bytecode.DupX1, bytecode.DupX2,
		bytecode.Dup2, bytecode.Dup2X1, bytecode.Dup2X2, bytecode.Swap:
		v.shuffle(len(pop), len(push))
	case bytecode.Ireturn, bytecode.Lreturn, bytecode.Freturn, bytecode.Dreturn:
		v.checkReturn(v.pop(slotType(pop), ""))
	case bytecode.Areturn:
		v.checkReturn(v.popReference())
	case bytecode.Return:
		v.checkReturn(top)
	case bytecode.Athrow:
		v.pop(throwable, "Can only throw Throwable objects")
	case bytecode.Getstatic, bytecode.Putstatic, bytecode.Getfield, bytecode.Putfield:
		v.accessField()
	case bytecode.Invokevirtual, bytecode.Invokespecial, bytecode.Invokestatic, bytecode.Invokeinterface, bytecode.Invokedynamic:
		v.invoke()
	case bytecode.New:
		if v.inferring { // JVMS 4.10.2.4
			v.replace(uninitialized.with(in.BCI), top)
		}
		v.push(uninitialized.with(in.BCI))
	case bytecode.Newarray:
		v.popPrimitive(integer)
		v.push(arrayOf(bytecode.ArrayKind(in.Index)))
	case bytecode.Anewarray:
		v.popPrimitive(integer)
		v.push(v.classAt(uint16(in.Index)) + dimension)
	case bytecode.Multianewarray:
		for range in.Value {
			v.popPrimitive(integer)
		}
		v.push(v.classAt(uint16(in.Index)))
	case bytecode.Checkcast:
		v.pop(object, "")
		v.push(v.classAt(uint16(in.Index)))
	case bytecode.Instanceof:
		v.pop(object, "")
		v.push(integer)
	case bytecode.Jsr, bytecode.Ret:
		if in.Raw == bytecode.Wide && !v.inferring {
			v.failf("Bad wide instruction")
		} else if !v.inferring {
			v.failf("Bad instruction: %02x", uint8(in.Raw))
		}
	default:
		v.compute(pop, push)
	}
}

// slotType returns the primitive type that a string from Op.Stack starts with.
func slotType(slots string) vtype { return primitive(classfile.KindOf(slots)) }

// compute executes an instruction that the opcode table describes in full.
func (v *verifier) compute(pop, push string) {
	for i := len(pop) - 1; i >= 0; i-- {
		if t := slotType(pop[i:]); t != top {
			v.popPrimitive(t)
		} else if classfile.KindOf(pop[i:]) == classfile.Reference {
			v.popReference()
		}
	}
	if push != "" {
		v.push(slotType(push))
	}
}

func (v *verifier) constantType(i uint16) vtype {
	switch v.file.Tag(i) {
	case classfile.TagString:
		return v.named("java/lang/String")
	case classfile.TagClass:
		return v.named("java/lang/Class")
	case classfile.TagMethodType:
		return v.named("java/lang/invoke/MethodType")
	case classfile.TagMethodHandle:
		return v.named("java/lang/invoke/MethodHandle")
	case classfile.TagDynamic:
		return v.fieldType(v.member().descriptor)
	}
	return primitive(bytecode.ConstantKind(v.file, i))
}

// popArray pops what should be an array.
func (v *verifier) popArray() vtype {
	if v.inferring {
		return v.popSlot()
	}
	return v.popReference()
}

// popElement pops an index and an array, and returns the type of the element.
func (v *verifier) popElement() vtype {
	v.popPrimitive(integer)
	array, kind := v.popArray(), v.in.Op.ElementKind()
	switch {
	case kind == classfile.Reference && array == null:
		return null
	case kind == classfile.Reference && array.holdsReferences():
		return array - dimension
	case array != null && array != arrayOf(kind) && (kind != classfile.Byte || array != arrayOf(classfile.Boolean)):
		v.badArray(array)
	}
	return primitive(kind)
}

func (v *verifier) badArray(got vtype) {
	wanted := "array"
	if op := v.in.Op; op != bytecode.Arraylength {
		switch kind := op.ElementKind(); kind {
		case classfile.Reference:
			wanted += " of objects or arrays"
		case classfile.Byte:
			wanted += " of bytes or Booleans"
		default:
			wanted += " of " + kind.String() + "s"
		}
	}
	v.failAt(v.in.BCI, v.either(badOperand+" in "+v.in.Op.String(), "Expecting to find "+wanted+" on stack"), "Invalid type: "+v.describe(got))
}

// shuffle moves a group of one or two slots, maybe past another. No group may split a value.
func (v *verifier) shuffle(popped, pushed int) {
	first := popped
	if pushed > 0 {
		first = max(pushed-popped, 1)
	}
	whole := v.stack
	v.popGroup(first)
	v.popGroup(popped - first)
	if v.stack = bytecode.Shuffle(v.in.Op, whole); len(v.stack) > int(v.method.MaxStack) {
		v.overflow()
	}
}

func (v *verifier) popGroup(size int) {
	for left := size; left > 0; left-- {
		switch t := v.popSlot(); {
		case t.isRest() && left == 2:
			v.popSlot()
			return
		case t == top && left == 2 && !v.inferring:
			v.failf("%s in %v", badOperand, v.in.Op)
		case t.isRest(), t == top && !v.inferring:
			v.fail(badOperand, "Attempt to split long or double on the stack")
		}
	}
}

// checkReturn checks the return of a value, or of none if t is top.
func (v *verifier) checkReturn(t vtype) {
	const wrongType = "Wrong return type in function"
	switch {
	case t == top && v.result != top:
		v.fail("Method expects a return value", wrongType)
	case t != top && v.result == top:
		v.fail("Method does not expect a return value", wrongType)
	case !v.assignable(t, v.result):
		v.mismatch(v.either("Bad return type", wrongType), t, v.result)
	case v.flags&thisUninitialized != 0 && v.file.Utf8(v.method.Name) == "<init>":
		v.fail("Constructor must call super() or this() before return", "Constructor must call super() or this()")
	case v.flags&mustThrow != 0:
		v.failf("Cannot return normally")
	}
}
