package test

import (
	"archive/zip"
	"bytes"
	encoding "encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kopi-jvm/kopi/internal/jdk"
	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
)

// classFiles has bytes by file name.
type classFiles map[string][]byte

func (w workshop) classFiles(t *testing.T) classFiles {
	files := classFiles{}
	for _, path := range must(filepath.Glob(filepath.Join(w.classes, "*.class")))(t) {
		files[filepath.Base(path)] = must(os.ReadFile(path))(t)
	}
	return files
}

// variant returns a class of Changes.java under the name of the one that it can replace.
func (files classFiles) variant(name string) classFiles {
	first := name[:len(name)-1] + "0"
	return classFiles{first + ".class": bytes.ReplaceAll(files[name+".class"], []byte(name), []byte(first))}
}

// store writes a jar or a folder. Files that are there already keep their inodes and their modification times.
func (files classFiles) store(t *testing.T, path string) {
	then := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	write := func(path string, data []byte) {
		check(t, os.WriteFile(path, data, 0o644))
		check(t, os.Chtimes(path, then, then))
	}
	if filepath.Ext(path) != ".jar" {
		check(t, os.MkdirAll(path, 0o755))
		for name, data := range files {
			write(filepath.Join(path, name), data)
		}
		return
	}
	var jar bytes.Buffer
	w := zip.NewWriter(&jar)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if files[name] != nil {
			must(must(w.CreateHeader(&zip.FileHeader{Name: name, Modified: then}))(t).Write(files[name]))(t)
		}
	}
	check(t, w.Close())
	write(path, jar.Bytes())
}

func testChangedClasses(t *testing.T, c cache) {
	original := c.classFiles(t)
	variant := original.variant
	const imul, ireturn, areturn = 0x68, 0xac, 0xb0
	changes := []struct {
		name        string
		files       classFiles
		prints, log string
	}{
		{"inlined", variant("Part_1"), "Changes", "Part_0 is loaded anew: it is new, or its bytes have changed"},
		{"supertype", variant("Base_1"), "Changes", "Child is loaded anew: a supertype has changed"},
		{"layout", variant("Point_1"), "Changes", "Point_0 is loaded anew"},
		{"overrider", variant("Kin_1"), "Changes", "Kin_0 is loaded anew"},
		{"unverifiable user", variant("Cat_1"), "VerifyError", "Cat_0 is loaded anew"},
		{"unverifiable", classFiles{"Part_0.class": bytes.Replace(original["Part_0.class"], []byte{imul, ireturn}, []byte{imul, areturn}, 1)}, "VerifyError", "Part_0 is loaded anew"},
		{"private", variant("Part_2"), "IllegalAccessError", "Part_0 is loaded anew"},
		{"not static", variant("Part_3"), "IncompatibleClassChangeError", "Part_0 is loaded anew"},
		{"no method", variant("Part_4"), "NoSuchMethodError", "Part_0 is loaded anew"},
		{"final", variant("Base_2"), "IncompatibleClassChangeError", "Base_0 is loaded anew"},
		{"missing", classFiles{"Part_0.class": nil}, "NoClassDefFoundError", mappedOwn},
	}
	if len(changes[0].files["Part_0.class"]) != len(original["Part_0.class"]) {
		t.Fatal("the first change must leave the size as it is")
	}
	for _, loader := range []struct {
		name, place, command string
		changes              int
	}{
		{"jar", "app.jar", "-cp app.jar Changes", len(changes)},
		{"folder", "app", "-cp app Changes", 2},
		{"custom loader", "app.jar", "Host url app.jar Changes", 2},
		{"generated", "app", "Host bytes app Changes", 6},
	} {
		t.Run(loader.name, func(t *testing.T) {
			c := c.newCache(t)
			place, command := filepath.Join(c.dir, loader.place), strings.Fields("-Dcalls=20000 "+loader.command)
			original.store(t, place)
			before := c.heat(t, "Changes::step", command...)
			c.run(t, command...).logs(t, `!(Changes\S*|_0) is loaded anew`)
			for _, change := range changes[:loader.changes] {
				t.Run(change.name, func(t *testing.T) {
					c, changed := c.clone(t), maps.Clone(original)
					maps.Copy(changed, change.files)
					changed.store(t, place)
					wantText(t, c.follows(t, before, command...).logs(t, change.log, "!Changes is loaded anew").printed, change.prints)
					original.store(t, place)
					c.run(t, command...).prints(t, before)
				})
			}
		})
	}
}

