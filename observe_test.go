package kopi_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/pprof/profile"
	"golang.org/x/sys/unix"
)

func TestJavaAndGoProfilesRunTogether(t *testing.T) {
	if !inChild(t) {
		return
	}
	path := filepath.Join(t.TempDir(), "java.pb.gz")
	check(t, start("--profile="+path))
	var ofGo bytes.Buffer
	check(t, pprof.StartCPUProfile(&ofGo))
	for range 4 {
		check(t, spinInJava())
	}
	pprof.StopCPUProfile()
	if counters, _ := filepath.Glob("/tmp/hsperfdata_*/" + strconv.Itoa(os.Getpid())); len(counters) > 0 {
		t.Error("a host that may never shut the VM down has published", counters)
	}
	check(t, vm.Shutdown())
	ofJava, err := os.ReadFile(path)
	check(t, err)
	for want, data := range map[string][]byte{"spinInJava": ofGo.Bytes(), "Fixture.spin": ofJava} {
		p, err := profile.ParseData(data)
		if check(t, err); !strings.Contains(p.String(), want) {
			t.Errorf("no sample in %s:\n%s", want, p)
		}
	}
}

// A Java thread of the pool moves between OS threads, which also run the host's own code.
func TestJavaProfileFollowsCalls(t *testing.T) {
	if !inChild(t) {
		return
	}
	path := filepath.Join(t.TempDir(), "java.pb.gz")
	check(t, start("--profile="+path))
	const each = 200 * time.Millisecond
	use := func(work func()) {
		for end := threadTime(t) + each; threadTime(t) < end; {
			work()
		}
	}
	runtime.LockOSThread()
	check(t, errorOf(fixture.Call("spin", 0)))
	use(func() {})
	var other sync.WaitGroup
	other.Go(func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		use(func() { check(t, errorOf(fixture.Call("spin", 5))) })
	})
	other.Wait()
	check(t, vm.Shutdown())
	data, err := os.ReadFile(path)
	check(t, err)
	p, err := profile.ParseData(data)
	check(t, err)
	byOldest := map[string]time.Duration{}
	for _, s := range p.Sample {
		lines := s.Location[len(s.Location)-1].Line
		byOldest[lines[len(lines)-1].Function.Name] += time.Duration(s.Value[1])
	}
	if byOldest["Fixture.spin"] < each/2 || byOldest["[vm]"] > each/2 {
		t.Errorf("%v in Java and as much in Go are sampled as %v", each, byOldest)
	}
}

func threadTime(t *testing.T) time.Duration {
	var now unix.Timespec
	check(t, unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now))
	return time.Duration(now.Nano())
}

func TestInspectorEndsWithTheVM(t *testing.T) {
	if !inChild(t) {
		return
	}
	printed, stderr, err := os.Pipe()
	check(t, err)
	os.Stderr, stderr = stderr, os.Stderr
	err = start("--inspect")
	os.Stderr = stderr
	check(t, err)
	line, err := bufio.NewReader(printed).ReadString('\n')
	check(t, err)
	address, err := url.Parse(strings.TrimSpace(strings.TrimPrefix(line, "Kopi's inspector is at ")))
	check(t, err)
	early, err := net.Dial("tcp", address.Host)
	check(t, err)
	defer early.Close()
	response, err := http.Get(address.String() + "api/threads") // The server accepts in order, so it has the early one too.
	check(t, err)
	check(t, response.Body.Close())

	exited(t, errorOf(fixture.Call("exitInside", 3, func() {})), 3)
	exited(t, vm.Shutdown(), 3)
	_, err = fmt.Fprintf(early, "GET %sapi/threads HTTP/1.1\r\nHost: localhost\r\n\r\n", address.Path)
	check(t, err)
	if answer, _ := io.ReadAll(early); !bytes.HasSuffix(answer, []byte("The program has ended.")) {
		t.Errorf("a request that comes after the exit gets %q", answer)
	}
	if late, err := net.Dial("tcp", address.Host); err == nil {
		t.Error("the port is still open", late.Close())
	}
}
