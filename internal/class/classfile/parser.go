package classfile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Options control parsing.
type Options struct {
	// Trusted skips all checks but those that keep reads in bounds. It is for the JDK's own classes.
	Trusted  bool
	MaxMajor uint16 // the newest major version to accept; 0 means Latest
	Preview  bool   // whether preview features are enabled
	Name     string // the expected name, for messages only
}

// A Parser parses class files, reusing its buffers. The zero value is ready to use.
type Parser struct {
	f      File
	pos    uint32
	strict bool
	name   string // of the class, for messages
	// err is the first failure. After it the input is at its end and reads give 0, so loops run out.
	err *Error

	passed       []check  // for each Utf8 constant, the checks that it has passed
	keys         []uint64 // scratch for finding duplicates
	typedLocals  []uint64 // the keys of the current method's LocalVariableTypeTable entries
	bootstraps   int      // how many bootstrap methods the pool needs
	moduleOnly   Tag      // the first Module or Package constant
	argumentSize int      // of the current method, in slots
}

// Parse parses one class file. The File refers to data, and an error is an *Error.
func Parse(data []byte, o Options) (File, error) {
	var p Parser
	return p.Parse(data, o)
}

// Parse parses a class file. The File refers to data, and is valid until the next call.
// An error is an *Error.
func (p *Parser) Parse(data []byte, o Options) (File, error) {
	p.f = File{Bytes: data, Pool: p.f.Pool[:0], Fields: p.f.Fields[:0], Methods: p.f.Methods[:0]}
	p.pos, p.strict, p.name, p.err = 0, !o.Trusted, cmp.Or(o.Name, "<Unknown>"), nil
	p.bootstraps, p.moduleOnly = 0, 0
	if len(data) > math.MaxInt32 {
		return File{}, &Error{ClassFormatError, "Class file " + p.name + " is too large"}
	}
	p.header(o)
	p.pool()
	p.class()
	p.interfaces()
	p.fields()
	p.methods()
	p.classAttributes()
	if int(p.pos) != len(data) {
		p.failf("Extra bytes at the end of class file %s", p.name)
	}
	if p.f.Flags.Has(Interface) && p.f.Super != 0 && p.f.SuperName() != ObjectName {
		p.malformedf("Interfaces must have java.lang.Object as superclass")
	}
	if p.err != nil {
		return File{}, p.err
	}
	return p.f, nil
}

func (p *Parser) throwf(class, format string, args ...any) {
	if p.err == nil {
		p.err = &Error{class, fmt.Sprintf(format, args...)}
	}
	p.pos = uint32(len(p.f.Bytes))
}

func (p *Parser) failf(format string, args ...any) { p.throwf(ClassFormatError, format, args...) }

// malformedf fails with the ending that most messages share.
func (p *Parser) malformedf(format string, args ...any) {
	p.failf("%s in class file %s", fmt.Sprintf(format, args...), p.name)
}

func (p *Parser) truncated() { p.failf("Truncated class file") }

// skip passes over n bytes, if they are there.
func (p *Parser) skip(n uint32) bool {
	if n > uint32(len(p.f.Bytes))-p.pos {
		p.truncated()
		return false
	}
	p.pos += n
	return true
}

func (p *Parser) u2() uint16 {
	if !p.skip(2) {
		return 0
	}
	return p.f.u2(p.pos - 2)
}

func (p *Parser) u4() uint32 {
	if !p.skip(4) {
		return 0
	}
	return p.f.u4(p.pos - 4)
}

// expect checks the kind of a constant. The format has one verb, for the index.
func (p *Parser) expect(i uint16, tag Tag, format string) uint16 {
	if p.strict && p.f.Tag(i) != tag {
		p.malformedf(format, i)
	}
	return i
}

