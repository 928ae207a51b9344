package warm

import (
	"strings"
	"syscall"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// Once the library's loaders, URLClassLoader among them, have found a class's entry in a jar, they ask whether its bytes
// are in a buffer already. The library itself always says no. If the open file has the stamp that it had when the class
// was kept, the answer is the image's bytes, so that nothing is read or inflated.

// Table has the method that asks. Linking makes it native.
func (c *Cache) Table() native.Table {
	return native.Table{Builtins: []native.Builtin{{Class: "jdk/internal/loader/Resource", Name: "getByteBuffer", Func: c.getByteBuffer}}}
}

var (
	loaderJar  = lang.Field{Class: "jdk/internal/loader/URLClassPath$JarLoader", Name: "jar"}
	jarVerify  = lang.Field{Class: "java/util/jar/JarFile", Name: "verify"}
	jarChecker = lang.Field{Class: "java/util/jar/JarFile", Name: "jv"}
	jarChecked = lang.Field{Class: "java/util/jar/JarFile", Name: "jvInitialized"}
	entryName  = lang.Field{Class: "java/util/zip/ZipEntry", Name: "name"}
	descriptor = lang.Field{Class: "java/io/FileDescriptor", Name: "fd"}
	// toDescriptor leads from a ZipFile to its FileDescriptor.
	toDescriptor = [...]lang.Field{
		{Class: "java/util/zip/ZipFile", Name: "res"}, {Class: "java/util/zip/ZipFile$CleanableResource", Name: "zsrc"},
		{Class: "java/util/zip/ZipFile$Source", Name: "zfile"}, {Class: "java/io/RandomAccessFile", Name: "fd"},
	}
)

func (c *Cache) getByteBuffer(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	if c == nil || !c.isOwn {
		return thread.Void, nil
	}
	jar, entry := partsOf(a.Handle().Ref())
	if jar == object.Null || entry == object.Null {
		return thread.Void, nil
	}
	bytes, isUTF16 := lang.StringBytes(entryName.Get(entry))
	if isUTF16 {
		return thread.Void, nil
	}
	name := raw.String(bytes)
	key, wanted := meta.KeyOf(classIn(name)), meta.JarEntry{Name: meta.KeyOf(name)}
	for k := c.root.Bucket(key); k != nil; k = k.Next {
		if k.Key != key || k.Entry.Name != wanted.Name || k.Class.Name != classIn(name) {
			continue
		}
		if wanted.Jar == (meta.Stamp{}) {
			wanted.Jar = stampOfJar(jar)
		}
		if proves(k.Entry.Jar, wanted.Jar) {
			return native.DirectBuffer(t, raw.AddressOfSlice(k.Pool.Bytes), int64(len(k.Pool.Bytes)))
		}
	}
	if wanted.Jar != (meta.Stamp{}) {
		c.reread.Add(1)
	}
	return thread.Void, nil
}

// classIn returns the name of the class that an entry of a jar stands for.
func classIn(entry string) string {
	if rest, isVersioned := strings.CutPrefix(entry, "META-INF/versions/"); isVersioned {
		_, entry, _ = strings.Cut(rest, "/")
	}
	return strings.TrimSuffix(entry, ".class")
}

// partsOf returns the jar and the entry of a Resource, if it is in a plain jar that is known to have no signatures.
func partsOf(resource object.Ref) (jar, entry object.Ref) {
	class := meta.ClassOf(resource)
	if class.Loader != object.Permanent || !strings.HasPrefix(class.Name, loaderJar.Class+"$") {
		return object.Null, object.Null
	}
	outer, captured := class.DeclaredField("this$0"), class.DeclaredField("val$entry")
	if outer == nil || captured == nil {
		return object.Null, object.Null
	}
	jar = loaderJar.Get(resource.Field(outer.Offset))
	if jar == object.Null || meta.ClassOf(jar).Loader != object.Permanent || jarChecker.Get(jar) != object.Null || jarVerify.Bool(jar) && !jarChecked.Bool(jar) {
		return object.Null, object.Null
	}
	return jar, resource.Field(captured.Offset)
}

func stampOfJar(r object.Ref) meta.Stamp {
	for i := range toDescriptor {
		if r = toDescriptor[i].Get(r); r == object.Null {
			return meta.Stamp{}
		}
	}
	var s syscall.Stat_t
	if syscall.Fstat(descriptor.Int(r), &s) != nil {
		return meta.Stamp{}
	}
	return stampOf(&s)
}
