package load

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/link"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// Definition is a request to make a class from bytes.
type Definition struct {
	Name             string // the expected internal name, or ""
	Bytes            []byte // not in the Java heap
	Mapped           bool   // the bytes never change or go away, so they needn't be copied
	Source           string // where they came from, for -verbose:class
	ProtectionDomain handle.Handle

	Transformed bool   // an agent has replaced the bytes
	Original    []byte // what a retransformation starts from, if that is not Bytes

	Hidden     bool
	Strong     bool        // a hidden class that lives as long as its loader
	Privileged bool        // a hidden class in which the JDK's internal annotations count
	NestHost   *meta.Class // of a hidden class that joins a nest
	ClassData  handle.Handle
}

// metadataPerByte is about how much Metaspace a byte of a class file takes.
const metadataPerByte = 3

var (
	parsers     = sync.Pool{New: func() any { return new(classfile.Parser) }}
	hiddenCount atomic.Uint64
)

// BeforeSubclass is set by the engine. It runs for each new class before any other thread can find it.
var BeforeSubclass = func(*thread.Thread, *meta.Class) {}

// Define makes a class with l as its defining loader (JVMS 5.3.5).
func (l *Loader) Define(t *thread.Thread, d *Definition) (*meta.Class, error) {
	defer endDefining(t, startDefining(t))
	if !d.Hidden {
		defer l.lock(t)()
		if transform := transformer.Load(); transform != nil {
			(*transform)(t, l, d)
		}
	}
	kept := l.keptFile(d.Name, d)
	var file classfile.File
	if kept != nil {
		file = kept.Pool.File
	} else {
		parser := parsers.Get().(*classfile.Parser)
		defer parsers.Put(parser)
		var err error
		if file, err = l.parse(parser, d); err != nil {
			return nil, err
		}
		if d.Name == "" {
			kept = l.keptFile(file.Name(), d)
		}
	}
	var name string
	var supertypes []string
	if kept != nil {
		name, supertypes = kept.Class.Name, kept.Supertypes
	} else {
		name, supertypes = file.Name(), file.Supertypes()
	}
	source := link.Source{File: &file, Domain: l.Domain, Loader: l.Domain.ID}
	if err := l.loadSupertypes(t, &source, name, supertypes, d.ProtectionDomain); err != nil {
		return nil, err
	}
	if err := NeedMetaspace(t, metadataPerByte*len(file.Bytes)+len(d.Original)); err != nil {
		return nil, err
	}
	if l.Privileged || d.Privileged {
		source.Traits |= meta.Privileged
	}
	if d.Hidden {
		source.Traits |= meta.HiddenClass
		if !d.Strong {
			source.Domain = meta.NewDomain(false)
			defer pin(source.Domain)()
		}
	}
	source.Package = l.packageFor(meta.PackageOf(name)).number
	c := l.adopt(t, kept, &source)
	switch {
	case c == nil:
		if !d.Mapped || d.Hidden {
			file.Bytes = metaspace.Clone(&source.Domain.Arena, file.Bytes)
		}
		c = link.Derive(&source)
		c.Pool.Source = l.keepSource(d)
	case c.IsLive():
		return c, nil
	default:
		defer c.Life.CompareAndSwap(meta.Taken, meta.Spent)
		if kept == nil || kept.Origin == meta.FromFile && !isItself(kept, d.Bytes) {
			c.Pool.Source = l.keepSource(d)
		}
	}
	return l.complete(t, c, d)
}

// complete checks a new class against its supertypes, gives it a mirror, and makes it known.
func (l *Loader) complete(t *thread.Thread, c *meta.Class, d *Definition) (*meta.Class, error) {
	if d.Original != nil {
		c.Pool.Original = metaspace.Clone(&c.Domain().Arena, d.Original)
	}
	if !config.Finalization {
		c.Traits &^= meta.Finalizable
	}
	if !l.trusted() {
		if err := checkSupertypes(c); err != nil {
			return nil, err
		}
		c.Pool.Checked = true
	}
	BeforeSubclass(t, c)
	if d.NestHost != nil {
		c.NestHost.Store(d.NestHost)
		c.Domain().Keep(d.NestHost)
	}
	if err := giveMirror(t, c, l, d); err != nil {
		return nil, err
	}
	if d.Hidden {
		mu.Lock()
		register(c)
		mu.Unlock()
	} else if winner, err := l.record(c, true); winner != c {
		return winner, err
	}
	if config.VerboseClass != nil {
		config.VerboseClass(c, d.Source)
	}
	return c, nil
}

