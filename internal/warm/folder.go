package warm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Each entry of the cache is an image and a ledger, named by a key of hexadecimal digits.
const (
	imageSuffix  = ".image"
	ledgerSuffix = ".runs"
	draftSuffix  = ".draft" // an image that is being written; it has more digits
	keyLength    = 24
)

// abandonedAfter is the age at which a draft must be that of a process that was killed.
const abandonedAfter = 10 * time.Minute

// Folder returns the path of the cache. It stays the same if a Go host later changes its environment or working folder.
var Folder = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("KOPI_CACHE"); path != "" {
		return filepath.Abs(path)
	}
	path, err := os.UserCacheDir()
	return filepath.Join(path, "kopi"), err
})

// folder is the open cache. Names in it mean the same whatever happens to its path.
type folder struct {
	*os.Root
	isWritable bool
}

// checkPrivate fails for a file that anyone but this user and root could have written.
func checkPrivate(info fs.FileInfo) error {
	if owner := int(statOf(info).Uid); owner != os.Geteuid() && owner != 0 {
		return errors.New("it belongs to another user")
	}
	if info.Mode().Perm()&0o022 != 0 {
		return errors.New("other users can write to it")
	}
	return nil
}

func openFolder(create bool) (*folder, error) {
	path, err := Folder()
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(path)
	if create && errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(path, 0o700); err == nil {
			root, err = os.OpenRoot(path)
		}
	}
	if err != nil {
		return nil, err
	}
	info, err := root.Stat(".")
	if err == nil {
		err = checkPrivate(info)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), root.Close())
	}
	const write = 2 // W_OK. It says yes to root whatever the mode.
	return &folder{root, info.Mode().Perm()&0o200 != 0 && syscall.Access(path, write) == nil}, nil
}

// file is one of the cache's own files.
type file struct {
	key, suffix string
	fs.FileInfo
}

func (f *folder) files() ([]file, error) {
	all, err := fs.ReadDir(f.FS(), ".")
	var own []file
	for _, entry := range all {
		suffix := filepath.Ext(entry.Name())
		key := strings.TrimSuffix(entry.Name(), suffix)
		if len(key) < keyLength || strings.Trim(key, "0123456789abcdef") != "" || !slices.Contains([]string{imageSuffix, ledgerSuffix, draftSuffix}, suffix) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			own = append(own, file{key, suffix, info})
		}
	}
	return own, err
}

// Entry describes what the cache has for one program.
type Entry struct {
	Program, JDK string // the program is "" for a boot image
	Size         int64
	Used         time.Time
	Classes      int

	key string
}

// entries returns them with the most recently used first, and with no more than their sizes and times.
func (f *folder) entries() ([]Entry, error) {
	files, err := f.files()
	var all []Entry
	for _, file := range files { // in order of name
		if file.suffix == draftSuffix {
			if time.Since(file.ModTime()) > abandonedAfter {
				_ = f.Remove(file.Name())
			}
			continue
		}
		if len(all) == 0 || all[len(all)-1].key != file.key {
			all = append(all, Entry{key: file.key})
		}
		e := &all[len(all)-1]
		if e.Size += file.Size(); file.ModTime().After(e.Used) {
			e.Used = file.ModTime()
		}
	}
	slices.SortFunc(all, func(a, b Entry) int { return cmp.Or(b.Used.Compare(a.Used), cmp.Compare(a.key, b.key)) })
	return all, err
}

// checkRoom spares a run the making of an image that it can't write.
func (f *folder) checkRoom(size, limit int64) error {
	var system syscall.Statfs_t
	switch {
	case size > limit:
		return errTooLarge
	case syscall.Statfs(f.Name(), &system) == nil && system.Blocks > 0 && uint64(size) > system.Bavail*uint64(system.Bsize):
		return syscall.ENOSPC
	}
	return nil
}

// trim drops the least recently used entries until the rest fit. A process that has one mapped runs on.
func (f *folder) trim(limit int64) {
	all, _ := f.entries()
	for _, e := range all {
		if limit -= e.Size; limit < 0 {
			_, _ = f.Remove(e.key+imageSuffix), f.Remove(e.key+ledgerSuffix)
		}
	}
}

// Entries lists the cache, with the most recently used first.
func Entries() ([]Entry, error) {
	f, err := openFolder(false)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	all, err := f.entries()
	for i := range all {
		e := &all[i]
		e.Program = "(unreadable)"
		if file, h, err := f.openImage(e.key); err == nil {
			e.Program, e.JDK, e.Classes = text(h.Program[:]), text(h.JDK[:]), int(h.Classes)
			_ = file.Close()
		}
	}
	return all, err
}

// Clear empties the cache, and leaves any other file in its folder.
func Clear() error {
	f, err := openFolder(false)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	files, err := f.files()
	for _, file := range files {
		if failure := f.Remove(file.Name()); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}
