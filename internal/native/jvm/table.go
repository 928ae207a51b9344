// Package jvm serves the JVM_* functions behind classes, loaders, modules, core reflection, arrays, objects and
// access control, and converts between reflection's objects and metadata.
//
// It imports native, exception and what they import. Members are listed in class file order, and the slot of a
// reflected member is its Ordinal.
package jvm

import (
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Table returns this package's native functions.
func Table() native.Table {
	export := func(name string, f thread.Func) native.Export {
		return native.Export{Name: name, Caller: thread.FromEnv, Func: f}
	}
	return native.Table{
		Builtins: []native.Builtin{
			{Class: classfile.ObjectName, Name: "hashCode", Func: identityHash},
			{Class: classfile.ObjectName, Name: "clone", Func: clone},
		},
		Exports: []native.Export{
			export("JVM_IHashCode", identityHash),
			export("JVM_Clone", clone),
			export("JVM_InternString", internString),

			export("JVM_DefineClassWithSource", defineClassWithSource),
			export("JVM_LookupDefineClass", lookupDefineClass),
			export("JVM_FindClassFromBootLoader", findClassFromBootLoader),
			export("JVM_FindClassFromCaller", findClassFromCaller),
			export("JVM_FindClassFromClass", findClassFromClass),
			export("JVM_FindLoadedClass", findLoadedClass),
			export("JVM_FindPrimitiveClass", findPrimitiveClass),
			export("JVM_DesiredAssertionStatus", desiredAssertionStatus),
			export("JVM_AssertionStatusDirectives", assertionStatusDirectives),

			export("JVM_IsInterface", classTest((*meta.Class).IsInterface)),
			export("JVM_IsArrayClass", classTest((*meta.Class).IsArray)),
			export("JVM_IsPrimitiveClass", classTest((*meta.Class).IsPrimitive)),
			export("JVM_IsHiddenClass", classTest(isHidden)),
			export("JVM_IsRecord", classTest(lang.IsRecord)),
			export("JVM_InitClassName", onClass(initClassName)),
			export("JVM_GetClassInterfaces", onClass(classInterfaces)),
			export("JVM_GetClassModifiers", onClass(classModifiers)),
			export("JVM_GetClassAccessFlags", onClass(classAccessFlags)),
			export("JVM_GetClassFileVersion", onClass(classFileVersion)),
			export("JVM_GetClassSigners", onClassFile(classSigners)),
			export("JVM_SetClassSigners", setClassSigners),
			export("JVM_GetProtectionDomain", onClass(protectionDomain)),
			export("JVM_GetClassSignature", onClassFile(classSignature)),
			export("JVM_GetClassAnnotations", classAttribute(annotations)),
			export("JVM_GetClassTypeAnnotations", classAttribute(typeAnnotations)),

			export("JVM_GetDeclaredClasses", onClass(declaredClasses)),
			export("JVM_GetDeclaringClass", onClassFile(declaringClass)),
			export("JVM_GetSimpleBinaryName", onClassFile(simpleBinaryName)),
			export("JVM_GetEnclosingMethodInfo", onClassFile(enclosingMethodInfo)),
			export("JVM_GetNestHost", onClass(nestHost)),
			export("JVM_GetNestMembers", onClassFile(nestMembers)),
			export("JVM_AreNestMates", areNestMates),
			export("JVM_GetPermittedSubclasses", onClassFile(permittedSubclasses)),

			export("JVM_GetClassDeclaredFields", declaredFields),
			export("JVM_GetClassDeclaredMethods", declaredExecutables(&methodFields)),
			export("JVM_GetClassDeclaredConstructors", declaredExecutables(&constructorFields)),
			export("JVM_GetRecordComponents", onClassFile(recordComponents)),
			export("JVM_GetMethodParameters", methodParameters),
			export("JVM_GetFieldTypeAnnotations", fieldTypeAnnotations),
			export("JVM_GetMethodTypeAnnotations", methodTypeAnnotations),
			export("JVM_InvokeMethod", invokeMethod),
			export("JVM_NewInstanceFromConstructor", newInstance),

			export("JVM_GetClassConstantPool", onClassFile(classConstantPool)),
			export("JVM_ConstantPoolGetSize", poolSize),
			export("JVM_ConstantPoolGetTagAt", onConstant(tagAt)),
			export("JVM_ConstantPoolGetIntAt", onConstant(bits32At, classfile.TagInteger)),
			export("JVM_ConstantPoolGetFloatAt", onConstant(bits32At, classfile.TagFloat)),
			export("JVM_ConstantPoolGetLongAt", onConstant(bits64At, classfile.TagLong)),
			export("JVM_ConstantPoolGetDoubleAt", onConstant(bits64At, classfile.TagDouble)),
			export("JVM_ConstantPoolGetStringAt", onConstant(stringAt, classfile.TagString)),
			export("JVM_ConstantPoolGetUTF8At", onConstant(utf8At, classfile.TagUtf8)),
			export("JVM_ConstantPoolGetClassAt", resolving.classAt()),
			export("JVM_ConstantPoolGetClassAtIfLoaded", ifLoaded.classAt()),
			export("JVM_ConstantPoolGetFieldAt", resolving.fieldAt()),
			export("JVM_ConstantPoolGetFieldAtIfLoaded", ifLoaded.fieldAt()),
			export("JVM_ConstantPoolGetMethodAt", resolving.methodAt()),
			export("JVM_ConstantPoolGetMethodAtIfLoaded", ifLoaded.methodAt()),
			export("JVM_ConstantPoolGetMemberRefInfoAt", onMember(memberInfoAt)),
			export("JVM_ConstantPoolGetClassRefIndexAt", onMember(classIndexAt)),
			export("JVM_ConstantPoolGetNameAndTypeRefIndexAt", onMember(nameAndTypeIndexAt, classfile.TagInvokeDynamic)),
			export("JVM_ConstantPoolGetNameAndTypeRefInfoAt", onConstant(nameAndTypeAt, classfile.TagNameAndType)),

			export("JVM_DefineModule", defineModule),
			export("JVM_SetBootLoaderUnnamedModule", setBootLoaderUnnamedModule),
			export("JVM_AddModuleExports", addModuleExports),
			export("JVM_AddModuleExportsToAll", addModuleExportsToAll),
			export("JVM_AddModuleExportsToAllUnnamed", addModuleExportsToAllUnnamed),
			export("JVM_AddReadsModule", addReadsModule),
			export("JVM_GetSystemPackage", systemPackage),
			export("JVM_GetSystemPackages", systemPackages),

			export("JVM_ArrayCopy", arrayCopy),
			export("JVM_GetArrayLength", arrayLength),
			export("JVM_GetArrayElement", arrayElement),
			export("JVM_GetPrimitiveArrayElement", primitiveArrayElement),
			export("JVM_SetArrayElement", setArrayElement),
			export("JVM_SetPrimitiveArrayElement", setPrimitiveArrayElement),
			export("JVM_NewArray", newArray),
			export("JVM_NewMultiArray", newMultiArray),

			export("JVM_GetStackAccessControlContext", stackAccessControlContext),
			export("JVM_GetInheritedAccessControlContext", inheritedAccessControlContext),
			export("JVM_GetClassContext", classContext),
			export("JVM_LatestUserDefinedLoader", latestUserDefinedLoader),
			export("JVM_EnsureMaterializedForStackWalk_func", ensureMaterialized),
		},
	}
}

// mirror makes a class, which may be nil, the result of a native.
func mirror(c *meta.Class, err error) (thread.Value, error) {
	if err != nil {
		return thread.Void, err
	}
	return lang.MirrorOf(c), nil
}
