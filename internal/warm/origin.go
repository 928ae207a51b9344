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

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
)

// A loader may say anything of where a class is from. Its bytes go into an image only if that place does hold them.

type entrySum struct{ crc, size uint32 }

// sources has the entries of each jar that classes are said to be from, and nil for any other source.
type sources map[string]map[entrySum]bool

func (s sources) originOf(c *meta.Class) meta.Origin {
	pool := c.Pool.First
	if module, ok := strings.CutPrefix(pool.Source, "jrt:/"); ok {
		if data, _ := config.JDK.Image.Class(module, c.Name); bytes.Equal(data, pool.Bytes) {
			return meta.FromJDK
		}
		return meta.Generated
	}
	path, inner := pathOf(pool.Source)
	if path == "" {
		return meta.Generated
	}
	entries, ok := s[pool.Source]
	if !ok {
		entries = entriesOf(path, inner)
		s[pool.Source] = entries
	}
	if entries[entrySum{crc32.ChecksumIEEE(pool.Bytes), uint32(len(pool.Bytes))}] {
		return meta.FromFile
	}
	if file := filepath.Join(path, c.Name+".class"); entries == nil && isRegular(file) {
		if data, _ := os.ReadFile(file); bytes.Equal(data, pool.Bytes) {
			return meta.FromFile
		}
	}
	return meta.Generated
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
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

func entriesOf(path, inner string) map[entrySum]bool {
	if !isRegular(path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	jar, _ := zip.NewReader(file, size)
	if jar == nil {
		return nil
	}
	entries := map[entrySum]bool{}
	for all := jar.File; len(all) > 0; all = all[1:] {
		f := all[0]
		entries[entrySum{f.CRC32, uint32(f.UncompressedSize64)}] = true
		if f.Name != inner || f.Method != zip.Store {
			continue
		}
		if offset, err := f.DataOffset(); err == nil {
			if nested, _ := zip.NewReader(io.NewSectionReader(file, offset, int64(f.CompressedSize64)), int64(f.CompressedSize64)); nested != nil {
				all, inner = append(all[:1], nested.File...), ""
			}
		}
	}
	return entries
}