// The jar stays as it is, so the image answers for it, but the run has another of its entries in mind.
func testVersionedJar(t *testing.T, c cache) {
	files := c.classFiles(t)
	files["META-INF/MANIFEST.MF"] = []byte("Multi-Release: true\n")
	files["META-INF/versions/11/Part_0.class"] = files.variant("Part_1")["Part_0.class"]
	files.store(t, filepath.Join(c.dir, "app.jar"))
	command := []string{"-Dcalls=20000", "-cp", "app.jar", "Changes"}
	before := c.heat(t, "Changes::step", command...)
	c.follows(t, before, append([]string{"-Djdk.util.jar.version=9"}, command...)...)
	c.run(t, command...).prints(t, before)
}

// A jar that a run has written may hold its data. To later runs it is a jar like any other, as a web server's are.
func testUnpackedJar(t *testing.T, c cache) {
	c.classFiles(t).store(t, filepath.Join(c.dir, "app.jar"))
	command := []string{"-Dcalls=700", "Host", "url", "app.jar", "Changes"}
	want, constant := c.oracle(t, command...), []byte("Changes.java")
	if c.run(t, append([]string{"-Dunpack=true"}, command...)...).logs(t, "Saved").prints(t, want); len(c.holders(t, constant)) > 0 {
		t.Fatal("the cache has the class files")
	}
	c.until(t, want, []string{"Saved"}, command...)
	if len(c.holders(t, constant)) == 0 {
		t.Error("the cache still lacks the class files")
	}
	c.until(t, want, reuses("Changes::step"), command...)
}

// holders returns the cache's files that have some bytes in them.
func (c cache) holders(t *testing.T, data []byte) []string {
	return slices.DeleteFunc(c.files(t, ""), func(path string) bool { return !bytes.Contains(must(os.ReadFile(path))(t), data) })
}

func testInitializers(t *testing.T, c cache) {
	before := c.heat(t, "Order$Program::step", "-Dorder=abc", "Order")
	wantText(t, before, "load First\n", "initialize First\n", "initialize Origin\ninitialize Second\n", "initialize Shape\ninitialize Square\n")
	for _, options := range []string{"-Dorder=cba", "-Dorder=b", "-Dorder=abc -Dfail=First", "-Dorder=abc -Dfail=Origin", "-Dorder=abc -Drefuse=Third"} {
		c.clone(t).follows(t, before, append(strings.Fields(options), "Order")...)
	}
}

// Access, overriding and loading constraints depend on more than bytes.
func testTopology(t *testing.T, c cache) {
	before := c.heat(t, "Uses$Packaged::applyAsInt Uses$Nested::applyAsInt Uses$Constrained::applyAsInt Uses$Overriding::applyAsInt Uses$Concealed::applyAsInt", "Topology")
	for _, option := range []string{"-Dparent=Uses$Library", "-Dparent=Uses$Library,Uses$Token", "-Dparent=Uses,Uses$Closed", "-Ddata=9", "-Dalone=true", "-Drounds=3"} {
		t.Run(option, func(t *testing.T) {
			warm, cold := c.clone(t), c.newCache(t)
			after := warm.follows(t, before, option, "Topology").printed
			cold.run(t, option, "Topology").prints(t, after)
			cold.until(t, after, reuses(""), option, "Topology")
			cold.run(t, "Topology").logs(t, mappedOwn).prints(t, before)
		})
	}
}

