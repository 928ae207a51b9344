package attach

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// The statuses of a reply.
const (
	succeeded  = 0
	failed     = -1
	badVersion = 101
)

const (
	maxRequest = 256 << 10
	// patience is how long a tool may take to send or to read, since the others wait meanwhile.
	patience = 30 * time.Second
)

// request is a command with its arguments. Those that a tool leaves out are empty.
type request struct {
	command   string
	arguments [3]string
}

var errVersion = errors.New("only version 1 of the protocol is spoken")

// readRequest reads the version, the command and the arguments. Each ends with a NUL.
func readRequest(from io.Reader) (r request, err error) {
	in := bufio.NewReader(io.LimitReader(from, maxRequest))
	var version string
	for _, field := range [...]*string{&version, &r.command, &r.arguments[0], &r.arguments[1], &r.arguments[2]} {
		text, err := in.ReadString(0)
		if err != nil {
			return r, fmt.Errorf("the request is incomplete or too long: %w", err)
		}
		if *field = text[:len(text)-1]; version != "1" {
			return r, errVersion
		}
	}
	return r, nil
}

// listen makes a socket that appears at path only once it is private and ready.
func listen(path string) (int, error) {
	const backlog, private = 5, 0o600
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, fmt.Errorf("making a socket: %w", err)
	}
	draft := path + ".tmp"
	_ = unix.Unlink(draft)
	for _, step := range [...]func() error{
		func() error { return unix.Fchmod(socket, private) }, // bind gives the file the socket's mode
		func() error { return unix.Bind(socket, &unix.SockaddrUnix{Name: draft}) },
		func() error { return unix.Listen(socket, backlog) },
		func() error { return unix.Lchown(draft, os.Geteuid(), os.Getegid()) }, // the folder may impose its group
		func() error { return unix.Rename(draft, path) },
	} {
		if err := step(); err != nil {
			_ = unix.Close(socket)
			_ = unix.Unlink(draft)
			return -1, fmt.Errorf("listening on %s: %w", path, err)
		}
	}
	return socket, nil
}

// mayAttach reports whether a peer is root, or has the process's user and group.
func mayAttach(peer *unix.Ucred, user, group int) bool {
	return peer.Uid == 0 || int(peer.Uid) == user && int(peer.Gid) == group
}

// connection carries one request and its reply.
type connection struct {
	file *os.File
	request
}

// accept waits for a sound request from a peer that may attach. It returns nil once the socket is shut down.
func accept(socket int) *connection {
	for {
		fd, _, err := unix.Accept4(socket, unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK)
		switch err {
		case nil:
		case unix.EINVAL:
			return nil
		default: // such as a lack of descriptors, which may pass
			time.Sleep(100 * time.Millisecond)
			continue
		}
		if peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED); err != nil || !mayAttach(peer, os.Geteuid(), os.Getegid()) {
			_ = unix.Close(fd)
			continue
		}
		c := &connection{file: os.NewFile(uintptr(fd), "attach")}
		_ = c.file.SetReadDeadline(time.Now().Add(patience))
		switch c.request, err = readRequest(c.file); err {
		case nil:
			return c
		case errVersion:
			c.reply(badVersion, nil)
		default:
			c.reply(failed, []byte(err.Error()))
		}
	}
}

// reply ends the connection. A tool that has gone away misses its answer.
func (c *connection) reply(status int, output []byte) {
	_ = c.file.SetWriteDeadline(time.Now().Add(patience))
	_, _ = fmt.Fprintf(c.file, "%d\n%s", status, output)
	_ = c.file.Close()
}
