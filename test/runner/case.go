// Package runner finds, compiles and runs cases, whose format package test describes. The tests and the benchmarks
// share it. Of Kopi it imports only package jdk. A folder in its cache appears whole, so several processes may share it.
package runner

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Case is a Java program or a script.
type Case struct {
	Name   string // such as "core/Hello"
	Digest string // of the file and its inputs
	path   string
	text   string
}

// Find reads the cases whose files match a pattern. There must be some.
func Find(pattern string) ([]*Case, error) {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("there are no cases in %s", pattern)
	}
	cases := make([]*Case, len(paths))
	for i, path := range paths {
		if cases[i], err = read(path); err != nil {
			return nil, err
		}
	}
	return cases, nil
}

func read(path string) (*Case, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	root := filepath.Dir(filepath.Dir(path))
	c := &Case{path: path, text: string(text)}
	c.Name = strings.TrimPrefix(c.inputs(), root+"/")
	inputs, err := FilesIn(c.inputs())
	if err != nil {
		return nil, err
	}
	parts := []string{c.Name, c.text}
	for _, input := range inputs {
		content, err := os.ReadFile(input)
		if err != nil {
			return nil, err
		}
		parts = append(parts, strings.TrimPrefix(input, root), string(content))
	}
	c.Digest = Digest(parts...)
	return c, nil
}

// FilesIn lists the files in a folder's tree, and none if there is no such folder.
func FilesIn(folder string) (files []string, err error) {
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if os.IsNotExist(err) {
			return nil
		}
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	})
	return files, err
}

// Digest makes a key for the cache.
func Digest(parts ...string) string {
	return fmt.Sprintf("%.10x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

func (c *Case) isScript() bool { return filepath.Ext(c.path) == ".sh" }

func (c *Case) inputs() string { return strings.TrimSuffix(c.path, filepath.Ext(c.path)) }

// Header returns the words of each header line with a key.
func (c *Case) Header(key string) (lines [][]string) {
	prefix := "// "
	if c.isScript() {
		prefix = "# "
	}
	for line := range strings.Lines(c.text) {
		if rest, ok := strings.CutPrefix(line, prefix+key+":"); ok {
			lines = append(lines, strings.Fields(rest))
		}
	}
	return lines
}

// Runs returns the VM options of each run that the case asks for.
func (c *Case) Runs() [][]string {
	if runs := c.Header("run"); runs != nil {
		return runs
	}
	return [][]string{nil}
}