func testModules(t *testing.T, c cache) {
	before := c.heat(t, "Intruder::step", "--add-exports=java.base/sun.security.util=ALL-UNNAMED", "Intruder")
	wantText(t, c.follows(t, before, "Intruder").printed, "IllegalAccessError")
}

func testSlowInitializer(t *testing.T, c cache) {
	c.follows(t, c.heat(t, "Racer::step", "Racer"), "-Dslow=true", "Racer")
}

func testSurroundings(t *testing.T, c cache) {
	first := []string{"-Dword=one", "-Duser.language=en", "-XX:ActiveProcessorCount=2", "Surroundings"}
	c = c.with("WORD=two", "TZ=Europe/Oslo")
	before := c.heat(t, "Surroundings::step", first...)

	other := c.with("WORD=four", "TZ=Asia/Tokyo")
	other.dir = t.TempDir()
	after := other.follows(t, before, "-Dword=three", "-Duser.language=tr", "-XX:ActiveProcessorCount=7", "Surroundings")
	allDiffer(t, before, after.printed)

	random := func() string {
		return c.run(t, append(first, "random")...).logs(t, reuses("")...).printed
	}
	allDiffer(t, random(), random())
}

// allDiffer checks that two outputs differ in each line.
func allDiffer(t *testing.T, a, b string) {
	t.Helper()
	if !slices.EqualFunc(strings.Fields(a), strings.Fields(b), func(x, y string) bool { return x != y }) {
		t.Errorf("some line is the same in:\n%s\nand:\n%s", a, b)
	}
}

func testConstants(t *testing.T, c cache) {
	// Each method is inlined in a method reference.
	kinds := bytes.Count(must(os.ReadFile("testdata/warm/Constants.java"))(t), []byte("Constants::of"))
	allReused := append(reuses(""), fmt.Sprintf(`(Constants\$\$Lambda.* optimized: \d+ bytes from the cache(?s:.*)){%d}`, kinds))
	jdktest.Each(t, func(t *testing.T, j *jdk.JDK) {
		c := c.on(j)
		before := c.oracle(t, "-Dchoice=1", "Constants")
		c.until(t, before, allReused, "-Dchoice=1", "Constants")
		allDiffer(t, before, c.follows(t, before, "-Dchoice=2", "-ea", "Constants").printed)
		c.follows(t, before, "-Dchoice=3", "Constants")
		c.run(t, "-Dchoice=1", "Constants").prints(t, before)
	})
}

// spellings returns the forms that a secret could have in class files, machine code, metadata or the heap.
func spellings(number int64, text string) (all [][]byte) {
	var hash int32
	var wide []byte
	for _, letter := range []byte(text) {
		hash, wide = 31*hash+int32(letter), append(wide, letter, 0)
	}
	all = append(all, []byte(text[:8]), wide[:15], []byte(strconv.FormatInt(number, 10)), []byte(strconv.FormatInt(number, 16)), encoding.AppendVarint(nil, number))
	for _, half := range []int32{int32(number), int32(number >> 32), -int32(number), hash} {
		all = append(all, encoding.LittleEndian.AppendUint32(nil, uint32(half)), encoding.BigEndian.AppendUint32(nil, uint32(half)), encoding.AppendVarint(nil, int64(half)))
	}
	return all
}

