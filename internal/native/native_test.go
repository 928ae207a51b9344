package native

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/jdk"
	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/thread"
)

func TestEntryNames(t *testing.T) {
	for _, c := range []struct {
		class, method, descriptor string
		want                      []string
	}{
		{"a/B", "f", "()V", []string{"Java_a_B_f", "Java_a_B_f__"}},
		{"a/B$C", "f_g", "(I[Lp/Q;)J", []string{"Java_a_B_00024C_f_1g", "Java_a_B_00024C_f_1g__I_3Lp_Q_2"}},
		{"B", "é😀", "(D)V", []string{"Java_B__000e9_0d83d_0de00", "Java_B__000e9_0d83d_0de00__D"}},
		{"B", "f1", "(Lp/2Q;)V", []string{"Java_B_f1"}},
		{"B", "1f", "()V", nil},
	} {
		if got := entryNames(c.class, c.method, c.descriptor); !slices.Equal(got, c.want) {
			t.Errorf("%s.%s%s: got %q, want %q", c.class, c.method, c.descriptor, got, c.want)
		}
	}
}

func TestEveryImportIsListed(t *testing.T) {
	jdktest.Each(t, func(t *testing.T, j *jdk.JDK) {
		libraries, err := filepath.Glob(filepath.Join(j.Home, "lib", "*.so"))
		check(t, err)
		for _, path := range libraries {
			file, err := elf.Open(path)
			check(t, err)
			symbols, err := file.ImportedSymbols()
			check(t, err)
			check(t, file.Close())
			for _, s := range symbols {
				if strings.HasPrefix(s.Name, "JVM_") && !slices.Contains(imported[:], s.Name) {
					t.Errorf("%s imports %s", path, s.Name)
				}
			}
		}
	})
}

var initialized bool

func TestLibjvm(t *testing.T) {
	if initialized {
		t.Skip("a process has one libjvm.so")
	}
	initialized = true
	config.JDK = jdktest.Default(t)
	check(t, metaspace.Init(0))
	check(t, code.Init(0))
	self, err := thread.New(raw.MiB)
	check(t, err)
	self.Attach()
	defer self.Detach()
	thread.AdmitForeign()
	known := func(t *thread.Thread, a *thread.Args) (thread.Value, error) {
		if t == nil {
			return thread.Long(a.Long()), nil
		}
		return thread.Long(2 * a.Long()), nil
	}
	check(t, Init(self, Table{Exports: []Export{{"Probe_Known", thread.FromAnyThread, known}}}))

	for _, name := range []string{"zip", "nio", "management"} {
		_, err := Load(self, config.JDK.Library(name))
		check(t, err)
	}
	maps, err := os.ReadFile("/proc/self/maps")
	check(t, err)
	if strings.Contains(string(maps), "server/libjvm.so") {
		t.Error("the JDK's own libjvm.so was loaded")
	}
	if _, err := Load(self, "/no/such.so"); err == nil || !strings.HasPrefix(err.Error(), "java.lang.UnsatisfiedLinkError: /no/such.so: ") {
		t.Errorf("loading a missing library: %v", err)
	}

	path := filepath.Join(t.TempDir(), "libprobe.so")
	if output, err := exec.Command("gcc", "-shared", "-fPIC", "-pthread", "-Wl,-z,now", "-o", path, "testdata/probe.c").CombinedOutput(); err != nil {
		t.Fatalf("gcc: %v\n%s", err, output)
	}
	probe, err := Load(self, path)
	check(t, err)
	call := func(name string, args ...uint64) int64 {
		function, err := dlsym(self, probe, name)
		check(t, err)
		return int64(self.CallC(function, args...))
	}
	for _, c := range []struct {
		size uint64
		want int64
		text string
	}{{16, 15, "1 two 3 4 5 6.5"}, {15, -1, "1 two 3 4 5 6."}, {0, -1, "1 two 3 4 5 6."}} {
		if got, text := call("format", c.size), raw.CString(raw.Address(call("formatted"))); got != c.want || text != c.text {
			t.Errorf("jio_snprintf into %d bytes: got %d, %q, want %d, %q", c.size, got, text, c.want, c.text)
		}
	}
	if got := call("countOnTwoThreads"); got != 30000 {
		t.Errorf("a Java thread and an unknown one counted to %d, want 30000", got)
	}
	if got := call("handlersOnStack"); got != 0b111 {
		t.Errorf("handlers with SA_ONSTACK: got %b, want 111", got)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
