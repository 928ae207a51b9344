package test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kopi-jvm/kopi/internal/jdk"
	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
	"github.com/kopi-jvm/kopi/internal/observe/inspect/step"
	"github.com/kopi-jvm/kopi/internal/observe/inspect/timeline"
	"github.com/kopi-jvm/kopi/internal/observe/inspect/view"
)

// The page itself is tested in browser/. These tests ask what it asks.

// inspected is a run of Kopi. It has an address if its options ask for the inspector.
type inspected struct {
	t       *testing.T
	address string
	stdout  strings.Builder
	cancel  func()
	ended   chan struct{}
	err     error
}

// inspectRig is Kopi with the examples, Stepped and Odd.
type inspectRig struct{ kopi, classes string }

func (rig inspectRig) start(t *testing.T, j *jdk.JDK, arguments ...string) *inspected {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	p := &inspected{t: t, cancel: cancel, ended: make(chan struct{})}
	command := exec.CommandContext(ctx, rig.kopi, arguments...)
	command.Dir, command.Env, command.Stdout = "..", append(os.Environ(), "JAVA_HOME="+j.Home, "CLASSPATH="+rig.classes), &p.stdout
	stderr := bufio.NewReader(must(command.StderrPipe())(t))
	check(t, command.Start())
	line, _ := stderr.ReadString('\n') // or the program's end
	if address, ok := strings.CutPrefix(line, "Kopi's inspector is at "); ok {
		p.address, line = strings.TrimSpace(address), ""
	}
	go func() {
		defer close(p.ended)
		rest, _ := io.ReadAll(stderr)
		if err := command.Wait(); err != nil || line+string(rest) != "" {
			p.err = fmt.Errorf("exit: %w, standard error: %s%s", err, line, rest)
		}
	}()
	t.Cleanup(func() { cancel(); <-p.ended })
	return p
}

func (p *inspected) isRunning() bool {
	select {
	case <-p.ended:
		return false
	case <-time.After(time.Millisecond):
		return true
	}
}

// ask returns the answer's status, or 0 if the program has ended. It decodes a good answer into result, unless that is nil.
func (p *inspected) ask(method, path string, result any) int {
	response, err := http.DefaultClient.Do(must(http.NewRequest(method, p.address+"api/"+path, nil))(p.t))
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK && result != nil && json.NewDecoder(response.Body).Decode(result) != nil {
		return 0
	}
	return response.StatusCode
}

// nextStop returns nil once the program has ended.
func (p *inspected) nextStop() *step.Stop {
	var answer struct{ Stop *step.Stop }
	for answer.Stop == nil && p.isRunning() {
		p.ask("GET", "stop", &answer)
	}
	return answer.Stop
}

func (p *inspected) resume(s *step.Stop, c step.Command) int {
	return p.ask("POST", fmt.Sprintf("step?stop=%d&command=%s", s.Number, c), nil)
}

// finish continues from every stop, and returns the output.
func (p *inspected) finish() string {
	for p.address != "" && p.isRunning() {
		if s := p.nextStop(); s != nil {
			p.resume(s, step.Continue)
		}
	}
	<-p.ended
	check(p.t, p.err)
	return p.stdout.String()
}

func TestInspector(t *testing.T) {
	rig := inspectRig{buildKopi(t), t.TempDir()}
	sources := append(must(filepath.Glob("../examples/*.java"))(t), "testdata/Stepped.java", "testdata/Odd.java")
	javac := exec.Command(jdktest.Tool(t, jdktest.Default(t), "javac"), append([]string{"-g", "--release", "17", "-d", rig.classes}, sources...)...)
	if output, err := javac.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	checkRested := rig.restAtBreakpoint(t)
	t.Run("Tour", rig.testTour)
	t.Run("BusyHeap", rig.testBusyHeap)
	t.Run("BadInput", rig.testBadInput)
	jdktest.Each(t, func(t *testing.T, j *jdk.JDK) { rig.testSteps(t, j); rig.testOdd(t, j) })
	t.Run("LongStop", checkRested)
}