// keepSource returns a definition's source as a string of the loader's arena.
func (l *Loader) keepSource(d *Definition) string {
	if d.Hidden {
		return ""
	}
	mu.Lock()
	defer mu.Unlock()
	if l.sources[d.Source] == "" {
		source := metaspace.String(&l.Domain.Arena, d.Source)
		l.sources[source] = source
	}
	return l.sources[d.Source]
}

// trusted reports whether the loader's classes go unverified.
func (l *Loader) trusted() bool {
	if l == Boot {
		return !config.VerifyLocal
	}
	return !config.VerifyRemote
}

// NewestMajor returns the newest major version of class files that the JDK knows.
func NewestMajor() uint16 { return uint16(lang.Feature + classfile.Java1 - 1) }

func parseOptions(name string, trusted bool) classfile.Options {
	return classfile.Options{Trusted: trusted, MaxMajor: NewestMajor(), Preview: config.Preview, Name: name}
}

func (l *Loader) parse(parser *classfile.Parser, d *Definition) (classfile.File, error) {
	options := parseOptions(d.Name, l.trusted() && !d.Transformed)
	file, err := parser.Parse(d.Bytes, options)
	if err != nil {
		return file, AsJavaError(err)
	}
	name := file.Name()
	switch {
	case d.Hidden:
		if d.Name != "" {
			name = d.Name
		}
		if len(file.Pool) == 0xffff {
			return file, throw.ClassFormat.Newf("Constant pool of hidden class %s is full", name)
		}
		name = fmt.Sprintf("%s+0x%016x", name, hiddenCount.Add(object.ClassAlignment))
		if len(name) > math.MaxUint16 { // JVMS 4.4.7
			return file, throw.ClassFormat.Newf("Name of hidden class exceeds maximum length of %d", math.MaxUint16)
		}
		options.Trusted = true
		file, err = parser.Parse(renamed(&file, name), options)
	case d.Name != "" && d.Name != name:
		if lang.Feature < 21 {
			return file, throw.NoClassDefFound.Newf("%s (wrong name: %s)", name, d.Name)
		}
		return file, throw.NoClassDefFound.Newf("%s (wrong name: %s)", d.Name, name)
	}
	if !l.Privileged && strings.HasPrefix(name, "java/") {
		return file, throw.Security.Newf("Class loader (instance of): %s tried to load prohibited package name: %s", l, classfile.ExternalName(meta.PackageOf(name)))
	}
	return file, AsJavaError(err)
}

// renamed returns a class's bytes with a new constant, at the end of the pool, as its own name.
func renamed(file *classfile.File, name string) []byte {
	const countOffset = 8
	end := file.PoolEnd()
	bytes := slices.Concat(file.Bytes[:end], binary.BigEndian.AppendUint16([]byte{byte(classfile.TagUtf8)}, uint16(len(name))), []byte(name), file.Bytes[end:])
	binary.BigEndian.PutUint16(bytes[countOffset:], uint16(len(file.Pool)+1))
	binary.BigEndian.PutUint16(bytes[file.Pool[file.This]+1:], uint16(len(file.Pool)))
	return bytes
}

// AsJavaError turns an error of the parser or verifier into the exception that it names.
func AsJavaError(err error) error {
	if e, ok := errors.AsType[*classfile.Error](err); ok {
		return throw.Class(e.Class).New(e.Message)
	}
	return err
}

// deriving holds the classes whose supertypes are being loaded, to find circles.
var deriving = map[derivation]bool{}

type derivation struct {
	thread *thread.Thread
	loader *Loader
	name   string
}