func testSecrets(t *testing.T, c cache) {
	const number, text = 0x3fd9_a7c3_5be1_96d7, "Zq7#kW2pXv9!mR4tYb8e"
	c = c.with("SECRET=" + text)
	keepsSecrets := func(t *testing.T, c cache) {
		for _, spelling := range spellings(number, text) {
			if found := c.holders(t, spelling); len(found) > 0 {
				t.Errorf("%q is in %q", spelling, found)
			}
		}
	}
	jdktest.Each(t, func(t *testing.T, j *jdk.JDK) {
		c := c.on(j)
		c.folder = privateFolder(t)
		c.heat(t, "Secrets::ofFields Secrets::ofHandles Secrets::ofText", fmt.Sprint("-Dnumber=", number), "Secrets", fmt.Sprint(number), text)
		if len(c.holders(t, []byte("a constant in a file"))) == 0 {
			t.Error("the search misses even what the cache does hold")
		}
		keepsSecrets(t, c)
	})
	t.Run("script", func(t *testing.T) {
		const script = `class Script {
			static final long NUMBER = %dL;
			static final String TEXT = %q;
			static long mix(long x) { return x * NUMBER + (int) NUMBER; }
			static int letter(int i) { return TEXT.charAt(i & 3); }
			public static void main(String[] args) {
				long sum = 0;
				for (int i = 0; i < 20000; i++) sum = mix(sum) + letter(i);
				System.err.println(TEXT + sum);
			}
		}`
		check(t, os.WriteFile(filepath.Join(c.dir, "Script.java"), fmt.Appendf(nil, script, number, text), 0o600))
		c.heat(t, "Script::letter", "Script.java")
		keepsSecrets(t, c)
	})
}

func testAgents(t *testing.T, c cache) {
	files := c.classFiles(t)
	files["META-INF/MANIFEST.MF"] = []byte("Premain-Class: Rewriter\nCan-Retransform-Classes: true\nCan-Redefine-Classes: true\n")
	files.store(t, filepath.Join(c.dir, "agent.jar"))
	plain := c.heat(t, "Rewriter::step", "Rewriter")
	for _, when := range []string{"load", "retransform-early", "retransform-late", "redefine-early", "redefine-late"} {
		t.Run(when, func(t *testing.T) {
			agent := func(word string) []string {
				return []string{"-javaagent:agent.jar=" + when + "," + word, "Rewriter"}
			}
			warm := c.clone(t)
			first := warm.follows(t, plain, agent("--_--")...)
			if strings.HasSuffix(when, "late") {
				first.logs(t, append(reuses("Rewriter::step"), `Rewriter::step .* invalidated`)...)
			}
			warm.run(t, "Rewriter").logs(t, mappedOwn).prints(t, plain)

			// The other way round: the image is made under the agent.
			cold := c
			cold.folder = privateFolder(t)
			cold.run(t, agent("--_--")...).prints(t, first.printed)
			cold.follows(t, first.printed, agent("_____")...)
			cold.run(t, "Rewriter").logs(t, mappedOwn).prints(t, plain)
		})
	}
}

func testOptions(t *testing.T, c cache) {
	want := c.heat(t, "Work::step", "Work")
	// None of these costs any warmth.
	for _, option := range []string{"-XX:+UseSerialGC", "-XX:+UseParNewGC", "-XX:+UseParallelGC", "-XX:+UseConcMarkSweepGC", "-XX:+UseG1GC",
		"-Xmx16m", "-Xmx20g", "-Xss300k", "-XX:ReservedCodeCacheSize=8m", "-XX:GCStressInterval=5000", "-ea"} {
		t.Run(option, func(t *testing.T) {
			c.clone(t).run(t, option, "-Xmn1m", "-XX:+VerifyAfterGC", "-Dcollect=true", "Work").logs(t, reuses("Work::step")...).prints(t, want)
		})
	}
	t.Run("boxes", func(t *testing.T) { c.clone(t).follows(t, want, "-Djava.lang.Integer.IntegerCache.high=200", "Work") })
	for _, option := range []string{"-XX:UseAVX=0", "-Xint", "-XX:TieredStopAtLevel=1", "-Xverify:all", "-Xverify:none"} {
		t.Run(option, func(t *testing.T) {
			c := c.clone(t)
			first := c.run(t, option, "Work").prints(t, want)
			if option == "-XX:UseAVX=0" && bytes.Contains(must(os.ReadFile("/proc/cpuinfo"))(t), []byte(" avx2 ")) {
				first.logs(t, "!from the cache")
			}
			c.until(t, want, reuses(""), option, "Work")
			c.run(t, "Work").logs(t, mappedOwn).prints(t, want)
		})
	}
}

