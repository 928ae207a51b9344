package test

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
)

var soakTime = flag.Duration("soak", 0, "how long TestTomcatSoak runs")

const (
	redeployEvery = 3 * time.Second
	soakClients   = 4
	clientRest    = 40 * time.Millisecond
)

// debianJars returns a class path of jars from Debian, or skips the test.
func debianJars(t *testing.T, packages string, names ...string) string {
	var paths []string
	for _, name := range names {
		paths = append(paths, "/usr/share/java/"+name+".jar")
		if _, err := os.Stat(paths[len(paths)-1]); err != nil {
			t.Skip("needs", packages)
		}
	}
	return strings.Join(paths, ":")
}

// TestTomcatSoak checks every reply of a Tomcat whose application is redeployed under load, and that its memory levels off.
func TestTomcatSoak(t *testing.T) {
	if *soakTime == 0 {
		t.Skip("make soak runs this")
	}
	jars := debianJars(t, "libtomcat10-embed-java libjakarta-annotation-api-java libeclipse-jdt-core-java",
		"tomcat10-embed-core", "tomcat10-embed-el", "tomcat10-embed-jasper", "jakarta-annotation-api", "eclipse-jdt-core")
	w, application := workshop{buildKopi(t), t.TempDir(), jdktest.Default(t)}, t.TempDir()
	w.tool(t, "javac", "-cp", jars, "-d", w.classes, "testdata/soak/Server.java")
	w.tool(t, "javac", "-cp", jars, "--release", "17", "-d", application+"/WEB-INF/classes", "testdata/soak/Application.java")
	check(t, os.CopyFS(application, os.DirFS("testdata/soak/web")))
	for name, flags := range map[string][]string{"default": nil, "G1": {"-XX:+UseG1GC"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := exec.CommandContext(t.Context(), w.kopi, append(flags, "-cp", jars+":"+w.classes,
				// Tomcat needs these to clear what an application leaves in the library.
				"--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-opens=java.base/java.io=ALL-UNNAMED",
				"--add-opens=java.rmi/sun.rmi.transport=ALL-UNNAMED", "Server", application)...)
			c.Dir, c.Env, c.Stderr = t.TempDir(), append(os.Environ(), "JAVA_HOME="+w.jdk.Home), os.Stderr
			soak(t, c)
		})
	}
}

// site is the server as its clients see it.
type site struct {
	address string
	replies atomic.Int64
	done    atomic.Bool
	// A client reads path under this lock until it has its reply, so no request meets an application that is gone.
	sync.RWMutex
	path string
}

var gauges = [...]string{"resident", "Metaspace", "code", "heap"}

func soak(t *testing.T, server *exec.Cmd) {
	input, output := must(server.StdinPipe())(t), bufio.NewReader(must(server.StdoutPipe())(t))
	check(t, server.Start())
	var clients sync.WaitGroup
	s := &site{address: "http://127.0.0.1:" + strings.TrimSpace(must(output.ReadString('\n'))(t)), path: "/v0"}
	defer func() {
		s.done.Store(true)
		clients.Wait()
		check(t, input.Close())
		check(t, server.Wait())
	}()
	var bytes [len(gauges)]int64
	var classes int
	order := func(verb, path string) {
		must(fmt.Fprintln(input, verb, path))(t)
		must(fmt.Fscanln(output, &bytes[1], &bytes[2], &bytes[3], &classes))(t)
		pages := strings.Fields(string(must(os.ReadFile(filepath.Join("/proc", strconv.Itoa(server.Process.Pid), "statm")))(t)))[1]
		bytes[0] = must(strconv.ParseInt(pages, 10, 64))(t) * int64(os.Getpagesize())
	}
	order("deploy", s.path)
	for i := range soakClients {
		clients.Go(func() { s.visit(t, rand.New(rand.NewPCG(uint64(i), 0))) })
	}
	var history [len(gauges)][]int64
	tick := time.NewTicker(redeployEvery)
	defer tick.Stop()
	for n, start := 1, time.Now(); time.Since(start) < *soakTime && !t.Failed(); n++ {
		<-tick.C
		old, next := s.path, fmt.Sprint("/v", n)
		order("deploy", next)
		s.Lock()
		s.path = next
		s.Unlock()
		order("remove", old)
		line := fmt.Sprintf("%s: %v, %d deployments, %d replies, %d classes; MiB:", t.Name(), time.Since(start).Round(time.Second), n, s.replies.Load(), classes)
		for i, name := range gauges {
			history[i] = append(history[i], bytes[i])
			line += fmt.Sprintf(" %s %.1f", name, float64(bytes[i])/(1<<20))
		}
		if n%10 == 0 {
			t.Log(line)
		}
	}
	// Memory rises and falls with the collections, so the last third is compared with the one before by its mean.
	for i, name := range gauges {
		if third := len(history[i]) / 3; third > 0 {
			before, last := meanMiB(history[i][third:2*third]), meanMiB(history[i][2*third:])
			t.Logf("%s: a mean of %.1f MiB in the second third, %.1f in the last; at most %d", name, before, last, slices.Max(history[i])>>20)
			// The heap's size follows the load, and shrinks after a stall. What it costs is part of the resident memory.
			if name != "heap" && last > 1.1*before+2 {
				t.Errorf("%s has not levelled off", name)
			}
		}
	}
}

func meanMiB(bytes []int64) (mean float64) {
	for _, n := range bytes {
		mean += float64(n) / (1 << 20) / float64(len(bytes))
	}
	return mean
}

// visit makes requests until the soak ends. It has no time limit, so a machine that stalls fails nothing.
func (s *site) visit(t *testing.T, random *rand.Rand) {
	client := &http.Client{Transport: &http.Transport{}}
	defer client.CloseIdleConnections()
	var path string
	var cart int
	for ; !s.done.Load() && !t.Failed(); time.Sleep(clientRest) {
		s.RLock()
		if path != s.path {
			path, cart = s.path, 0
			client.Jar, _ = cookiejar.New(nil) // It fails for no options.
		}
		page, want := question(random, &cart)
		if got, err := fetch(client, s.address+path+page); err != nil || strings.TrimSpace(got) != path+" "+want {
			t.Errorf("%s%s: %v: got %.2000q, want %.200q", path, page, err, got, want)
		}
		s.RUnlock()
		s.replies.Add(1)
	}
}

// question picks a page of the application, and works out its text.
func question(random *rand.Rand, cart *int) (page, want string) {
	n := 1 + random.IntN(400)
	price := func(item int) int { return item * 37 % 1009 }
	switch random.IntN(5) {
	case 0:
		sum := 0
		for item := range 10 * n {
			sum += price(item)
		}
		return fmt.Sprint("/do/sum?n=", 10*n), strconv.Itoa(sum)
	case 1:
		*cart += n
		return fmt.Sprint("/do/cart?n=", n), strconv.Itoa(*cart)
	case 2:
		var list strings.Builder
		for item := range n {
			fmt.Fprintf(&list, "Line[item=%d, price=%d]", item, price(item))
		}
		return fmt.Sprint("/do/list?n=", n), list.String()
	case 3:
		return fmt.Sprint("/square.jsp?n=", n), strconv.Itoa(n * n)
	}
	return fmt.Sprint("/do/missing?n=", n), fmt.Sprint("no item ", -1-n)
}

func fetch(client *http.Client, url string) (string, error) {
	response, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("status %s", response.Status)
	}
	return string(body), err
}
