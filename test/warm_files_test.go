package test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// server is a run of Work.java that goes on until its input ends.
type server struct {
	cache
	outcome
	process *exec.Cmd
	input   io.WriteCloser
	lines   *bufio.Scanner
	errors  strings.Builder
}

func (c cache) serve(t *testing.T, arguments ...string) *server {
	s := &server{cache: c, process: c.logged(t, arguments...)}
	s.input, s.lines = must(s.process.StdinPipe())(t), bufio.NewScanner(must(s.process.StdoutPipe())(t))
	s.process.Stderr, s.process.SysProcAttr = &s.errors, &syscall.SysProcAttr{Setpgid: true}
	check(t, s.process.Start())
	t.Cleanup(func() { _, _ = s.process.Process.Kill(), s.process.Wait() })
	s.await(t, "serving")
	return s
}

// await reads the log up to a line that matches a pattern, and returns the submatches.
func (s *server) await(t *testing.T, pattern string) []string {
	t.Helper()
	for wanted := regexp.MustCompile(pattern); s.lines.Scan(); {
		s.log += s.lines.Text() + "\n"
		if match := wanted.FindStringSubmatch(s.lines.Text()); match != nil {
			return match
		}
	}
	t.Fatalf("no %s before the end (%v):\n%s\n%s", pattern, s.process.Wait(), warmLines(s.log), &s.errors)
	return nil
}

func (s *server) stop(t *testing.T) outcome {
	t.Helper()
	check(t, s.input.Close())
	for s.lines.Scan() {
		s.log += s.lines.Text() + "\n"
	}
	if err := s.process.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &s.errors)
	}
	if err := syscall.Kill(-s.process.Process.Pid, 0); err != syscall.ESRCH {
		t.Error("a process has stayed behind")
	}
	return outcome{s.log, s.errors.String()}
}

func testKilledServer(t *testing.T, s *server) {
	s.await(t, `Saved .* [1-9]\d* pieces of optimized code`)
	check(t, s.process.Process.Kill())
	s.run(t, "Work").logs(t, reuses("Work::step")...).prints(t, s.oracle(t, "Work"))
}

func testPlace(t *testing.T, c cache) {
	home := t.TempDir()
	for _, place := range []struct{ variable, folder string }{
		{"XDG_CACHE_HOME=", ".cache/kopi"}, {"XDG_CACHE_HOME=" + home + "/xdg", "xdg/kopi"}, {"KOPI_CACHE=" + home + "/a/b", "a/b"},
	} {
		c := c.with("KOPI_CACHE=", "HOME="+home, place.variable)
		c.folder = filepath.Join(home, place.folder)
		if c.run(t, "Work"); len(c.files(t, ".image")) != 2 {
			t.Errorf("%s: %s has %s", place.variable, place.folder, c.state(t))
		}
	}
	c.with("KOPI_CACHE=", "HOME=", "XDG_CACHE_HOME=").run(t, "Work").logs(t, "The cache is not used").prints(t, c.oracle(t, "Work"))
}

func testPrivacy(t *testing.T, c cache) {
	c.wrapper = []string{"bash", "-c", `umask 0; exec "$@"`, "-"}
	want := c.heat(t, "Work::step", "Work")
	for _, path := range append(c.files(t, ""), c.folder) {
		if mode := must(os.Stat(path))(t).Mode(); mode != 0o600 && mode != os.ModeDir|0o700 {
			t.Errorf("%s has the mode %v", path, mode)
		}
	}
	for name, change := range map[string]func(string) error{
		"other users can write to it, as a group": func(path string) error { return os.Chmod(path, 0o770) },
		"other users can write to it":             func(path string) error { return os.Chmod(path, 0o702) },
		"it belongs to another user":              func(path string) error { return os.Chown(path, os.Geteuid()+1, -1) },
	} {
		why, _, _ := strings.Cut(name, ",")
		t.Run(name, func(t *testing.T) {
			open, mixed := c.clone(t), c.clone(t)
			if err := change(open.folder); err != nil {
				t.Skip(err) // Only root can give a file away.
			}
			before := open.state(t)
			if open.run(t, "Work").logs(t, "The cache is not used: .*"+why, "!Mapped").prints(t, want); open.state(t) != before {
				t.Error("the folder was written to")
			}
			for _, path := range mixed.files(t, ".image") {
				check(t, change(path))
			}
			mixed.run(t, "Work").logs(t, "Passed over the image of Work: "+why, "!Mapped").prints(t, want)
			mixed.until(t, want, reuses("Work::step"), "Work")
		})
	}
}