// restAtBreakpoint stops a program that has collected. Its result checks that the heap is not collected for being idle.
func (rig inspectRig) restAtBreakpoint(t *testing.T) func(*testing.T) {
	p := rig.start(t, jdktest.Default(t), "--inspect-break=Aging.find", "-XX:+UseSerialGC", "-Xmn48m", "-XX:SurvivorRatio=2", "Aging")
	p.resume(p.nextStop(), step.Continue)
	p.nextStop()
	rested := time.After(11 * time.Second)
	return func(t *testing.T) {
		<-rested
		var memory struct{ Totals map[string]timeline.Total }
		if p.ask("GET", "memory", &memory); memory.Totals["minor"].Count != 1 || memory.Totals["full"].Count != 0 {
			t.Errorf("the collections are %v, want one minor", memory.Totals)
		}
	}
}

// testTour runs each command of docs/inside.md, and compares its output with the lines that follow it.
func (rig inspectRig) testTour(t *testing.T) {
	text := string(must(os.ReadFile("../docs/inside.md"))(t))
	unshown := must(filepath.Glob("../examples/*.java"))(t)
	for _, stop := range regexp.MustCompile("(?m)^\\$ kopi (.*)\n((?:[^$`].*\n)+)").FindAllStringSubmatch(text, -1) {
		arguments := strings.Fields(stop[1])
		class := arguments[slices.IndexFunc(arguments, func(word string) bool { return word[0] != '-' })]
		unshown = slices.DeleteFunc(unshown, func(path string) bool { return filepath.Base(path) == class+".java" })
		pattern := "^"
		for line := range strings.Lines(stop[2]) {
			if line == "...\n" {
				pattern += "(?:.*\n)*"
			} else {
				pattern += strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*")
			}
		}
		t.Run(class, func(t *testing.T) {
			if got := rig.start(t, jdktest.Default(t), arguments...).finish(); !regexp.MustCompile(pattern + "$").MatchString(got) {
				t.Errorf("kopi %s prints\n%s\nbut the tour has\n%s", stop[1], got, stop[2])
			}
		})
	}
	if diff := cmp.Diff([]string{"../examples/Mandelbrot.java"}, unshown); diff != "" {
		t.Errorf("examples that the tour doesn't run:\n%s", diff)
	}
}

func (rig inspectRig) testSteps(t *testing.T, j *jdk.JDK) {
	p := rig.start(t, j, "--inspect-break=Stepped.work", "-XX:GCStressInterval=3000", "Stepped")
	// Each thread goes into the lambda and out again, and over all else.
	paths := map[string][]string{}
	for s := p.nextStop(); s != nil; s = p.nextStop() {
		top, command := s.Frames[0], step.Over
		op := s.Code.Instructions[slices.IndexFunc(s.Code.Instructions, func(in view.Instruction) bool { return in.BCI == top.BCI })].Op
		switch {
		case top.Method != "work":
			command, op = step.Out, top.Method+" of "+top.Locals[0].Text
		case op == "invokedynamic" || op == "invokeinterface":
			command = step.Into
		case op == "return":
			command = step.Continue
		case op == "astore_1":
			op += " of " + top.Operands[0].Text
		}
		paths[s.Thread] = append(paths[s.Thread], op)
		p.resume(s, command)
	}
	check(t, p.err)
	if len(paths) != 2 {
		t.Errorf("the threads that stopped are %v", paths)
	}
	want := []string{"invokedynamic", "astore_0", "aload_0", "bipush", "invokeinterface", "lambda$work$0 of 21", "pop", "invokestatic",
		"astore_1 of IllegalStateException", "invokestatic", "return"}
	for thread, got := range paths {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("thread %s:\n%s", thread, diff)
		}
	}
}

