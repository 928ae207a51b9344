package step

import (
	"archive/zip"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
)

const largestSource = 4 << 20

// sourceName returns "MODULE:a/b/C.java", or "" unless the class file names a plain source file. A class chooses that
// name itself, so nothing else may be read by it.
func sourceName(m *meta.Method) string {
	file := m.Pool.SourceFile()
	switch path.Ext(file) {
	case ".java", ".kt", ".scala", ".groovy", ".clj":
		return load.ModuleOf(m.Class).Name + ":" + classfile.StandardUTF(path.Join(meta.PackageOf(m.Class.Name), path.Base(file)))
	default:
		return ""
	}
}

// sourceRoots returns the folders and archives that may hold sources, in the order of search.
func sourceRoots() []string {
	o := config.Options
	roots := append([]string{}, o.Inspector.Sources...)
	command, _ := o.Property("sun.java.command")
	if words := strings.Fields(command); len(words) > 1 && strings.HasPrefix(words[0], "jdk.compiler/") {
		roots = append(roots, filepath.Dir(words[1])) // of the file that the source launcher runs
	}
	classPath, _ := o.Property("java.class.path")
	for _, entry := range filepath.SplitList(classPath) {
		if info, err := os.Stat(entry); err == nil && info.IsDir() {
			roots = append(roots, entry)
		}
	}
	return append(roots, ".", "src", "src/main/java", filepath.Join(config.JDK.Home, "lib", "src.zip"))
}

// Sources finds source files, and remembers the last. Its zero value is ready, and it needs no thread.
type Sources struct {
	name  string
	lines []string
}

// Find returns the lines of the file with a Stop's Source name, or nil.
func (s *Sources) Find(name string) []string {
	if name != s.name {
		s.name, s.lines = name, findSource(sourceRoots(), name)
	}
	return s.lines
}

func findSource(roots []string, name string) []string {
	module, file, _ := strings.Cut(name, ":")
	for _, root := range roots {
		if text := readFrom(root, file, path.Join(module, file)); text != nil {
			return strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"), "\n")
		}
	}
	return nil
}

// readFrom reads the first of some files that a folder or an archive has.
func readFrom(root string, names ...string) []byte {
	files := os.DirFS(root)
	if archive, err := zip.OpenReader(root); err == nil {
		defer archive.Close()
		files = archive
	}
	for _, name := range names {
		if info, err := fs.Stat(files, name); err == nil && info.Mode().IsRegular() && info.Size() <= largestSource {
			if text, err := fs.ReadFile(files, name); err == nil {
				return text
			}
		}
	}
	return nil
}
