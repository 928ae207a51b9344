package exception

import (
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine/frame"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/native/threads"
	"github.com/kopi-jvm/kopi/internal/thread"
)

const virtualClass = "java/lang/VirtualThread"

var (
	virtualCarrier      = lang.Field{Class: virtualClass, Name: "carrierThread"}
	virtualContinuation = lang.Field{Class: virtualClass, Name: "cont"}
)

// span is the frames from top that are newer than base. With a base of 0 it goes on to the oldest.
type span struct {
	top  frame.Frame
	base raw.Address
}

func (s span) more() bool { return s.top.Valid() && s.top.FP != s.base }

// currentSpan returns the frames of the thread that Thread.currentThread stands for, from f on.
func currentSpan(t *thread.Thread, f frame.Frame) span { return span{f, t.VirtualBase()} }

// platformSpan returns a stopped thread's own frames, without those of the virtual thread that it carries.
func platformSpan(t *thread.Thread) span {
	if base := t.VirtualBase(); base != 0 {
		return span{top: frame.Frame{FP: base}}
	}
	return span{top: frame.Top(t)}
}

func isVirtual(javaThread object.Ref) bool { return meta.ClassOf(javaThread).Name == virtualClass }

// runnerOf returns the thread that runs a platform thread or carries a virtual one, or nil.
func runnerOf(javaThread object.Ref) *thread.Thread {
	if isVirtual(javaThread) {
		javaThread = virtualCarrier.Get(javaThread)
	}
	return threads.Of(javaThread)
}

// spanOf returns the frames of a java.lang.Thread on a stopped thread. A virtual thread may have left by then.
func spanOf(runner *thread.Thread, javaThread object.Ref) (s span, found bool) {
	if !isVirtual(javaThread) {
		return platformSpan(runner), true
	}
	for _, m := range runner.Mounts {
		if m.Continuation == virtualContinuation.Get(javaThread) {
			return span{frame.Top(runner), m.Base}, true
		}
	}
	return span{}, false
}
