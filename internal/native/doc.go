// Package native connects Java to C. It stands in for libjvm.so, loads libraries and binds native methods.
//
// It imports engine, load and what they import; each package that has native functions gives it a Table. Its libjvm.so is loaded
// before any library of the JDK, so the dynamic linker never looks for another. The functions that C may call on a thread
// unknown to Java are machine code, or are services for thread.FromAnyThread.
package native
