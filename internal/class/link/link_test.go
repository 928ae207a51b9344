package link_test

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/classtest"
	"github.com/kopi-jvm/kopi/internal/class/link"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

func TestMain(m *testing.M) {
	if err := metaspace.Init(64 * raw.MiB); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var methodNames = []string{"a", "b"}

// staticsStart is the size of java.lang.Class.
var staticsStart uint32

// checkHierarchies runs a property on random classes and interfaces, in two packages and deeper than a display.
func checkHierarchies(t *testing.T, property func(*rapid.T, []*meta.Class)) {
	rapid.Check(t, func(r *rapid.T) {
		domain := meta.NewDomain(true)
		defer domain.Free()
		derive := func(file *classtest.Class, s link.Source) *meta.Class {
			s.File, s.Domain = file.Parse(t), domain
			r.Cleanup(func() { runtime.KeepAlive(s.File) }) // the class points into the file's bytes
			return link.Derive(&s)
		}
		root := derive(classtest.New(61, "java/lang/Object", ""), link.Source{})
		staticsStart = derive(classtest.New(61, "java/lang/Class", root.Name), link.Source{Super: root}).Size
		classes, interfaces := []*meta.Class{root}, []*meta.Class(nil)
		for i := range rapid.IntRange(8, 40).Draw(r, "types") {
			s := link.Source{Super: root, Package: rapid.Uint32Range(1, 2).Draw(r, "package")}
			isInterface := rapid.IntRange(0, 2).Draw(r, "sort") == 0
			if !isInterface {
				s.Super = classes[max(0, len(classes)-rapid.SampledFrom([]int{1, 1, 1, 2, 5}).Draw(r, "super"))]
			}
			file := classtest.New(61, fmt.Sprintf("p%d/T%d", s.Package, i), s.Super.Name)
			for _, iface := range interfaces {
				if rapid.IntRange(0, 4).Draw(r, "implements") == 4 {
					s.Interfaces, file.Interfaces = append(s.Interfaces, iface), append(file.Interfaces, file.Class(iface.Name))
				}
			}
			if addMembers(r, file, isInterface); isInterface {
				interfaces = append(interfaces, derive(file, s))
			} else {
				classes = append(classes, derive(file, s))
			}
		}
		property(r, slices.Concat(classes, interfaces))
	})
}

func addMembers(t *rapid.T, file *classtest.Class, isInterface bool) {
	const public, abstract, static = classfile.Public, classfile.Abstract, classfile.Static
	file.Flags = public | abstract | classfile.Interface
	choices := []classfile.Flags{public, public, public | abstract, public | static, classfile.Private}
	if !isInterface {
		file.Flags, choices = public|abstract|classfile.Super, append(choices, 0, 0, 0, classfile.Protected, abstract)
		descriptors := []string{"Z", "B", "S", "C", "I", "F", "J", "D", "[I", "Ljava/lang/Object;"}
		for i, descriptor := range rapid.SliceOfN(rapid.SampledFrom(descriptors), 0, 8).Draw(t, "fields") {
			file.AddField(rapid.SampledFrom([]classfile.Flags{0, 0, static}).Draw(t, "flags"), fmt.Sprint("f", i), descriptor)
		}
	}
	for _, name := range methodNames {
		switch flags := rapid.SampledFrom(choices).Draw(t, "flags"); {
		case rapid.Bool().Draw(t, "absent"):
		case flags.Has(abstract):
			file.AddMethod(flags, name, "()V")
		default:
			file.AddMethod(flags, name, "()V", file.Code(0, 1, classtest.Bytes(bytecode.Return), nil))
		}
	}
}

// supertypes follows only the declared links.
func supertypes(c *meta.Class, found map[*meta.Class]bool) map[*meta.Class]bool {
	if c != nil && !found[c] {
		found[c] = true
		for _, super := range append([]*meta.Class{c.Super}, c.Interfaces...) {
			supertypes(super, found)
		}
	}
	return found
}

func isSubtype(c, super *meta.Class) bool { return supertypes(c, map[*meta.Class]bool{})[super] }

func TestSubtypeTables(t *testing.T) {
	checkHierarchies(t, func(t *rapid.T, all []*meta.Class) {
		for _, c := range all {
			for _, other := range all {
				if got := c.IsSubtypeOf(other); got != isSubtype(c, other) {
					t.Fatalf("%v.IsSubtypeOf(%v) = %v", c, other, got)
				}
			}
		}
	})
}

func TestFieldsAreAlignedSeparateAndKnownToTheCollector(t *testing.T) {
	checkHierarchies(t, func(t *rapid.T, all []*meta.Class) {
		for _, c := range all {
			check := func(static bool, start, end uint32, runs []object.Run) {
				taken, refs := map[uint32]bool{}, map[object.Offset]bool{}
				for holder := range c.Ancestry() {
					for _, f := range holder.Fields {
						if f.IsStatic() != static || static && holder != c {
							continue
						}
						offset, size := uint32(f.Offset), uint32(f.Kind().Size())
						for at := offset; at < offset+size; at++ {
							if taken[at] || at < start || at >= end || offset%size != 0 {
								t.Fatalf("in %v, %v.%s of type %s is at %d", c, holder, f.Name, f.Descriptor, offset)
							}
							taken[at] = true
						}
						if f.Kind() == classfile.Reference {
							refs[f.Offset] = true
						}
					}
				}
				for _, run := range runs {
					for i := range run.Count {
						at := run.Offset + object.Offset(i*object.RefSize)
						if !refs[at] {
							t.Fatalf("%v has no reference at %d, or lists it twice", c, at)
						}
						delete(refs, at)
					}
				}
				if len(refs) > 0 || end%object.Alignment != 0 {
					t.Fatalf("%v has size %d, and the collector misses %v", c, end, refs)
				}
			}
			check(false, object.HeaderSize, c.Size, c.Refs)
			check(true, staticsStart, c.MirrorSize, []object.Run{{Offset: object.Offset(staticsStart), Count: c.StaticRefs}})
		}
	})
}

func isVirtual(m *meta.Method) bool {
	return m != nil && !m.Flags.Has(classfile.Private|classfile.Static)
}

// canOverride is JVMS 5.4.5, word for word.
func canOverride(m, inherited *meta.Method) bool {
	if !isVirtual(m) || !isVirtual(inherited) {
		return false
	}
	if inherited.Flags.Has(classfile.Public|classfile.Protected) || m.Class.Package == inherited.Class.Package {
		return true
	}
	for between := m.Class.Super; between != inherited.Class; between = between.Super {
		if middle := between.DeclaredMethod(m.Name(), "()V"); canOverride(m, middle) && canOverride(middle, inherited) {
			return true
		}
	}
	return false
}

// selected is JVMS 5.4.6. It returns nil if the call must fail.
func selected(c *meta.Class, resolved *meta.Method) *meta.Method {
	if resolved.Flags.Has(classfile.Private) {
		return resolved
	}
	for holder := range c.Ancestry() {
		if m := holder.DeclaredMethod(resolved.Name(), "()V"); canOverride(m, resolved) {
			if m.Flags.Has(classfile.Abstract) || resolved.Class.IsInterface() && !m.Flags.Has(classfile.Public) {
				return nil
			}
			return m
		}
	}
	var declared, concrete []*meta.Method
	for super := range supertypes(c, map[*meta.Class]bool{}) {
		if m := super.DeclaredMethod(resolved.Name(), "()V"); super.IsInterface() && isVirtual(m) {
			declared = append(declared, m)
		}
	}
	for _, m := range declared {
		hides := func(other *meta.Method) bool { return other != m && isSubtype(other.Class, m.Class) }
		if !m.Flags.Has(classfile.Abstract) && !slices.ContainsFunc(declared, hides) {
			concrete = append(concrete, m)
		}
	}
	if len(concrete) != 1 {
		return nil
	}
	return concrete[0]
}

func TestSelection(t *testing.T) {
	checkHierarchies(t, func(t *rapid.T, all []*meta.Class) {
		for _, c := range all {
			for _, holder := range all {
				for _, resolved := range holder.Methods {
					if c.IsInterface() || resolved.IsStatic() || !isSubtype(c, holder) {
						continue
					}
					got, err := link.Select(c, resolved)
					if want := selected(c, resolved); got != want || (err != nil) != (want == nil) {
						t.Fatalf("%v on a %v selects %v with error %v, want %v", resolved, c, got, err, want)
					}
				}
			}
		}
	})
}

func TestItablesHaveOnePlaceForEachMethod(t *testing.T) {
	checkHierarchies(t, func(t *rapid.T, all []*meta.Class) {
		for _, iface := range all {
			if !iface.IsInterface() {
				continue
			}
			taken := make([]bool, link.ItableIndex(iface, nil))
			for super := range supertypes(iface, map[*meta.Class]bool{}) {
				for _, m := range super.Methods {
					i := link.ItableIndex(iface, m)
					if i >= len(taken) || taken[i] {
						t.Fatalf("%v has place %d of %d in %v", m, i, len(taken), iface)
					}
					taken[i] = true
				}
			}
		}
	})
}

// A public method that a package-private one overrides can still be overridden from another package.
func TestOverridingPastANarrowerMethod(t *testing.T) {
	var chain []*meta.Class
	s := link.Source{Domain: meta.NewDomain(true)}
	defer s.Domain.Free()
	for i, flags := range []classfile.Flags{classfile.Public, 0, classfile.Public} {
		file := classtest.New(61, fmt.Sprint("T", i), "java/lang/Object")
		file.AddMethod(flags|classfile.Native, "a", "()V")
		s.File, s.Package = file.Parse(t), uint32(i/2)
		defer runtime.KeepAlive(s.File)
		s.Super = link.Derive(&s)
		chain = append(chain, s.Super)
	}
	for resolved, want := range []int{2, 1, 2} {
		if got, _ := link.Select(chain[2], chain[resolved].Methods[0]); got != chain[want].Methods[0] {
			t.Errorf("T%d.a selects %v, want that of T%d", resolved, got, want)
		}
	}
}

func TestVersionKeepsGenericRecordComponents(t *testing.T) {
	record := func(signature string) *classfile.File {
		c := classtest.New(classfile.Java17, "R", "java/lang/Record")
		c.Attributes = append(c.Attributes, c.Attribute("Record", uint16(1), c.Utf8("a"), c.Utf8("Ljava/lang/Object;"),
			uint16(1), c.Attribute("Signature", c.Utf8(signature))))
		return c.Parse(t)
	}
	c := &meta.Class{Pool: &meta.Pool{File: *record("TT;")}}
	if err := link.MatchVersion(c, record("TT;")); err != nil {
		t.Errorf("the same signature: %v", err)
	}
	if link.MatchVersion(c, record("TX;")) == nil {
		t.Error("another signature was accepted")
	}
}
