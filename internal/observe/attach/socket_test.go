package attach

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

func TestRequestsRoundTrip(t *testing.T) {
	word := rapid.StringMatching(`[^\x00]*`)
	rapid.Check(t, func(t *rapid.T) {
		want := request{word.Draw(t, "command"), [3]string(rapid.SliceOfN(word, 3, 3).Draw(t, "arguments"))}
		text := "1\x00" + want.command + "\x00" + strings.Join(want.arguments[:], "\x00") + "\x00"
		if got, err := readRequest(strings.NewReader(text)); got != want || err != nil {
			t.Fatalf("got %q, %v", got, err)
		}
		if _, err := readRequest(strings.NewReader(text[:rapid.IntRange(0, len(text)-1).Draw(t, "cut")])); err == nil {
			t.Fatal("a part of a request was accepted")
		}
	})
}

func TestLongRequestIsRefused(t *testing.T) {
	if _, err := readRequest(strings.NewReader("1\x00load\x00\x00\x00" + strings.Repeat("a", maxRequest) + "\x00")); err == nil {
		t.Error("it was accepted")
	}
}

func TestWhoMayAttach(t *testing.T) {
	const user, group = 1000, 100
	for peer, want := range map[unix.Ucred]bool{
		{Uid: 0, Gid: 5}: true, {Uid: user, Gid: group}: true,
		{Uid: user, Gid: 5}: false, {Uid: 1001, Gid: group}: false, {Uid: 1001, Gid: 0}: false,
	} {
		if got := mayAttach(&peer, user, group); got != want {
			t.Errorf("%+v: got %v", peer, got)
		}
	}
}

func TestSocket(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	socket, err := listen(path)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(socket)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the socket is %v, %v", info, err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for c := accept(socket); c != nil; c = accept(socket) {
			c.reply(succeeded, []byte(c.command+c.arguments[2]))
		}
	}()
	for _, c := range [...]struct{ sent, want string }{
		{"2\x00", "101\n"},
		{"1\x00load", "-1\nthe request is incomplete or too long: EOF"},
		{"1\x00a\x00\x00\x00b\x00", "0\nab"},
	} {
		if got := exchange(t, path, c.sent); got != c.want {
			t.Errorf("%q: got %q, want %q", c.sent, got, c.want)
		}
	}
	if err := unix.Shutdown(socket, unix.SHUT_RDWR); err != nil {
		t.Fatal(err)
	}
	<-ended
}

func exchange(t *testing.T, path, text string) string {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	check(err)
	file := os.NewFile(uintptr(fd), path)
	defer file.Close()
	check(unix.Connect(fd, &unix.SockaddrUnix{Name: path}))
	_, err = file.WriteString(text)
	check(err)
	check(unix.Shutdown(fd, unix.SHUT_WR))
	reply, err := io.ReadAll(file)
	check(err)
	return string(reply)
}