func (l *Loader) loadSupertypes(t *thread.Thread, s *link.Source, subtype string, names []string, domain handle.Handle) (err error) {
	key, name := derivation{t, l, subtype}, classfile.ExternalName
	if slices.ContainsFunc(names, func(name string) bool { return l.Loaded(name) == nil }) {
		mu.Lock()
		circular := deriving[key]
		deriving[key] = true
		mu.Unlock()
		if circular {
			return throw.ClassCircularity.New(strings.Clone(key.name))
		}
		defer func() {
			mu.Lock()
			delete(deriving, key)
			mu.Unlock()
		}()
	}
	find := func(supertype string) (*meta.Class, error) {
		c, err := l.findSupertype(t, subtype, supertype)
		if err != nil {
			return nil, err
		}
		return c, l.CheckPackageAccess(t, c, domain)
	}
	for _, supertype := range names[:len(names)-int(min(s.File.Super, 1))] {
		iface, err := find(supertype)
		if err != nil {
			return err
		}
		if !iface.IsInterface() {
			return throw.IncompatibleClassChange.Newf("class %s can not implement %s, because it is not an interface (%s)", name(key.name), iface, Describe(iface, false))
		}
		s.Interfaces = append(s.Interfaces, iface)
	}
	if s.File.Super == 0 {
		return nil
	}
	if s.Super, err = find(names[len(names)-1]); err != nil {
		return err
	}
	if s.Super.IsInterface() {
		return throw.IncompatibleClassChange.Newf("class %s has interface %s as super class", name(key.name), s.Super)
	}
	if s.Super.Flags.Has(classfile.Final) {
		return throw.IncompatibleClassChange.Newf("class %s cannot inherit from final class %s", name(key.name), s.Super)
	}
	return nil
}

// awaitedSupertypes holds the supertype that is being loaded for each class that some thread derives.
var awaitedSupertypes = map[constraintKey]string{}

// findSupertype finds a circle without asking the loader, which may know nothing of a class that it is only just
// defining (JVMS 5.3.5). If other threads derive a part of the circle, asking would deadlock on the loader's locks.
func (l *Loader) findSupertype(t *thread.Thread, subtype, name string) (*meta.Class, error) {
	if c := l.Loaded(name); c != nil {
		return c, nil
	}
	key, circular := constraintKey{l, subtype}, false
	mu.Lock()
	awaitedSupertypes[key] = name
	for next, left := name, len(awaitedSupertypes); next != "" && left >= 0 && !circular; left-- {
		circular, next = deriving[derivation{t, l, next}], awaitedSupertypes[constraintKey{l, next}]
	}
	mu.Unlock()
	defer func() {
		mu.Lock()
		delete(awaitedSupertypes, key)
		mu.Unlock()
	}()
	if circular {
		return nil, throw.ClassCircularity.New(strings.Clone(name))
	}
	return l.Find(t, name)
}

func checkSupertypes(c *meta.Class) error {
	if c.Super == nil {
		return nil
	}
	for _, super := range append([]*meta.Class{c.Super}, c.Interfaces...) {
		if err := checkPermitted(super, c); err != nil {
			return err
		}
		if ok, why := classAccess(c, super); !ok {
			noun, check := "superclass", "superclass access"
			if super.IsInterface() {
				noun, check = "superinterface", "superinterface"
			} else if super.Flags.Has(classfile.Abstract) {
				noun = "abstract superclass"
			}
			if why != "" {
				return throw.IllegalAccess.Newf("%s check failed: %s", check, why)
			}
			return throw.IllegalAccess.Newf("class %s cannot access its %s %s (%s)", c, noun, super, DescribeBoth(c, super))
		}
	}
	if c.Kept != nil && c.Kept.Checked {
		return nil
	}
	if m := link.OverriddenFinal(c); m != nil {
		return throw.IncompatibleClassChange.Newf("class %s overrides final method %s.%s%s", c, m.Class, m.Name(), m.Descriptor())
	}
	return nil
}

