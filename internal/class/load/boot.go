package load

import (
	"archive/zip"
	"io/fs"
	"os"
	"sync"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/jdk"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// Config is what class loading needs from the VM's options.
type Config struct {
	Image                     *jdk.Image
	Append                    []string            // -Xbootclasspath/a
	Patches                   map[string][]string // --patch-module
	Preview, Finalization     bool
	VerifyRemote, VerifyLocal bool
	VerboseClass              func(c *meta.Class, source string) // may be nil

	Kept    meta.Index             // the warm cache's classes
	SameJDK bool                   // Image is known to be the file that those are from
	NotKept func(name, why string) // told of each class that is not among them; may be nil
}

var config Config

// Bootstrap makes the bootstrap loader, and loads the classes that lang needs. It runs no Java code.
func Bootstrap(t *thread.Thread, c Config) error {
	config = c
	Boot = newLoader(true)
	Boot.Privileged = true
	JavaBase = &Module{Name: "java.base", Loader: Boot, Object: Boot.Domain.Roots.New(0)}
	Boot.packageFor("java/lang") // number 0, which the primitive types have

	var err error
	find := func(name string) (c *meta.Class) {
		if err == nil {
			c, err = Boot.Find(t, name)
		}
		return c
	}
	array := func(element *meta.Class) (c *meta.Class) {
		if err == nil {
			c, err = ArrayOf(t, element)
		}
		return c
	}
	known := &lang.Classes
	known.Object, known.Class = find(classfile.ObjectName), find("java/lang/Class")
	for _, kind := range lang.Kinds {
		lang.Primitives[kind] = primitive(kind)
	}
	for _, c := range earlyClasses() {
		if err == nil {
			err = lang.NewMirror(t, c, handle.Null, handle.Null)
		}
	}
	known.Cloneable, known.Serializable = find("java/lang/Cloneable"), find("java/io/Serializable")
	known.String, known.ClassLoader, known.Thread = find("java/lang/String"), find("java/lang/ClassLoader"), find("java/lang/Thread")
	known.Throwable, known.Error, known.LinkageError = find("java/lang/Throwable"), find("java/lang/Error"), find(string(throw.Linkage))
	known.ObjectArray, known.ClassArray, known.StringArray = array(known.Object), array(known.Class), array(known.String)
	for i, name := range [...]string{"Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double"} {
		lang.Boxes[lang.Kinds[i]] = find("java/lang/" + name)
		array(lang.Primitives[lang.Kinds[i]])
	}
	return err
}

// earlyClasses returns the primitive types and all classes so far, but not the array classes.
func earlyClasses() []*meta.Class {
	classes := Classes()
	for _, kind := range lang.Kinds {
		classes = append(classes, lang.Primitives[kind])
	}
	return classes
}

// loadFromBootPath searches a named module's patches and then the JDK's image, and for any other package the appended path.
func loadFromBootPath(t *thread.Thread, name string) (*meta.Class, error) {
	d := Definition{Name: name}
	var err error
	if module := bootModuleOf(meta.PackageOf(name)); module == "" {
		mu.Lock()
		path := config.Append
		mu.Unlock()
		d.Bytes, d.Source = readFromPath(t, path, name)
	} else if d.Bytes, d.Source = readFromPath(t, config.Patches[module], name); d.Bytes == nil {
		d.Source = "jrt:/" + module
		if d.Bytes, d.Mapped = keptBytes(name), true; d.Bytes == nil {
			if d.Bytes, err = config.Image.Class(module, name); err != nil {
				return nil, throw.ClassFormat.New(err.Error())
			}
			d.Mapped = config.Image.IsView(d.Bytes)
		}
	}
	if d.Bytes == nil {
		return nil, nil
	}
	defer t.Release(t.Mark())
	c, err := Boot.Define(t, &d)
	if c != nil {
		mu.Lock()
		if p := packageOf(c); p.Location == "" {
			p.Location = d.Source
		}
		mu.Unlock()
	}
	return c, err
}

// AppendToBootPath adds a jar or folder to the end of the bootstrap class path.
func AppendToBootPath(path string) {
	mu.Lock()
	defer mu.Unlock()
	config.Append = append(config.Append, path)
}

// opened holds the jars and folders of boot paths, by path. One that can't be opened is nil, and is passed over.
var opened sync.Map

func readFromPath(t *thread.Thread, paths []string, name string) (bytes []byte, source string) {
	if len(paths) == 0 {
		return nil, ""
	}
	t.Block(func() {
		for _, path := range paths {
			if files := open(path); files != nil {
				if data, err := fs.ReadFile(files, name+".class"); err == nil {
					bytes, source = data, path
					return
				}
			}
		}
	})
	return bytes, source
}

func open(path string) fs.FS {
	entry, ok := opened.Load(path)
	if !ok {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			entry = os.DirFS(path)
		} else if jar, err := zip.OpenReader(path); err == nil {
			entry = jar
		}
		entry, _ = opened.LoadOrStore(path, entry)
	}
	files, _ := entry.(fs.FS)
	return files
}

// BootClass finds and initializes a class of the bootstrap loader.
func BootClass(t *thread.Thread, name string) (*meta.Class, error) {
	c, err := Boot.Find(t, name)
	if err != nil {
		return nil, err
	}
	return c, Initialize(t, c)
}

func bootMethod(t *thread.Thread, class, name, descriptor string) (*meta.Method, error) {
	c, err := BootClass(t, class)
	if err != nil {
		return nil, err
	}
	if m := c.DeclaredMethod(name, descriptor); m != nil {
		return m, nil
	}
	return nil, lang.NoSuchMethod(c, name, descriptor)
}

// CallStatic calls a static method of a class of the bootstrap loader.
func CallStatic(t *thread.Thread, class, name, descriptor string, args ...thread.Value) (thread.Value, error) {
	m, err := bootMethod(t, class, name, descriptor)
	if err != nil {
		return thread.Void, err
	}
	return lang.Call(t, m, args...)
}

// New makes an instance of a class of the bootstrap loader, and runs the constructor with this descriptor.
func New(t *thread.Thread, class, descriptor string, args ...thread.Value) (handle.Handle, error) {
	m, err := bootMethod(t, class, "<init>", descriptor)
	if err != nil {
		return handle.Null, err
	}
	return Construct(t, m, args...)
}

// Box is lang.Box for a wrapper class that may not be initialized yet.
func Box(t *thread.Thread, kind classfile.Kind, v thread.Value) (handle.Handle, error) {
	if c := lang.Boxes[kind]; c != nil {
		if err := Initialize(t, c); err != nil {
			return handle.Null, err
		}
	}
	return lang.Box(t, kind, v)
}

// Construct makes an instance of a constructor's class, and runs the constructor.
func Construct(t *thread.Thread, constructor *meta.Method, args ...thread.Value) (handle.Handle, error) {
	h, err := Instantiate(t, constructor.Class)
	if err == nil {
		_, err = lang.Call(t, constructor, append([]thread.Value{thread.Object(h)}, args...)...)
	}
	if err != nil {
		return handle.Null, err
	}
	return h, nil
}
