package jdk

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// tinyImage holds the one resource /m/A.class.
func tinyImage(content []byte, compressed bool) []byte {
	locations := []byte{attributeModule << 3, 1, attributeBase << 3, 3, attributeExtension << 3, 5, attributeSize << 3, byte(len(content))}
	if compressed {
		locations = append(locations, attributeCompressedSize<<3, byte(len(content)))
	}
	locations = append(locations, attributeEnd)
	const pool = "\x00m\x00A\x00class\x00zip\x00compact-cp\x00"
	var data []byte
	for _, w := range []uint32{imageMagic, imageVersion, 0, 1, 1, uint32(len(locations)), uint32(len(pool)), ^uint32(0), 0} {
		data = binary.NativeEndian.AppendUint32(data, w)
	}
	return slices.Concat(data, locations, []byte(pool), content)
}

func fakeJDK(t *testing.T, home, version string, image []byte) string {
	t.Helper()
	for _, err := range []error{
		os.MkdirAll(filepath.Join(home, "lib"), 0o777),
		os.WriteFile(filepath.Join(home, "release"), []byte("JAVA_VERSION=\""+version+"\"\r\nJAVA_VERSION_DATE=\"2025-01-21\"\n"), 0o666),
		os.WriteFile(filepath.Join(home, "lib", "modules"), image, 0o666),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	resolved, err := filepath.EvalSymlinks(home)
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

func TestFindOrder(t *testing.T) {
	image := tinyImage([]byte("code"), false)
	given, variable, onPath := fakeJDK(t, t.TempDir(), "21.0.4", image), fakeJDK(t, t.TempDir(), "25", image), fakeJDK(t, t.TempDir(), "17-ea", image)
	links := t.TempDir()
	for _, err := range []error{
		os.Mkdir(onPath+"/bin", 0o777), os.WriteFile(onPath+"/bin/java", nil, 0o777),
		os.Symlink(onPath+"/bin/java", links+"/java"), os.Symlink(given, links+"/home"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", links)
	for _, c := range []struct {
		home, variable string
		want           JDK
	}{
		{links + "/home", variable, JDK{Home: given, Feature: 21, Version: "21.0.4"}},
		{"", variable, JDK{Home: variable, Feature: 25, Version: "25"}},
		{"", "", JDK{Home: onPath, Feature: 17, Version: "17-ea"}},
	} {
		t.Setenv("JAVA_HOME", c.variable)
		j, err := Find(c.home)
		if err != nil {
			t.Fatal(err)
		}
		if c.want.Image = j.Image; *j != c.want {
			t.Errorf("Find(%q) = %+v, want %+v", c.home, *j, c.want)
		}
	}
}

func TestNewestUsableWins(t *testing.T) {
	folder, image := t.TempDir(), tinyImage(nil, false)
	for _, version := range []string{"1.8.0_402", "17.0.1", "21.0.9", "21.0.10", "24.0.1"} {
		fakeJDK(t, filepath.Join(folder, version), version, image)
	}
	fakeJDK(t, filepath.Join(folder, "broken"), "25", nil)
	if j, err := openFirst(installedIn([]string{folder + "/absent", folder})); err != nil || j.Version != "21.0.10" {
		t.Errorf("got %+v, %v, want version 21.0.10", j, err)
	}
	if _, err := openFirst(nil); err == nil || !strings.Contains(err.Error(), "no supported JDK") {
		t.Errorf("with no JDK: %v", err)
	}
}

func TestUnusableJDK(t *testing.T) {
	image := tinyImage(nil, false)
	for want, home := range map[string]string{
		"there is no JDK in":                  t.TempDir(),
		"gives no JAVA_VERSION":               fakeJDK(t, t.TempDir(), "", image),
		"version 11.0.2, which Kopi does not": fakeJDK(t, t.TempDir(), "11.0.2", image),
		"is not a run-time image":             fakeJDK(t, t.TempDir(), "17", []byte("text")),
		"is truncated or damaged":             fakeJDK(t, t.TempDir(), "17", image[:40]),
	} {
		if _, err := Find(home); err == nil || !strings.Contains(err.Error(), want) || !strings.HasSuffix(err.Error(), advice) {
			t.Errorf("got %v, want %q and advice", err, want)
		}
	}
}

func TestDamagedImageGivesErrorOrDeclaredSize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		layer := make([]byte, layerHeaderSize)
		binary.NativeEndian.PutUint32(layer, layerMagic)
		layer[20] = rapid.SampledFrom([]byte{11, 15}).Draw(t, "plugin")
		content := append(layer, rapid.SliceOfN(rapid.Byte(), 0, 100).Draw(t, "payload")...)
		data := tinyImage(content, rapid.Bool().Draw(t, "compressed"))
		for range rapid.IntRange(0, 3).Draw(t, "changes") {
			data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "value")
		}
		im, err := newImage("modules", data)
		if err != nil {
			return
		}
		if class, err := im.Class("m", "A"); err == nil && len(class) > len(data) {
			t.Fatalf("%d bytes came from an image of %d", len(class), len(data))
		}
	})
}