// checkPermitted returns an error unless c may extend a class that may be sealed (JVMS 5.3.5).
func checkPermitted(super, c *meta.Class) error {
	if k := super.Summary(); k != nil && !k.IsSealed {
		return nil
	}
	permitted, sealed := super.Pool.PermittedSubclasses()
	if !sealed {
		return nil
	}
	var why string
	switch {
	case ModuleOf(super) != ModuleOf(c):
		why = fmt.Sprintf("same module check: subclass %s is in module '%s' with loader %s, and sealed class %s is in module '%s' with loader %s",
			c, cmp.Or(ModuleOf(c).Name, "unnamed module"), LoaderOf(c), super, cmp.Or(ModuleOf(super).Name, "unnamed module"), LoaderOf(super))
	case !c.Flags.Has(classfile.Public) && !c.SamePackage(super):
		why = fmt.Sprintf("same package check: non-public subclass %s is in package '%s' with classloader %s, and sealed class %s is in package '%s' with classloader %s",
			c, cmp.Or(meta.PackageOf(c.Name), "unnamed"), LoaderOf(c), super, cmp.Or(meta.PackageOf(super.Name), "unnamed"), LoaderOf(super))
	case !slices.ContainsFunc(permitted, func(i uint16) bool { return super.Pool.ClassName(i) == c.Name }):
		why = fmt.Sprintf("listed permitted subclass check: class %s is not a permitted subclass of %s", c, super)
	default:
		return nil
	}
	switch {
	case lang.Feature >= 25:
		return throw.IncompatibleClassChange.New("Failed " + why)
	case !super.IsInterface():
		return throw.IncompatibleClassChange.Newf("class %s cannot inherit from sealed class %s", c, super)
	case c.IsInterface():
		return throw.IncompatibleClassChange.Newf("class %s cannot extend sealed interface %s", c, super)
	default:
		return throw.IncompatibleClassChange.Newf("class %s cannot implement sealed interface %s", c, super)
	}
}

var addClass = sync.OnceValue(func() *meta.Method {
	return lang.Classes.ClassLoader.DeclaredMethod("addClass", "(Ljava/lang/Class;)V")
})

// giveMirror also prepares the class (JVMS 5.4.2). The first classes get their mirrors once java.lang.Class is loaded.
func giveMirror(t *thread.Thread, c *meta.Class, l *Loader, d *Definition) error {
	if lang.Classes.Class == nil {
		return nil
	}
	if err := lang.NewMirror(t, c, l.Object, ModuleOf(c).Object); err != nil {
		return err
	}
	lang.MirrorProtectionDomain.Set(c.Mirror.Ref(), d.ProtectionDomain.Ref())
	lang.MirrorClassData.Set(c.Mirror.Ref(), d.ClassData.Ref())
	if l != Boot && !d.Hidden {
		// The loader's own list is how the library knows that it has defined a class.
		_, err := lang.Call(t, addClass(), thread.Object(l.Object), thread.Object(c.Mirror))
		return err
	}
	return nil
}

// ArrayOf returns the class of arrays of a type (JVMS 5.3.3).
func ArrayOf(t *thread.Thread, element *meta.Class) (*meta.Class, error) {
	if c := element.Array.Load(); c != nil {
		return c, nil
	}
	if element.Primitive == classfile.Void || strings.LastIndexByte(element.Name, '[')+1 >= classfile.MaxDimensions {
		return nil, throw.IllegalArgument.Bare()
	}
	parent, others := lang.Classes.Object, []*meta.Class{lang.Classes.Cloneable, lang.Classes.Serializable}
	for _, super := range link.Secondaries(element) {
		if super != element {
			array, err := ArrayOf(t, super)
			if err != nil {
				return nil, err
			}
			others = append(others, array)
		}
	}
	for _, primary := range slices.Backward(element.Display[:]) {
		if super := primary.Get(); super != nil && super != element {
			var err error
			if parent, err = ArrayOf(t, super); err != nil {
				return nil, err
			}
			break
		}
	}
	c := adoptArray(element, parent, others)
	if c == nil {
		c = link.Array(element, lang.Classes.Object, parent, others)
	}
	if err := lang.NewMirror(t, c, LoaderOf(c).Object, ModuleOf(c).Object); err != nil {
		return nil, err
	}
	if element.Array.CompareAndSwap(nil, c) {
		c.Life.Store(meta.Live)
	}
	return element.Array.Load(), nil
}
