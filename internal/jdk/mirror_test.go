package jdk

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
)

func folderWith(t *testing.T, names ...string) string {
	files, folder := fstest.MapFS{}, t.TempDir()
	for _, name := range names {
		files[name] = &fstest.MapFile{Data: []byte(name)}
	}
	if err := os.CopyFS(folder, files); err != nil {
		t.Fatal(err)
	}
	return folder
}

func wantTree(t *testing.T, folder string, want ...string) {
	t.Helper()
	var got []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, _ fs.DirEntry, err error) error {
		got = append(got, path)
		return err
	})
	if err != nil || !slices.Equal(got[1:], want) {
		t.Errorf("the folder holds %q (%v), want %q", got[1:], err, want)
	}
}

func TestMirror(t *testing.T) {
	j := &JDK{Home: folderWith(t, "release", "bin/java", "lib/libjava.so", "lib/jexec", "lib/server/libjvm.so", "lib/zero/libjvm.so")}
	executable, commands := filepath.Join(folderWith(t, "kopi"), "kopi"), []string{"java", "jar"}

	t.Run("has the JDK's files without its VM", func(t *testing.T) {
		mirror := &JDK{Home: filepath.Join(t.TempDir(), "new", "jdk")}
		if err := j.Mirror(mirror.Home, executable, commands); err != nil {
			t.Fatal(err)
		}
		wantTree(t, mirror.Home, "bin", "bin/jar", "bin/java", "lib", "lib/libjava.so", "lib/server", "release")
		if text, _ := os.ReadFile(filepath.Join(mirror.Home, "bin/jar")); string(text) != "kopi" {
			t.Errorf("bin/jar holds %q", text)
		}
		if got, want := mirror.Library("java"), j.Library("java"); got != want {
			t.Errorf("libjava is %s, want %s", got, want)
		}
	})
	t.Run("refuses a folder with files", func(t *testing.T) {
		folder := folderWith(t, "notes")
		if j.Mirror(folder, executable, commands) == nil {
			t.Error("no error")
		}
		wantTree(t, folder, "notes")
	})
	t.Run("leaves nothing after a failure", func(t *testing.T) {
		folder := t.TempDir()
		if j.Mirror(folder, executable+".absent", commands) == nil {
			t.Error("no error")
		}
		wantTree(t, folder)
		wantTree(t, filepath.Join(j.Home, "bin"), "java")
	})
}
