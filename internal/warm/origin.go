package warm

import (
	"archive/zip"
	"bytes"
	"hash/crc32"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
)

// A loader may say anything of where a class is from. Its bytes go into an image only if that place does hold them, and
// did before this run began: a file that the run has written may be a generated class, with its data.

// jar lists the class files in one. Those in a jar within it have no stamp.
type jar map[entrySum]meta.JarEntry

type entrySum struct {
	class     string
	crc, size uint32
}

// sources has each jar that classes are said to be from, and nil for any other source.
type sources map[string]jar

func (s sources) originOf(c *meta.Class) (meta.Origin, meta.JarEntry) {
	pool := c.Pool.First
	if module, ok := strings.CutPrefix(pool.Source, "jrt:/"); ok {
		if data, _ := config.JDK.Image.Class(module, c.Name); bytes.Equal(data, pool.Bytes) {
			return meta.FromJDK, meta.JarEntry{}
		}
	}
	path, inner := pathOf(pool.Source)
	if path == "" {
		return meta.Generated, meta.JarEntry{}
	}
	entries, ok := s[pool.Source]
	if !ok {
		entries = readJar(path, inner)
		s[pool.Source] = entries
	}
	if entry, ok := entries[entrySum{c.Name, crc32.ChecksumIEEE(pool.Bytes), uint32(len(pool.Bytes))}]; ok {
		return meta.FromFile, entry
	}
	if file := filepath.Join(path, c.Name+".class"); entries == nil && isInput(file) {
		if data, _ := os.ReadFile(file); bytes.Equal(data, pool.Bytes) {
			return meta.FromFile, meta.JarEntry{}
		}
	}
	return meta.Generated, meta.JarEntry{}
}

func isInput(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && time.Unix(statOf(info).Ctim.Unix()).Before(config.Start)
}

// pathOf returns the file that a source names, and for a jar within a jar, as Spring Boot has them, the entry.
func pathOf(source string) (path, inner string) {
	if strings.HasPrefix(source, "/") {
		return source, ""
	}
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(source, "jar:"), ":")
	rest, err := url.PathUnescape(rest)
	if scheme != "file" && scheme != "nested" || err != nil {
		return "", ""
	}
	path, inner, _ = strings.Cut(rest, "!")
	inner, _, _ = strings.Cut(inner, "!")
	return filepath.Clean(path), strings.Trim(inner, "/")
}

func readJar(path, inner string) jar {
	if !isInput(path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	entries := jar{}
	entries.add(file, info.Size(), stampOf(statOf(info)), inner)
	return entries
}

func (j jar) add(file io.ReaderAt, size int64, stamp meta.Stamp, inner string) {
	archive, _ := zip.NewReader(file, size) // It is whole even if it has names that would be unsafe to extract.
	if archive == nil {
		return
	}
	for _, f := range archive.File {
		sum := entrySum{classIn(f.Name), f.CRC32, uint32(f.UncompressedSize64)}
		if rest, isInside := strings.CutPrefix(f.Name, inner+"/"); inner == "" {
			j[sum] = meta.JarEntry{Jar: stamp, Name: meta.KeyOf(f.Name)}
		} else if sum.class = classIn(rest); isInside {
			j[sum] = meta.JarEntry{}
		} else if f.Name == inner && f.Method == zip.Store {
			if offset, err := f.DataOffset(); err == nil {
				j.add(io.NewSectionReader(file, offset, int64(f.CompressedSize64)), int64(f.CompressedSize64), meta.Stamp{}, "")
			}
		}
	}
}
