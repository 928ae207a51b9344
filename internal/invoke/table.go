// Package invoke links method handles: it resolves MemberNames for the library, and asks the library to resolve
// MethodType, MethodHandle and dynamic constants and to link invokedynamic and signature polymorphic calls.
//
// It imports load, engine and jvm. The engine reaches it only through hooks. An adapter that it returns has an
// initialized class, which the calling class keeps alive.
package invoke

import (
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

const nativesClass = "java/lang/invoke/MethodHandleNatives"

// Table returns the natives of java.lang.invoke.
func Table() native.Table {
	const methodHandle = "java/lang/invoke/MethodHandle"
	return native.Table{Builtins: []native.Builtin{
		{Class: nativesClass, Name: "registerNatives", Func: native.Nothing},
		{Class: nativesClass, Name: "init", Func: onMember(initMember)},
		{Class: nativesClass, Name: "expand", Func: onMember(expand)},
		{Class: nativesClass, Name: "resolve", Func: onMember(resolve)},
		{Class: nativesClass, Name: "objectFieldOffset", Func: onMember(objectFieldOffset)},
		{Class: nativesClass, Name: "staticFieldOffset", Func: onMember(staticFieldOffset)},
		{Class: nativesClass, Name: "staticFieldBase", Func: onMember(staticFieldBase)},
		{Class: nativesClass, Name: "getMemberVMInfo", Func: onMember(memberInfo)},
		{Class: nativesClass, Name: "getMembers", Func: getMembers},
		{Class: nativesClass, Name: "setCallSiteTargetNormal", Func: setCallSiteTarget},
		{Class: nativesClass, Name: "setCallSiteTargetVolatile", Func: setCallSiteTarget},
		{Class: nativesClass, Name: "copyOutBootstrapArguments", Func: copyOutBootstrapArguments},
		// The VM keeps nothing in a call site's context, and lists no constants for the library to compare with its own.
		{Class: nativesClass, Name: "clearCallSiteContext", Func: native.Nothing},
		{Class: nativesClass, Name: "getNamedCon", Func: native.Nothing},
		{Class: methodHandle, Name: "invoke", Func: reflected("MethodHandle.invoke")},
		{Class: methodHandle, Name: "invokeExact", Func: reflected("MethodHandle.invokeExact")},
		{Class: "java/lang/invoke/VarHandle", Func: reflected("VarHandle access mode methods")},
	}}
}

// reflected is the body of a signature polymorphic declaration, which only reflection and JNI reach.
func reflected(name string) thread.Func {
	return func(*thread.Thread, *thread.Args) (thread.Value, error) {
		return thread.Void, throw.UnsupportedOperation.Newf("%s cannot be invoked reflectively", name)
	}
}

var callSiteTarget = lang.Field{Class: "java/lang/invoke/CallSite", Name: "target"}

// setCallSiteTarget has the ordering of a volatile write.
func setCallSiteTarget(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	site, target := a.Skip(1).Handle().Ref(), a.Handle().Ref()
	for field := callSiteTarget.In(site); ; {
		if site.CompareAndSwapField(field, site.Field(field), target) {
			return thread.Void, nil
		}
	}
}
