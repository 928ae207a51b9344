package jdk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Library returns the path of one of the JDK's native libraries, such as "java". The path has no symbolic link, because
// the library finds those that it needs relative to it.
func (j *JDK) Library(name string) string {
	path := filepath.Join(j.Home, "lib", "lib"+name+".so")
	if target, err := os.Readlink(path); err == nil && filepath.IsAbs(target) {
		return target
	}
	return path
}

// Mirror makes a folder that is shaped like the JDK, in which each command in bin is a copy of an executable. The rest
// is symbolic links to the JDK's files, without its VM. The folder must be new or empty, and stays so after a failure.
func (j *JDK) Mirror(folder, executable string, commands []string) error {
	links, err := j.mirrored()
	if err != nil {
		return err
	}
	present, err := os.ReadDir(folder)
	isNew := errors.Is(err, fs.ErrNotExist)
	switch {
	case isNew:
		err = os.MkdirAll(folder, 0o777)
	case len(present) > 0:
		err = errors.New("the folder is not empty")
	}
	if err != nil {
		return err
	}
	// Of two processes that found the folder empty, only one can make this.
	if err := os.Mkdir(filepath.Join(folder, "bin"), 0o777); err != nil {
		return err
	}
	if err = errors.Join(makeLinks(folder, links), makeCommands(filepath.Join(folder, "bin"), executable, commands)); err != nil {
		for _, name := range append(links.names(), "bin", "lib") {
			_ = os.RemoveAll(filepath.Join(folder, name)) // the first error says more
		}
		if isNew {
			_ = os.Remove(folder)
		}
	}
	return err
}

// link is a path within a JDK, and the file that it ends at.
type link struct{ name, target string }

type links []link

func (l links) names() (names []string) {
	for _, each := range l {
		names = append(names, each.name)
	}
	return names
}

// mirrored lists the JDK's files but its VM and what starts that.
func (j *JDK) mirrored() (all links, err error) {
	omitted := []string{"bin", "lib", "lib/server", "lib/jexec", "lib/jar.binfmt"}
	for _, folder := range [...]string{"", "lib"} {
		entries, err := os.ReadDir(filepath.Join(j.Home, folder))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := filepath.Join(folder, entry.Name())
			target, err := filepath.EvalSymlinks(filepath.Join(j.Home, name))
			if err != nil || slices.Contains(omitted, name) {
				continue // Debian leaves links to what its other packages would install
			}
			if _, err := os.Lstat(filepath.Join(target, "libjvm.so")); err != nil {
				all = append(all, link{name, target})
			}
		}
	}
	return all, nil
}

func makeLinks(folder string, all links) error {
	if err := os.MkdirAll(filepath.Join(folder, "lib", "server"), 0o777); err != nil {
		return err
	}
	for _, l := range all {
		if err := os.Symlink(l.target, filepath.Join(folder, l.name)); err != nil {
			return err
		}
	}
	return nil
}

// makeCommands uses no symbolic link, since scripts follow those to find the JDK. The commands share one copy where the
// file system has hard links.
func makeCommands(bin, executable string, commands []string) error {
	first := filepath.Join(bin, commands[0])
	for _, name := range commands {
		if path := filepath.Join(bin, name); path == first || os.Link(first, path) != nil {
			if err := copyExecutable(path, executable); err != nil {
				return err
			}
		}
	}
	return nil
}

func copyExecutable(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o777)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Close())
}
