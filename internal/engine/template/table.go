package template

import (
	. "github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
)

// emitters has the meaning of each instruction that Decode gives.
var emitters [256]func(*emitter)

// numeric is the order of the types in a family of opcodes.
var numeric = [...]classfile.Kind{classfile.Int, classfile.Long, classfile.Float, classfile.Double, classfile.Reference}

func fillEmitters() {
	// each sets a range of opcodes. family is for one with an opcode for each type.
	each := func(first, last Op, emit func(*emitter)) {
		for op := first; op <= last; op++ {
			emitters[op] = emit
		}
	}
	family := func(first, last Op, emit func(*emitter, classfile.Kind)) {
		for op := first; op <= last; op++ {
			emitters[op] = func(e *emitter) { emit(e, numeric[op-first]) }
		}
	}
	arithmetic := func(first, last Op, op amd64.Operation, floatOp amd64.FloatOperation) {
		family(first, last, func(e *emitter, kind classfile.Kind) { e.arithmetic(kind, op, floatOp) })
	}
	shift := func(first Op, d amd64.Direction) {
		family(first, first+1, func(e *emitter, kind classfile.Kind) { e.shift(kind, d) })
	}

	each(Nop, Nop, func(*emitter) {})
	each(AconstNull, Dconst1, (*emitter).pushFixed)
	each(Sipush, Sipush, func(e *emitter) { e.push(classfile.Int, e.constant()) })
	each(Ldc, Ldc2W, (*emitter).loadConstant)
	family(Iload, Aload, (*emitter).loadLocal)
	family(Istore, Astore, (*emitter).storeLocal)
	each(Iinc, Iinc, (*emitter).increment)
	each(Iaload, Saload, (*emitter).loadElement)
	each(Iastore, Sastore, (*emitter).storeElement)
	each(Pop, Swap, (*emitter).shuffle)

	arithmetic(Iadd, Dadd, amd64.Add, amd64.FloatAdd)
	arithmetic(Isub, Dsub, amd64.Sub, amd64.FloatSub)
	arithmetic(Imul, Dmul, amd64.Mul, amd64.FloatMul)
	arithmetic(Iand, Land, amd64.And, 0)
	arithmetic(Ior, Lor, amd64.Or, 0)
	arithmetic(Ixor, Lxor, amd64.Xor, 0)
	family(Idiv, Ddiv, func(e *emitter, kind classfile.Kind) { e.divide(kind, amd64.Quotient) })
	family(Irem, Drem, func(e *emitter, kind classfile.Kind) { e.divide(kind, amd64.Remainder) })
	family(Ineg, Dneg, (*emitter).negate)
	shift(Ishl, amd64.Left)
	shift(Ishr, amd64.Right)
	shift(Iushr, amd64.RightUnsigned)
	each(I2l, D2f, (*emitter).convert)
	each(I2b, I2s, (*emitter).narrow)

	each(Lcmp, Lcmp, (*emitter).compareLongs)
	each(Fcmpl, Dcmpg, (*emitter).compareFloats)
	each(Ifeq, IfAcmpne, (*emitter).branchIf)
	each(Ifnull, Ifnonnull, (*emitter).branchIf)
	each(Goto, Goto, (*emitter).jump)
	each(Jsr, Jsr, func(e *emitter) { e.push(classfile.Int, e.returnAddress()); e.jump() })
	each(Ret, Ret, func(e *emitter) { e.sync(); e.returnTo(e.local(false)) })
	each(Tableswitch, Lookupswitch, func(e *emitter) { key := e.popRegister(classfile.Int); e.sync(); e.switchOn(key) })
	each(Ireturn, Return, (*emitter).leave)
	each(Athrow, Athrow, (*emitter).throw)

	each(Getstatic, Getstatic, (*emitter).getField)
	each(Getfield, Getfield, (*emitter).getField)
	each(Putstatic, Putstatic, (*emitter).putField)
	each(Putfield, Putfield, (*emitter).putField)
	each(Invokevirtual, Invokedynamic, (*emitter).invoke)
	each(New, New, (*emitter).newInstance)
	each(Newarray, Anewarray, (*emitter).newArray)
	each(Multianewarray, Multianewarray, (*emitter).newMultiArray)
	each(Arraylength, Arraylength, (*emitter).arrayLength)
	each(Checkcast, Checkcast, (*emitter).checkCast)
	each(Instanceof, Instanceof, (*emitter).instanceOf)
	each(Monitorenter, Monitorexit, (*emitter).useMonitor)
}
