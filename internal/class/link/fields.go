package link

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// special describes a class of the bootstrap loader that the VM treats specially.
type special struct {
	name     string
	shape    object.Shape
	start    object.Offset // of its declared fields
	injected [][2]string   // name and descriptor, added unless this JDK declares the field
}

const objectType = "Ljava/lang/Object;"

var specials = [...]special{
	{"java/lang/Class", object.Mirror, object.MirrorFieldsOffset, [][2]string{{"protectionDomain", objectType}, {"signers", objectType}}},
	{"java/lang/ClassLoader", object.Loader, object.LoaderFieldsOffset, nil},
	{name: "java/lang/ref/SoftReference", shape: object.SoftReference},
	{name: "java/lang/ref/WeakReference", shape: object.WeakReference},
	{name: "java/lang/ref/FinalReference", shape: object.FinalReference},
	{name: "java/lang/ref/PhantomReference", shape: object.PhantomReference},
	{name: "java/lang/invoke/ResolvedMethodName", injected: [][2]string{{"vmtarget", "I"}, {"vmholder", objectType}}},
	{name: "java/lang/invoke/MemberName", injected: [][2]string{{"vmindex", "J"}}},
	{name: "jdk/internal/vm/StackChunk", injected: [][2]string{{"words", objectType}, {"references", objectType}}},
}

// staticsStart is where static fields start in a mirror. No class that is loaded before java.lang.Class has any.
var staticsStart uint32

// contendedPadding keeps the fields of a @Contended class on cache lines of their own.
const contendedPadding = 64

func layOutFields(arena *metaspace.Arena, c *meta.Class) {
	var traits special
	if c.Loader == object.Permanent {
		if i := slices.IndexFunc(specials[:], func(s special) bool { return s.name == c.Name }); i >= 0 {
			traits = specials[i]
		}
	}
	c.Fields = newFields(arena, c, traits.injected)

	start, padding := uint32(max(object.HeaderSize, traits.start)), uint32(0)
	var runs []object.Run
	if c.Super != nil {
		start, c.Shape, runs = max(start, c.Super.FieldsEnd), c.Super.Shape, c.Super.Refs
	}
	if traits.shape != object.Instance {
		c.Shape = traits.shape
	}
	if c.Is(meta.Privileged) && hasAnnotation(c.Pool, c.Pool.Attributes, "Ljdk/internal/vm/annotation/Contended;") {
		padding = contendedPadding
	}
	refs, end := place(c.Fields, false, start+padding)
	c.FieldsEnd = end + padding
	c.Size = raw.AlignUp(c.FieldsEnd, object.Alignment)

	if c.Name == "java/lang/ref/Reference" { // The collector treats the referent, which is declared first, itself.
		refs.Offset, refs.Count = refs.Offset+object.RefSize, refs.Count-1
	}
	if c.Refs = runs; refs.Count > 0 {
		c.Refs = metaspace.Clone(arena, appendRun(slices.Clone(runs), refs))
	}

	if c.Shape == object.Mirror {
		staticsStart = c.Size
	}
	statics, end := place(c.Fields, true, staticsStart)
	c.StaticRefs, c.MirrorSize = statics.Count, raw.AlignUp(end, object.Alignment)
}

func newFields(arena *metaspace.Arena, c *meta.Class, injected [][2]string) []meta.Field {
	pool := c.Pool
	c.Fields = metaspace.Make[meta.Field](arena, len(pool.Fields)+len(injected))[:len(pool.Fields)]
	for i, info := range pool.Fields {
		c.Fields[i] = meta.Field{Name: pool.Utf8(info.Name), Descriptor: pool.Utf8(info.Descriptor), Class: c, Flags: info.Flags, Ordinal: uint16(i)}
		c.Fields[i].Stable = c.Is(meta.Privileged) && hasAnnotation(pool, info.Attributes, "Ljdk/internal/vm/annotation/Stable;")
	}
	for _, extra := range injected {
		if c.DeclaredField(extra[0]) == nil {
			c.Fields = append(c.Fields, meta.Field{Name: extra[0], Descriptor: extra[1], Class: c, Ordinal: uint16(len(c.Fields)), Injected: true})
		}
	}
	return c.Fields
}

// place gives offsets to the static or the instance fields. References come first, in one run. Primitives follow from
// large to small, and the smaller ones also fill the gaps that alignment leaves.
func place(fields []meta.Field, static bool, start uint32) (refs object.Run, end uint32) {
	type gap struct{ start, end uint32 }
	var gaps []gap
	end = start
	take := func(size uint32, mayFill bool) object.Offset {
		for i, g := range gaps {
			if at := raw.AlignUp(g.start, size); mayFill && at+size <= g.end {
				gaps[i].start = at + size
				return object.Offset(at)
			}
		}
		at := raw.AlignUp(end, size)
		if at > end {
			gaps = append(gaps, gap{end, at})
		}
		end = at + size
		return object.Offset(at)
	}
	for i := range fields {
		if f := &fields[i]; f.IsStatic() == static && f.Kind() == classfile.Reference {
			if f.Offset = take(object.RefSize, false); refs.Count == 0 {
				refs.Offset = f.Offset
			}
			refs.Count++
		}
	}
	for size := 8; size > 0; size /= 2 {
		for i := range fields {
			if f := &fields[i]; f.Offset == 0 && f.IsStatic() == static && f.Kind().Size() == size {
				f.Offset = take(uint32(size), true)
			}
		}
	}
	return refs, end
}

func appendRun(runs []object.Run, run object.Run) []object.Run {
	if n := len(runs); n > 0 && runs[n-1].Offset+object.Offset(runs[n-1].Count*object.RefSize) == run.Offset {
		runs[n-1].Count += run.Count
		return runs
	}
	return append(runs, run)
}

func hasAnnotation(pool *meta.Pool, attributes classfile.Attributes, descriptor string) bool {
	for found := range pool.AnnotationTypes(attributes) {
		if found == descriptor {
			return true
		}
	}
	return false
}
