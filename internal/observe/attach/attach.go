// Package attach lets tools talk to the running VM, in version 1 of the protocol of the JDK's jdk.attach module.
//
// It imports agent, management and what they import. Nothing listens until a tool asks, by making a file and sending SIGQUIT.
// Only the process's own user, or root, is heard.
package attach

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/native/threads"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// folder is where tools look, whatever java.io.tmpdir and TMPDIR say.
const folder = "/tmp/"

func socketPath() string { return folder + ".java_pid" + strconv.Itoa(os.Getpid()) }

// listener is the socket, or -1. Only one thread at a time starts it: the main thread, or the one that takes signals.
var listener = -1

// Init removes the socket that a killed process with the same number may have left, which would stop tools from
// sending the signal. With -Xrs no signal can come, so it listens at once.
func Init(t *thread.Thread) {
	_ = unix.Unlink(socketPath())
	if o := config.Options; o.ReduceSignalUsage && !o.DisableAttachMechanism {
		start(t)
	}
}

// OnQuit starts to listen if a tool has asked for that, and reports whether that is what a SIGQUIT meant.
func OnQuit(t *thread.Thread) bool {
	if config.Options.DisableAttachMechanism {
		return false
	}
	var asked bool
	t.Block(func() { asked = isAsked() })
	if asked && (listener < 0 || unix.Access(socketPath(), unix.F_OK) != nil) { // something may have cleaned /tmp
		start(t)
	}
	return asked
}

func isAsked() bool {
	name := ".attach_pid" + strconv.Itoa(os.Getpid())
	for _, path := range [...]string{name, folder + name} {
		var file unix.Stat_t
		if unix.Lstat(path, &file) == nil && (file.Uid == 0 || int(file.Uid) == os.Geteuid()) {
			return true
		}
	}
	return false
}

func start(t *thread.Thread) {
	path, socket := socketPath(), -1
	var err error
	t.Block(func() { socket, err = listen(path) })
	if err != nil {
		warn(t, err.Error())
		return
	}
	if listener >= 0 {
		_ = unix.Shutdown(listener, unix.SHUT_RDWR) // its thread closes it, and ends
	} else {
		err = native.RemoveAtExit(t, path)
	}
	listener = socket
	if err == nil {
		err = threads.StartService(t, "Attach Listener", func(t *thread.Thread) { serve(t, socket) })
	}
	if err != nil {
		_ = unix.Unlink(path) // so that a tool asks again
		warn(t, lang.Describe(t.Catch(err).Ref()))
	}
}

func warn(t *thread.Thread, reason string) {
	t.Block(func() { fmt.Fprintln(os.Stderr, "Warning: tools can't attach:", reason) })
}

// serve answers one tool at a time.
func serve(t *thread.Thread, socket int) {
	for {
		var c *connection
		t.Block(func() { c = accept(socket) })
		if c == nil {
			_ = unix.Close(socket)
			return
		}
		mark := t.Mark()
		status, output := execute(t, c.request)
		t.Release(mark)
		t.Block(func() { c.reply(status, output) })
	}
}