// JVMS 4.1
func (p *Parser) header(o Options) {
	magic := p.u4()
	minor, major := p.u2(), p.u2()
	p.f.Minor, p.f.Major = minor, major
	if magic != 0xcafebabe {
		p.malformedf("Incompatible magic value %d", magic)
	}
	newest := cmp.Or(o.MaxMajor, Latest)
	unsupported := func(before, after string) {
		p.throwf(UnsupportedClassVersionError, "%s (class file version %d.%d)%s", before, major, minor, after)
	}
	switch {
	case major < Java1:
		unsupported(p.name, " was compiled with an invalid major version")
	case major > newest:
		unsupported(p.name+" has been compiled by a more recent version of the Java Runtime",
			fmt.Sprintf(", this version of the Java Runtime only recognizes class file versions up to %d.0", newest))
	case major < Java12 || minor == 0:
	case minor != PreviewMinor:
		unsupported(p.name, " was compiled with an invalid non-zero minor version")
	case major != newest:
		unsupported(p.name, fmt.Sprintf(" was compiled with preview features that are unsupported. "+
			"This version of the Java Runtime only recognizes preview features for class file version %d.%d", newest, PreviewMinor))
	case !o.Preview:
		unsupported("Preview features are not enabled for "+p.name, ". Try running with '--enable-preview'")
	}
}

// classFlags reads the flags of the class itself or of an InnerClasses entry.
func (p *Parser) classFlags(known Flags) Flags {
	flags := normalClassFlags(Flags(p.u2()), known, p.f.Major)
	if flags.Has(Module) {
		p.throwf(NoClassDefFoundError, "%s is not a class because access_flag ACC_MODULE is set", p.name)
	}
	if p.strict && !legalClassFlags(flags, p.f.Major) {
		p.failf("Illegal class modifiers in class %s: 0x%X", p.name, flags)
	}
	return flags
}

func (p *Parser) class() {
	f := &p.f
	f.Flags = p.classFlags(classFlags)
	if p.moduleOnly != 0 {
		p.malformedf("Unknown constant tag %d", p.moduleOnly)
	}
	f.This, f.Super = p.u2(), p.u2()
	if f.Tag(f.This) != TagClass {
		p.malformedf("Invalid this class index %d in constant pool", f.This)
	}
	if isArray(f.Name()) {
		p.malformedf("Bad class name")
	}
	p.name = f.Name()
	if f.Tag(f.Super) != TagClass && (f.Super != 0 || p.name != ObjectName) {
		p.malformedf("Invalid superclass index %d", f.Super)
	}
	if isArray(f.SuperName()) {
		p.malformedf("Bad superclass name")
	}
}

func isArray(className string) bool { return strings.HasPrefix(className, "[") }

func (p *Parser) interfaces() {
	f := &p.f
	f.interfaces = p.pos
	p.keys = p.keys[:0]
	for range p.u2() {
		i := p.expect(p.u2(), TagClass, "Interface name has bad constant pool index %d")
		if p.strict && isArray(f.ClassName(i)) {
			p.malformedf("Bad interface name")
		}
		p.addName(f.operand(i, TagClass, TagClass, 0), 0)
	}
	if name, _, found := p.duplicateName(); found {
		p.malformedf(`Duplicate interface name "%s"`, name)
	}
	if f.Super == 0 && len(p.keys) > 0 {
		p.malformedf("java.lang.Object cannot implement an interface")
	}
}

// addName records two Utf8 constants for duplicateName.
func (p *Parser) addName(name, descriptor uint16) {
	if p.strict {
		p.keys = append(p.keys, uint64(name)<<16|uint64(descriptor))
	}
}

// duplicateName finds a pair that was added twice. It compares text, since a pool may repeat itself.
func (p *Parser) duplicateName() (name, descriptor string, found bool) {
	compare := func(a, b uint64) int {
		if c := strings.Compare(p.f.Utf8(uint16(a>>16)), p.f.Utf8(uint16(b>>16))); c != 0 {
			return c
		}
		return strings.Compare(p.f.Utf8(uint16(a)), p.f.Utf8(uint16(b)))
	}
	slices.SortFunc(p.keys, compare)
	for i := 1; i < len(p.keys); i++ {
		if k := p.keys[i]; compare(p.keys[i-1], k) == 0 {
			return p.f.Utf8(uint16(k >> 16)), p.f.Utf8(uint16(k)), true
		}
	}
	return "", "", false
}

// duplicateKey sorts keys and finds one that is there twice.
func duplicateKey(keys []uint64) (uint64, bool) {
	slices.Sort(keys)
	for i := 1; i < len(keys); i++ {
		if keys[i-1] == keys[i] {
			return keys[i], true
		}
	}
	return 0, false
}

// zeroed returns n zero elements, in s if it has the room.
func zeroed[T any](s []T, n int) []T { return append(s[:0], make([]T, n)...) }