func testOtherBuild(t *testing.T, c cache) {
	built := c.kopi
	c.kopi = filepath.Join(t.TempDir(), "kopi")
	finish(t, c.command(t, "cp", built, c.kopi))
	want := c.heat(t, "Work::step", "Work")
	// Go's build ID is in the first page. The size and the time stay.
	const idOffset = 16
	page := must(os.ReadFile(built))(t)[:4096]
	at := bytes.Index(page, []byte("\x04\x00\x00\x00Go\x00\x00")) + idOffset
	finish(t, c.command(t, "bash", "-ec", `touch -r "$0" time; printf '#' | dd of="$0" bs=1 seek="$1" conv=notrunc; touch -r time "$0"`, c.kopi, strconv.Itoa(at)))
	c.run(t, "Work").logs(t, "Passed over the image of Work: it is from another build", "Reused 0 classes").prints(t, want)
	c.until(t, want, reuses("Work::step"), "Work")
	if images := c.files(t, ".image"); len(images) != 2 {
		t.Errorf("the old images were not replaced: %q", images)
	}
}

func testOtherJDK(t *testing.T, c cache) {
	jdktest.Each(t, func(t *testing.T, j *jdk.JDK) {
		want := c.on(j).oracle(t, "Work")
		c.on(j).run(t, "Work").logs(t, "Reused 0 classes").prints(t, want)
		c.on(j).until(t, want, reuses("Work::step"), "Work")
	})

	// This JDK is updated in place. It is all links, but for two files.
	want, home := c.oracle(t, "Rewriter"), t.TempDir()
	finish(t, c.command(t, "bash", "-ec", `cp -rs "$0"/. "$1"; cp --remove-destination "$0/release" "$1"; cp --remove-destination "$0/lib/modules" "$1/lib"; chmod u+w "$1"/{release,lib/modules}`, c.jdk.Home, home))
	c = c.on(&jdk.JDK{Home: home})
	c.until(t, want, reuses("Rewriter::step"), "Rewriter")
	edit := func(name, from, to string) {
		path := filepath.Join(home, name)
		info, data := must(os.Stat(path))(t), must(os.ReadFile(path))(t)
		if !bytes.Contains(data, []byte(from)) {
			t.Skipf("%s has no %q", name, from)
		}
		check(t, os.WriteFile(path, bytes.ReplaceAll(data, []byte(from), []byte(to)), 0o644))
		check(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
	}
	edit("lib/modules", "\x01\x00\x05 \t\n\r\f", "\x01\x00\x05_____") // StringTokenizer's delimiters
	changed := c.run(t, "-Xshare:off", "Rewriter").printed
	allDiffer(t, want, changed)
	c.run(t, "Rewriter").logs(t, "java.util.StringTokenizer is loaded anew").prints(t, changed)
	c.until(t, changed, reuses("Rewriter::step"), "Rewriter")

	edit("release", "\"\n", ".1\"\n")
	c.run(t, "Rewriter").logs(t, "it is from another build", "Reused 0 classes").prints(t, changed)
}

func testCounts(t *testing.T, c cache) {
	command := []string{"-Dcalls=700", "Work"}
	want := c.oracle(t, command...)
	c.run(t, command...).logs(t, `!Work::step .* optimized`).prints(t, want)
	c.until(t, want, reuses("Work::step"), command...)
}

func testWorkload(t *testing.T, c cache) {
	light := c.heat(t, "Work::step", "Work")
	s := c.serve(t, "-Dserve=busy", "Work")
	method := s.await(t, ` (Work::\w+) .* refreshed`)[1]
	s.await(t, ` `+method+` .* optimized.*: \d+ bytes in `)
	s.stop(t).logs(t, reuses("Work::step")...).prints(t, light+c.oracle(t, "Work", "heavy"))
}
