// Package jni implements the Java Native Interface: the functions of a JNIEnv and of the JavaVM.
//
// It imports native, jvm, threads and what they import. A jobject is a handle, a jfieldID is the address of a meta.Field
// and a jmethodID is that of a meta.Method. A function that is called with an exception pending leaves it pending,
// unless it throws another or is meant to clear it.
package jni

import (
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// Status codes.
const (
	statusOK         = 0
	statusError      = -1
	statusDetached   = -2
	statusBadVersion = -3
	statusExists     = -5
)

// types is the order in which a family of functions lists its members.
var types = [...]classfile.Kind{classfile.Reference, classfile.Boolean, classfile.Byte, classfile.Char, classfile.Short,
	classfile.Int, classfile.Long, classfile.Float, classfile.Double, classfile.Void}

const functionCount = 236

// functions builds a table of C function pointers.
type functions []raw.Address

// Init makes the function tables, which the threads made from now on get.
func Init() {
	arena := new(metaspace.Arena)
	thread.EnvFunctions = raw.AddressOfSlice(metaspace.Clone(arena, envFunctions()))
	table := metaspace.New[raw.Address](arena)
	*table = raw.AddressOfSlice(metaspace.Clone(arena, vmFunctions()))
	javaVM = raw.AddressOf(table)
	thread.AdmitForeign()
}

// envFunctions lists the members of JNINativeInterface, in the order of jni.h.
func envFunctions() functions {
	fields, primitives, results := len(types)-1, types[1:len(types)-1], len(types)
	f := make(functions, 4, functionCount) // the first are reserved
	f.add(getVersion, defineClass, findClass, fromReflectedMethod, fromReflectedField, toReflectedMethod)
	f.add(getSuperclass, isAssignableFrom, toReflectedField)
	f.addBare(throwObject, throwNew, exceptionOccurred, exceptionDescribe, exceptionClear, fatalError)
	f.add(pushLocalFrame, popLocalFrame, newGlobalRef, deleteGlobalRef, deleteLocalRef, isSameObject, newLocalRef)
	f.add(ensureLocalCapacity, allocObject)
	f.repeat(1, newObject(variadic), newObject(vaList), newObject(valueArray))
	f.add(getObjectClass, isInstanceOf, getMethodID(false))
	f.repeat(results, callVirtual(variadic), callVirtual(vaList), callVirtual(valueArray))
	f.repeat(results, callNonvirtual(variadic), callNonvirtual(vaList), callNonvirtual(valueArray))
	f.add(getFieldID(false))
	f.repeat(fields, getField)
	f.repeat(fields, setField)
	f.add(getMethodID(true))
	f.repeat(results, callStatic(variadic), callStatic(vaList), callStatic(valueArray))
	f.add(getFieldID(true))
	f.repeat(fields, getField)
	f.repeat(fields, setField)
	f.add(newString, getStringLength, getStringChars, releaseString)
	f.add(newStringUTF, getStringUTFLength, getStringUTFChars, releaseString)
	f.add(getArrayLength, newObjectArray, getObjectArrayElement, setObjectArrayElement)
	for _, kind := range primitives {
		f.add(newArray(kind))
	}
	f.repeat(len(primitives), getArrayElements)
	f.repeat(len(primitives), releaseArrayElements)
	f.repeat(len(primitives), getArrayRegion)
	f.repeat(len(primitives), setArrayRegion)
	f.add(registerNatives, unregisterNatives, monitorEnter, monitorExit, getJavaVM, getStringRegion, getStringUTFRegion)
	f.add(getPrimitiveArrayCritical, releasePrimitiveArrayCritical, getStringChars, releaseString)
	f.add(newWeakGlobalRef, deleteWeakGlobalRef)
	f.addBare(exceptionCheck)
	f.add(newDirectByteBuffer, getDirectBufferAddress, getDirectBufferCapacity, getObjectRefType)
	f.add(getModule, isVirtualThread, getStringUTFLengthAsLong)
	return f
}

// add appends functions that are run with no exception pending.
func (f *functions) add(list ...thread.Func) {
	for _, function := range list {
		f.addBare(func(t *thread.Thread, a *thread.Args) (thread.Value, error) {
			countCall()
			earlier := t.Handle(t.Pending)
			t.Pending = object.Null
			result, err := function(t, a)
			if err != nil {
				return result, err
			}
			t.Pending = earlier.Ref()
			if result.Bits != 0 && result == thread.Object(result.Handle()) {
				return placeLocal(t, result)
			}
			return result, nil
		})
	}
}

// addBare appends functions that deal with the pending exception themselves.
func (f *functions) addBare(list ...thread.Func) {
	for _, function := range list {
		*f = append(*f, engine.CFunction(thread.FromEnv, function))
	}
}

// repeat appends a family whose members share their code: the method, field or array says which type is meant.
func (f *functions) repeat(times int, list ...thread.Func) {
	f.add(list...)
	group := (*f)[len(*f)-len(list):]
	for range times - 1 {
		*f = append(*f, group...)
	}
}

func getVersion(*thread.Thread, *thread.Args) (thread.Value, error) {
	return thread.Int(native.Version()), nil
}

// status is the result of a function that returns a status code.
func status(err error) (thread.Value, error) {
	if err != nil {
		return thread.Int(statusError), err
	}
	return thread.Int(statusOK), nil
}

var errNull = throw.NullPointer.Bare()

// classArg reads a jclass.
func classArg(a *thread.Args) (*meta.Class, error) {
	mirror := a.Handle().Ref()
	switch {
	case mirror == object.Null:
		return nil, errNull
	case meta.ClassOf(mirror) != lang.Classes.Class:
		return nil, throw.IllegalArgument.Newf("JNI needs a class, but was given an instance of %s", meta.ClassOf(mirror))
	}
	return meta.FromMirror(mirror), nil
}

// setIsCopy answers through a jboolean pointer, which may be null.
func setIsCopy(at raw.Address, isCopy bool) {
	if at != 0 {
		*raw.At[bool](at) = isCopy
	}
}
