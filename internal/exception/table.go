package exception

import (
	"github.com/kopi-jvm/kopi/internal/native"
)

// Table returns the functions through which the library sees Java stacks.
func Table() native.Table {
	return native.Table{Exports: []native.Export{
		native.WithEnv("JVM_FillInStackTrace", fillInStackTrace),
		native.WithEnv("JVM_GetExtendedNPEMessage", extendedNullPointerMessage),
		native.WithEnv("JVM_InitStackTraceElementArray", initStackTraceElementArray),
		native.WithEnv("JVM_InitStackTraceElement", initStackTraceElement),
		native.WithEnv("JVM_GetStackTrace", getStackTrace),
		native.WithEnv("JVM_DumpThreads", dumpThreads),
		native.WithEnv("JVM_GetCallerClass", getCallerClass),
		native.WithEnv("JVM_CallStackWalk", callStackWalk),
		native.WithEnv("JVM_MoreStackWalk", moreStackWalk),
		native.WithEnv("JVM_SetStackWalkContinuation", setStackWalkContinuation),
		native.WithEnv("JVM_ExpandStackFrameInfo", expandStackFrameInfo),
	}}
}