func testDamage(t *testing.T, c cache) {
	want, random := c.heat(t, "Work::step", "Work"), rand.New(rand.NewPCG(1, 2))
	type damage func([]byte) []byte
	flip := func(at func(size int) int) damage {
		return func(data []byte) []byte {
			data[at(len(data))] ^= 1 << random.IntN(8)
			return data
		}
	}
	damages := []damage{
		func([]byte) []byte { return nil },
		func(data []byte) []byte { return data[:min(len(data)/2, 100)] },
		func(data []byte) []byte { return data[:len(data)/2] },
		func(data []byte) []byte { return data[:len(data)-1] },
		func(data []byte) []byte { return append(data, 0) },
		func(data []byte) []byte { return bytes.Repeat([]byte{0xff}, len(data)) },
		func(data []byte) []byte { clear(data[len(data)/2:]); return data },
		flip(func(size int) int { return size - 1 }),
	}
	for range 8 {
		damages = append(damages, flip(func(size int) int { return random.IntN(min(size, 64)) }), flip(func(size int) int { return size - 1 - random.IntN(size*9/10) }))
	}
	// The damage is done in place, to images that earlier runs have checked, and their modification times stay.
	harm := func(ending string, d damage) {
		for _, path := range c.files(t, ending) {
			info := must(os.Stat(path))(t)
			check(t, os.WriteFile(path, d(must(os.ReadFile(path))(t)), 0o600))
			check(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
		}
	}
	for _, d := range damages {
		harm(".image", d)
		c.run(t, "Work").logs(t, "Passed over the image of Work", "Reused 0 classes").prints(t, want)
		c.until(t, want, reuses("Work::step"), "Work")
		harm(".runs", d)
		c.run(t, "Work").logs(t, reuses("Work::step")...).prints(t, want)
	}
	for _, path := range c.files(t, "") {
		check(t, os.Remove(path))
		check(t, syscall.Mkfifo(path, 0o600))
	}
	c.run(t, "Work").prints(t, want)
	c.until(t, want, reuses("Work::step"), "Work")
}

func testNoRoom(t *testing.T, c cache) {
	want, full, unwritable := c.oracle(t, "Work"), c, c
	full.wrapper = []string{"bash", "-c", `ulimit -f 512; exec "$@"`, "-"}
	full.run(t, "Work").logs(t, "Could not save: .*file too large").prints(t, want)
	c.run(t, "-XX:WarmCacheSize=64k", "Work").logs(t, "Could not save: .*WarmCacheSize").prints(t, want)
	if left := slices.Concat(c.files(t, ".image"), c.files(t, ".draft")); len(left) > 0 {
		t.Errorf("failed writes have left %q", left)
	}
	unwritable.folder = filepath.Join(c.classes, "Work.class", "cache")
	unwritable.run(t, "Work").logs(t, "The cache is not used").prints(t, want)
	c.until(t, want, reuses("Work::step"), "Work")
}

func testReadOnly(t *testing.T, c cache) {
	want := c.heat(t, "Work::step", "Work")
	c = c.clone(t) // as into a container image
	finish(t, c.command(t, "chmod", "-R", "a=rX", c.folder))
	t.Cleanup(func() { _ = os.Chmod(c.folder, 0o700) })
	before := c.state(t)
	c.run(t, "Work").logs(t, reuses("Work::step")...).logs(t, "The cache is not written").prints(t, want)
	c.run(t, "Rewriter").logs(t, "Mapped the boot image").prints(t, c.oracle(t, "Rewriter"))
	if after := c.state(t); after != before {
		t.Errorf("the cache was:\n%s\nand is:\n%s", before, after)
	}
}

func testDeleted(t *testing.T, c cache) {
	want := c.heat(t, "Work::step", "Work")
	s := c.serve(t, "-Dserve", "Work")
	s.logs(t, mappedOwn)
	check(t, os.RemoveAll(c.folder))
	must(s.input.Write([]byte{0}))(t)
	s.stop(t).logs(t, reuses("Work::step")...).prints(t, want+strings.TrimSpace(want)+" [late, loaded]\n")
	c.until(t, want, reuses("Work::step"), "Work")
}

func testCrowd(t *testing.T, c cache) {
	const processes = 20
	// They share one image, and some rewrite it while others start from it.
	commands := [][]string{{"Work"}, {"Work", "heavy"}}
	wants := []string{c.oracle(t, commands[0]...), c.oracle(t, commands[1]...)}
	for _, patterns := range [][]string{nil, reuses("")} {
		var crowd [processes]struct {
			*exec.Cmd
			log, printed strings.Builder
		}
		for i := range crowd {
			p := &crowd[i]
			p.Cmd = c.logged(t, commands[i%2]...)
			p.Stdout, p.Stderr = &p.log, &p.printed
			check(t, p.Start())
		}
		for i := range crowd {
			if err := crowd[i].Wait(); err != nil {
				t.Error(err)
			}
		}
		for i := range crowd {
			outcome{crowd[i].log.String(), crowd[i].printed.String()}.prints(t, wants[i%2]).logs(t, "!Passed over", "!Could not").logs(t, patterns...)
		}
	}
	c.until(t, wants[0], reuses("Work::step"), "Work")
	if all := c.files(t, ""); len(all) != 4 {
		t.Errorf("the cache has %q, and not two images and two ledgers", all)
	}
}

func testKilledWriter(t *testing.T, c cache) {
	const mostAttempts = 100
	want := c.heat(t, "Work::step", "Work")
	whole := c.clone(t)
	for attempt := 0; len(c.files(t, ".draft")) == 0; attempt++ {
		if attempt == mostAttempts {
			t.Fatal("no kill came during a write")
		}
		// What these runs lose adds up, until one writes. If the kill then comes too late, it all starts again.
		if hasSaved := c.killAtDraft(t, "-Dserve", "Work", "xml"); hasSaved {
			c = whole.clone(t)
		}
	}
	c.run(t, "Work").logs(t, reuses("Work::step")...).prints(t, want)

	// A later write clears the draft away, once it can't be that of a living process.
	long := time.Now().Add(-time.Hour)
	check(t, os.Chtimes(c.files(t, ".draft")[0], long, long))
	if c.run(t, "Rewriter").logs(t, "Saved"); len(c.files(t, ".draft")) > 0 {
		t.Error("the draft is still there")
	}
}

// killAtDraft ends a server, and kills it if it then starts to write an image.
func (c cache) killAtDraft(t *testing.T, arguments ...string) (hasSaved bool) {
	before := c.size(t)
	s, over := c.serve(t, arguments...), make(chan struct{}, 1)
	check(t, s.input.Close())
	go func() {
		for s.lines.Scan() {
		}
		over <- struct{}{}
	}()
	for len(over) == 0 && len(c.files(t, ".draft")) == 0 {
		time.Sleep(100 * time.Microsecond)
	}
	_ = s.process.Process.Kill()
	<-over
	return len(c.files(t, ".draft")) == 0 && c.size(t) != before
}

// listed returns the programs that kopi cache shows.
func (c cache) listed(t *testing.T) (programs []string) {
	for _, match := range regexp.MustCompile(`(?m)^(\S.*?)  +\S+ +[1-9]\d+ +[\d.]+ MiB +\d{4}-`).FindAllStringSubmatch(finish(t, c.command(t, c.kopi, "cache")).log, -1) {
		programs = append(programs, match[1])
	}
	return programs
}

func (c cache) size(t *testing.T) (size int64) {
	for _, path := range c.files(t, "") {
		size += must(os.Stat(path))(t).Size()
	}
	return size
}

func testCap(t *testing.T, c cache) {
	// Jars with other names are other programs, with images of one size.
	files := c.classFiles(t)
	files["META-INF/MANIFEST.MF"] = []byte("Main-Class: Work\n")
	limit := int64(1 << 30)
	run := func(jar string) outcome {
		files.store(t, filepath.Join(c.dir, jar))
		return c.run(t, fmt.Sprint("-XX:WarmCacheSize=", limit), "-jar", jar)
	}
	run("a.jar")
	run("b.jar")
	run("a.jar").logs(t, reuses("Work::step")...)
	limit = c.size(t) + c.size(t)/8
	run("c.jar")
	if got := slices.Sorted(slices.Values(c.listed(t))); !slices.Equal(got, []string{"(boot image)", "a.jar", "c.jar"}) || c.size(t) > limit {
		t.Errorf("the cache has %q in %d bytes, of %d", got, c.size(t), limit)
	}
	run("a.jar").logs(t, mappedOwn)
	run("b.jar").logs(t, "doesn't have the image of b.jar")
	run("b and c.jar").logs(t, "doesn't have the image of b and c.jar")
}

func testCommand(t *testing.T, c cache) {
	wantText(t, finish(t, c.command(t, c.kopi, "cache")).log, c.folder+": 0.0 MiB\n")
	finish(t, c.command(t, c.kopi, "cache", "clear"))
	if _, err := os.Stat(c.folder); err == nil {
		t.Error("looking at the cache has made it")
	}
	want := c.heat(t, "Work::step", "Work")
	if got := c.listed(t); !slices.Equal(got, []string{"Work", "(boot image)"}) {
		t.Errorf("it shows %q", got)
	}
	output, err := c.command(t, c.kopi, "cache", "flush").CombinedOutput()
	if wantText(t, string(output), "Usage: kopi cache [clear]"); err == nil {
		t.Error("a wrong argument is taken")
	}
	stranger := filepath.Join(c.folder, "holiday.image")
	check(t, os.WriteFile(stranger, nil, 0o600))
	if finish(t, c.command(t, c.kopi, "cache", "clear")); !slices.Equal(c.files(t, ""), []string{stranger}) {
		t.Errorf("clearing has left:\n%s", c.state(t))
	}
	c.run(t, "Work").logs(t, "Reused 0 classes").prints(t, want)
}

func testSwitches(t *testing.T, c cache) {
	want := c.oracle(t, "Work")
	if c.run(t, "-Xshare:off", "Work").prints(t, want); c.state(t) != "empty" {
		t.Error("-Xshare:off has written", c.state(t))
	}
	c.run(t, "-XX:-WarmStart", "Work").logs(t, "Reused 0 classes").prints(t, want)
	if got := c.listed(t); !slices.Equal(got, []string{"(boot image)"}) {
		t.Errorf("-XX:-WarmStart has written %q", got)
	}
	c.until(t, want, reuses("Work::step"), "Work")
	c.run(t, "-XX:-WarmStart", "Work").logs(t, "Mapped the boot image", `Reused \d{3} classes.* and 0 of optimized code`).prints(t, want)
	before := c.state(t)
	if c.run(t, "-Xshare:off", "Work").logs(t, "!Mapped", "!from the cache").prints(t, want); c.state(t) != before {
		t.Error("-Xshare:off has changed the cache")
	}
}
