package exception

import (
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Table returns the functions through which the library sees Java stacks.
func Table() native.Table {
	return native.Table{Exports: []native.Export{
		{Name: "JVM_FillInStackTrace", Caller: thread.FromEnv, Func: fillInStackTrace},
		{Name: "JVM_GetExtendedNPEMessage", Caller: thread.FromEnv, Func: extendedNullPointerMessage},
		{Name: "JVM_InitStackTraceElementArray", Caller: thread.FromEnv, Func: initStackTraceElementArray},
		{Name: "JVM_InitStackTraceElement", Caller: thread.FromEnv, Func: initStackTraceElement},
		{Name: "JVM_GetStackTrace", Caller: thread.FromEnv, Func: getStackTrace},
		{Name: "JVM_DumpThreads", Caller: thread.FromEnv, Func: dumpThreads},
		{Name: "JVM_GetCallerClass", Caller: thread.FromEnv, Func: getCallerClass},
		{Name: "JVM_CallStackWalk", Caller: thread.FromEnv, Func: callStackWalk},
		{Name: "JVM_MoreStackWalk", Caller: thread.FromEnv, Func: moreStackWalk},
		{Name: "JVM_SetStackWalkContinuation", Caller: thread.FromEnv, Func: setStackWalkContinuation},
		{Name: "JVM_ExpandStackFrameInfo", Caller: thread.FromEnv, Func: expandStackFrameInfo},
	}}
}
