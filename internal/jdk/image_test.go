package jdk_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kopi-jvm/kopi/internal/jdk"
	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
)

func TestLookups(t *testing.T) {
	jdktest.Each(t, func(t *testing.T, j *jdk.JDK) {
		class, err := j.Image.Class("java.base", "java/lang/Object")
		if want := []byte{0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0, byte(44 + j.Feature)}; err != nil || !bytes.HasPrefix(class, want) {
			t.Errorf("Object starts with %.8x, %v", class, err)
		}
		for _, absent := range [][2]string{{"java.sql", "java/lang/Object"}, {"java.base", "java/lang/Absent"}, {"", ""}, {"java.base", strings.Repeat("a", 1000)}} {
			if class, err := j.Image.Class(absent[0], absent[1]); class != nil || err != nil {
				t.Errorf("Class(%q) = %.8x, %v", absent, class, err)
			}
		}
		for pkg, want := range map[string]string{"java/lang": "java.base", "java/util": "java.base", "java/sql": "java.sql", "java": "", "java.lang": "", "absent": "", "": ""} {
			if got := j.Image.ModuleOf(pkg); got != want {
				t.Errorf("ModuleOf(%q) = %q, want %q", pkg, got, want)
			}
		}
		allocations := testing.AllocsPerRun(10, func() {
			class, _ = j.Image.Class(j.Image.ModuleOf("java/util"), "java/util/Absent")
		})
		if allocations != 0 {
			t.Errorf("a lookup allocates %v times", allocations)
		}
	})
}

func TestCompressedImagesHoldTheSameClasses(t *testing.T) {
	if testing.Short() {
		t.Skip("runs jlink")
	}
	j := jdktest.Default(t)
	for plugin, level := range map[string]string{"compact-cp": "1", "zip": "2"} {
		t.Run(plugin, func(t *testing.T) {
			t.Parallel()
			home := filepath.Join(t.TempDir(), "image")
			jlink := exec.Command(jdktest.Tool(t, j, "jlink"), "-J-XX:TieredStopAtLevel=1", "--add-modules", "java.base",
				"--compress", level+":filter=/java.base/java/util/*", "--output", home)
			if output, err := jlink.CombinedOutput(); err != nil {
				t.Fatalf("jlink: %v\n%s", err, output)
			}
			small, err := jdk.Find(home)
			if err != nil {
				t.Fatal(err)
			}
			for _, name := range []string{"HashMap", "Map$Entry", "Formatter", "Random", "Collections", "Arrays", "Locale"} {
				want, _ := j.Image.Class("java.base", "java/util/"+name)
				got, err := small.Image.Class(small.Image.ModuleOf("java/util"), "java/util/"+name)
				if err != nil || len(want) == 0 || !bytes.Equal(got, want) {
					t.Errorf("%s: got %d bytes, %v, want the original %d", name, len(got), err, len(want))
				}
			}
		})
	}
}
