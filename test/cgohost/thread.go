package cgohost

/*
#include <stdint.h>
int runOnThread(uintptr_t handle);
*/
import "C"

import (
	"runtime/cgo"
	"syscall"
)

// OnCThread runs f on a thread that C makes, and waits for that thread to end.
func OnCThread(f func()) error {
	handle := cgo.NewHandle(f)
	defer handle.Delete()
	if errno := C.runOnThread(C.uintptr_t(handle)); errno != 0 {
		return syscall.Errno(errno)
	}
	return nil
}

//export callGo
func callGo(handle C.uintptr_t) { cgo.Handle(handle).Value().(func())() }