func (rig inspectRig) testOdd(t *testing.T, j *jdk.JDK) {
	p := rig.start(t, j, "--inspect-break=Odd$𝒳.𝒵", "Odd")
	s := p.nextStop()
	if s == nil {
		t.Fatal("the program didn't stop", p.err)
	}
	var classes view.Classes
	var threads []view.Thread
	p.ask("GET", "classes?q=%F0%9D%92%B3", &classes)
	p.ask("GET", "threads", &threads)
	stopped := threads[slices.IndexFunc(threads, func(t view.Thread) bool { return t.Name == s.Thread || t.Carries == s.Thread })]
	p.ask("GET", fmt.Sprint("threads?thread=", stopped.ID), &threads)
	locks := threads[slices.IndexFunc(threads, func(t view.Thread) bool { return t.ID == stopped.ID })].Frames[0].Locks
	top, field := s.Frames[0], s.Objects[0].Members[0]
	got := []any{top.Class.Name, top.Method, top.Locals[1].Name, s.Code.Declaration, field.Name, field.Text, classes.First, locks}
	want := []any{"Odd$𝒳", "𝒵", "𝒶", "synchronized void 𝒵(int)", "𝒴", "-2", []view.ClassName{top.Class}, []view.Value{top.Locals[0].Value}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	p.finish()
}

// testBusyHeap asks everything while each kind of collector works, and checks the heap.
func (rig inspectRig) testBusyHeap(t *testing.T) {
	for _, collector := range [...]string{"Parallel", "ConcMarkSweep", "G1"} {
		p := rig.start(t, jdktest.Default(t), "--inspect", "-XX:+Use"+collector+"GC", "-XX:+VerifyAfterGC", "-Xmx128m", "-Xmn16m", "Churn", "1000000")
		for round := range 3 {
			var census view.Census
			var instances view.Instances
			var object view.Object
			var path view.Path
			p.ask("GET", "census", &census)
			if len(census.Rows) == 0 {
				t.Fatalf("%s: no census: %v", collector, p.err)
			}
			p.ask("GET", fmt.Sprint("instances?class=", census.Rows[round].Class.ID), &instances)
			if len(instances.First) > 0 && p.ask("GET", fmt.Sprint("object?object=", instances.First[0].Object), &object) == http.StatusOK {
				if object.Class != census.Rows[round].Class {
					t.Errorf("%s: an instance of %v is a %v", collector, census.Rows[round].Class, object.Class)
				}
				if p.ask("GET", fmt.Sprint("path?object=", object.Object), &path); len(path.Links) > 0 && path.Links[len(path.Links)-1].Value != object.Value {
					t.Errorf("%s: the path to %v is %v", collector, object.Value, path)
				}
			}
			for _, question := range [...]string{"vm", "memory", "heap.svg", "pauses.svg", "threads", "classes", "methods", "flames", "stop"} {
				if status := p.ask("GET", question, nil); status != http.StatusOK {
					t.Fatalf("%s: %s gives %d", collector, question, status)
				}
			}
		}
		p.cancel()
	}
}

func (rig inspectRig) testBadInput(t *testing.T) {
	j := jdktest.Default(t)
	p := rig.start(t, j, "--inspect-break=Compute.compute", "Compute")
	s := p.nextStop()
	for _, question := range [...]string{"object", "object?object=99999", "path?object=x", "class?class=8", "code?class=-1", "method?method=4096",
		fmt.Sprint("code?method=99&class=", s.Frames[0].Class.ID), "step?stop=1&command=continue", "../page.go", "nothing"} {
		if status := p.ask("GET", question, nil); status != http.StatusNotFound {
			t.Errorf("%s gives %d", question, status)
		}
	}
	for _, question := range [...]string{"stop?frame=999", "threads?thread=-7", "flames?root=99999999", "heap.svg?width=-1&seconds=99999999999", "instances?class=1"} {
		if status := p.ask("GET", question, nil); status != http.StatusOK {
			t.Errorf("%s gives %d", question, status)
		}
	}
	got := []int{p.resume(s, "sideways"), p.resume(s, step.Into), p.resume(s, step.Into), p.nextStop().Frames[0].BCI}
	if diff := cmp.Diff([]int{http.StatusNotFound, http.StatusOK, http.StatusNotFound, 1}, got); diff != "" {
		t.Errorf("a wrong command, one that is given twice, and the program counter after them:\n%s", diff)
	}
	if got := p.finish(); got != "30\n" {
		t.Errorf("it prints %q", got)
	}

	taken := must(net.Listen("tcp4", "127.0.0.1:0"))(t)
	defer taken.Close()
	for option, want := range map[string]string{
		fmt.Sprint("--inspect=", taken.Addr().(*net.TCPAddr).Port): "address already in use",
		"--inspect=65536": "Invalid port", "--inspect=0.0.0.0:80": "Invalid port", "--inspect-break=main": "write it as CLASS.METHOD",
	} {
		p := rig.start(t, j, option, "Compute")
		if <-p.ended; p.err == nil || !strings.Contains(p.stdout.String()+p.err.Error(), want) {
			t.Errorf("%s: got %q and %v, want %q", option, &p.stdout, p.err, want)
		}
	}
}
