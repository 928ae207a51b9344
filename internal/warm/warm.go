// Package warm is the cache that makes a run start with the classes, profiles and machine code of earlier ones.
//
// It imports engine and load, which decide class by class and method by method what still holds. It owns the files, and
// decides when to write them. No failure here reaches the program: it runs cold, and -Xlog:warm says why.
package warm

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/warm/image"
)

// Cache is a run's use of the cache. Its methods do nothing if it is nil.
type Cache struct {
	log func(format string, arguments ...any) // nil unless someone reads it

	program         string // "" if only the boot image is in use
	key, bootKey    string
	version, bootID uint64
	modules         meta.Stamp

	root     *image.Root // of the image in use, or nil
	header   *header
	isOwn    bool // it is the program's, and not the boot image
	lacksOwn bool // the program's image is yet to be written
	lacksAny bool // and the boot image

	reread atomic.Int32 // classes that were read from a jar because its stamp has changed

	sync.Mutex // held to save
	policy
}

// Open maps the best image that there is for this run. It comes after the engine's start, and before any class is loaded.
func Open(log func(format string, arguments ...any)) *Cache {
	c, o := &Cache{log: log}, config.Options
	if !o.UseSharedSpaces {
		return nil
	}
	if len(o.PatchModules["java.base"]) > 0 {
		c.say("The cache is not used: java.base is patched")
		return nil
	}
	f, err := openFolder(true)
	if err == nil {
		defer f.Close()
		err = c.identify()
	}
	if err != nil {
		c.say("The cache is not used: %v", err)
		return nil
	}
	if c.program != "" {
		c.isOwn = c.use(f, c.key, &c.ledger)
	}
	if c.lacksOwn = !c.isOwn && c.program != ""; !c.isOwn {
		c.ledger = ledger{}
		c.lacksAny = !c.use(f, c.bootKey, &c.bootLedger)
	}
	if c.header != nil && c.header.Modules != c.modules { // Until it is written again, each class is compared with the JDK's.
		c.lacksOwn, c.lacksAny = c.program != "", !c.isOwn
	}
	engine.Warmth.Log = log
	if c.isWritable = f.isWritable && !engine.IsWatched(); c.isWritable {
		c.plan()
	} else {
		c.say("The cache is not written")
	}
	return c
}

func (c *Cache) say(format string, arguments ...any) {
	if c.log != nil {
		c.log(format, arguments...)
	}
}

// identify works out which entries are this run's, and the version that they must have.
func (c *Cache) identify() error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	build, err := buildOf()
	if err != nil {
		return err
	}
	modules, err := os.Stat(filepath.Join(config.JDK.Home, "lib", "modules"))
	if err != nil {
		return err
	}
	bootID, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	c.modules, c.bootID, c.version = stampOf(statOf(modules)), xxhash.Sum64(bootID), xxhash.Sum64String(build+config.JDK.Build())

	if config.Options.WarmStart {
		command, _ := config.Options.Property("sun.java.command")
		main, _, _ := strings.Cut(command, " ")
		if jar, _ := config.Options.Property("java.class.path"); strings.Contains(jar, " ") && strings.HasPrefix(command+" ", jar+" ") {
			main = jar
		}
		if c.program = main; strings.HasSuffix(main, ".jar") || strings.HasPrefix(main, "/") {
			c.program = filepath.Base(main)
		} else if main == "" {
			c.program = filepath.Base(executable)
		}
	}
	setting := fmt.Sprintln(executable, config.JDK.Home, engine.Fingerprint(), image.Addresses())
	keyOf := func(program string) string {
		sum := sha256.Sum256([]byte(setting + program))
		return hex.EncodeToString(sum[:])[:keyLength]
	}
	c.key, c.bootKey = keyOf(c.program), keyOf("")
	return nil
}

// buildOf identifies this executable. Go's linker puts a hash of all its inputs in the first page.
func buildOf() (string, error) {
	file, err := os.Open("/proc/self/exe")
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	page := make([]byte, raw.PageSize)
	_, err = io.ReadFull(file, page)
	return fmt.Sprint(info.Size(), info.ModTime().Unix(), xxhash.Sum64(page)), err
}

// use maps an entry's image, and reads its ledger.
func (c *Cache) use(f *folder, key string, l *ledger) bool {
	name := "the boot image"
	if key != c.bootKey {
		name = "the image of " + c.program
	}
	file, h, err := f.openImage(key)
	if err == nil {
		defer file.Close()
		if *l = f.readLedger(key); h.Version != c.version {
			err = errors.New("it is from another build of Kopi, or of the JDK")
		} else if !proves(l.Checked, file.stamp) || l.Boot != c.bootID {
			err = verify(file.File, *h)
			l.Checked, l.Boot = file.stamp, c.bootID
		}
	}
	if err == nil {
		err = mapImage(file.File, h)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		c.say("The cache doesn't have %s", name)
	case err != nil:
		c.say("Passed over %s: %v", name, err)
	default:
		c.root, c.header = image.RootOf(int(h.Slot)), h
		c.say("Mapped %s: %s", name, describe(h))
		go tend(h)
	}
	return err == nil
}

func describe(h *header) string {
	return fmt.Sprintf("%d classes, %d methods, %d with baseline code, %d pieces of optimized code, %dK", h.Classes, h.Bodies, h.Baseline, h.Optimal, h.fileSize()/raw.KiB)
}

// Offer tells class loading of the image's classes.
func (c *Cache) Offer(to *load.Config) {
	if c == nil || c.root == nil {
		return
	}
	to.Kept, to.SameJDK = c.root.Index, proves(c.header.Modules, c.modules)
	if c.log != nil && c.isOwn {
		to.NotKept = func(name, why string) { c.log("%s is loaded anew: %s", classfile.ExternalName(name), why) }
	}
}
