package step

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
)

func TestKindsAgreeWithTheCollectorsMaps(t *testing.T) {
	image := jdktest.Default(t).Image
	for _, name := range [...]string{"java/lang/ClassLoader", "java/lang/Math", "java/math/BigDecimal", "java/util/concurrent/ConcurrentHashMap"} {
		data, err := image.Class("java.base", name)
		if err != nil {
			t.Fatal(err)
		}
		f, err := classfile.Parse(data, classfile.Options{Trusted: true, MaxMajor: classfile.Latest})
		if err != nil {
			t.Fatal(err)
		}
		for i := range f.Methods {
			m := &f.Methods[i]
			if m.Code.Len == 0 {
				continue
			}
			maps := bytecode.NewStackMaps(&f, m)
			for bci := 0; bci < int(m.Code.Len); bci = bytecode.Decode(f.Slice(m.Code), bci).Next {
				refs, depth := maps.At(bci, nil)
				got := kindsAt(&f, m, bci)
				agrees := len(got) == int(m.MaxLocals)+depth && !slices.Contains(got[m.MaxLocals:], unusable)
				for slot, kind := range got {
					agrees = agrees && refs.Has(slot) == (kind == 'L')
				}
				for v := range f.LocalVariables(m) {
					if want := lettersOf(classfile.KindOf(f.Utf8(v.Descriptor))); int(v.Start) <= bci && bci < int(v.Start+v.Length) {
						agrees = agrees && string(got[v.Slot:][:len(want)]) == want
					}
				}
				if !agrees {
					t.Fatalf("%s.%s at %d: the kinds are %q, the references %b, the depth %d", name, f.Utf8(m.Name), bci, got, refs, depth)
				}
			}
		}
	}
}

func TestSourcesComeOnlyFromTheRoots(t *testing.T) {
	top := t.TempDir()
	folder, archive := filepath.Join(top, "src"), filepath.Join(top, "src.zip")
	if err := os.CopyFS(top, fstest.MapFS{"src/a/B.java": {Data: []byte("one\r\ntwo\r\n")}, "Outside.java": {Data: []byte("outside")}}); err != nil {
		t.Fatal(err)
	}
	var zipped bytes.Buffer
	w := zip.NewWriter(&zipped)
	err := w.AddFS(fstest.MapFS{"java.base/c/D.java": {Data: []byte("library")}})
	if err = errors.Join(err, w.Close(), os.WriteFile(archive, zipped.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string][]string{
		":a/B.java": {"one", "two"}, "java.base:c/D.java": {"library"},
		":c/D.java": nil, ":../Outside.java": nil, "..:Outside.java": nil, ":" + top + "/Outside.java": nil, ":a": nil, "": nil,
	} {
		if got := findSource([]string{filepath.Join(top, "missing"), folder, archive}, name); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
}
