package classfile

import (
	"encoding/binary"
	"strings"
)

// JVMS 4.4
func (p *Parser) pool() {
	count := int(p.u2())
	if count == 0 {
		p.malformedf("Illegal constant pool size 0")
	}
	p.f.Pool = zeroed(p.f.Pool, count)
	p.indexPool()
	// The flags decide which error a module descriptor gets.
	if !p.strict || p.err != nil || p.moduleOnly != 0 {
		return
	}
	p.passed = zeroed(p.passed, count)
	for i := range uint16(count) {
		p.checkReferences(i)
	}
	for i := uint16(1); int(i) < count && p.err == nil; i++ {
		p.checkContents(i)
	}
}

// indexPool records where each constant starts. It records only whole constants.
func (p *Parser) indexPool() {
	data, pool, pos := p.f.Bytes, p.f.Pool, int(p.pos)
	for i := 1; i < len(pool); i++ {
		if pos+3 > len(data) {
			p.truncated()
			return
		}
		tag := Tag(data[pos])
		end := pos + 3
		if tag == TagUtf8 {
			end += int(binary.BigEndian.Uint16(data[pos+1:]))
		} else if int(tag) < len(tags) && tags[tag].size != 0 && p.f.Major >= uint16(tags[tag].since) {
			end = pos + int(tags[tag].size)
		} else {
			p.badTag(tag)
			return
		}
		if end > len(data) {
			p.truncated()
			return
		}
		pool[i] = uint32(pos)
		switch tag {
		case TagUtf8:
			if p.strict && !validUTF(data[pos+3:end], p.f.Major < Java4) {
				p.malformedf("Illegal UTF8 string in constant pool")
				return
			}
		case TagLong, TagDouble:
			if i++; i == len(pool) {
				p.malformedf("Invalid constant pool entry %d", i-1)
				return
			}
		case TagDynamic, TagInvokeDynamic:
			p.bootstraps = max(p.bootstraps, int(binary.BigEndian.Uint16(data[pos+1:]))+1)
		case TagModule, TagPackage:
			if p.moduleOnly == 0 {
				p.moduleOnly = tag
			}
		}
		pos = end
	}
	p.pos = uint32(pos)
}

func (p *Parser) badTag(tag Tag) {
	if TagMethodHandle <= tag && tag <= TagInvokeDynamic {
		p.malformedf("Class file version does not support constant tag %d", tag)
	}
	p.malformedf("Unknown constant tag %d", tag)
}

// checkReferences checks that constant i refers to constants of the right kinds.
func (p *Parser) checkReferences(i uint16) {
	const invalid = "Invalid constant pool index %d"
	f := &p.f
	body := f.Pool[i] + 1
	switch f.Tag(i) {
	case TagClass, TagString, TagMethodType:
		p.expect(f.u2(body), TagUtf8, invalid)
	case TagNameAndType:
		p.expect(f.u2(body), TagUtf8, invalid)
		p.expect(f.u2(body+2), TagUtf8, invalid)
	case TagFieldref, TagMethodref, TagInterfaceMethodref:
		p.expect(f.u2(body), TagClass, invalid)
		p.expect(f.u2(body+2), TagNameAndType, invalid)
	case TagDynamic, TagInvokeDynamic:
		p.expect(f.u2(body+2), TagNameAndType, invalid)
	case TagMethodHandle:
		kind, member := f.MethodHandle(i)
		tag := f.Tag(member)
		want, what := TagMethodref, "a method"
		switch {
		case member == 0 || int(member) >= len(f.Pool):
			p.malformedf(invalid, member)
		case kind < RefGetField || kind > RefInvokeInterface:
			p.malformedf("Bad method handle kind at constant pool index %d", i)
		case kind <= RefPutStatic:
			want, what = TagFieldref, "a field"
		case kind == RefInvokeInterface,
			(kind == RefInvokeStatic || kind == RefInvokeSpecial) && tag == TagInterfaceMethodref && f.Major >= Java8:
			want, what = TagInterfaceMethodref, "an interface method"
		}
		if tag != want {
			p.failf(invalid+" in class file %s (not %s)", member, p.name, what)
		}
	}
}

// checkContents checks the names and descriptors that constant i leads to.
func (p *Parser) checkContents(i uint16) {
	f := &p.f
	switch tag := f.Tag(i); tag {
	case TagClass:
		if name := f.u2(f.Pool[i] + 1); p.firstTime(name, asClassName) && !ValidClassName(f.Utf8(name)) {
			if isArray(f.Utf8(name)) {
				p.descriptorDetail(fieldDescriptorFlaw(f.Utf8(name)))
			}
			p.malformedf(`Illegal class name "%s"`, f.Utf8(name))
		}
	case TagMethodType:
		p.checkMethodDescriptor("type", f.u2(f.Pool[i]+1))
	case TagNameAndType:
		name, descriptor := f.NameAndTypeIndexes(i)
		for _, j := range [...]uint16{descriptor, name} {
			if f.Utf8(j) == "" {
				p.failf("Illegal zero length constant pool entry at %d in class %s", j, p.name)
			}
		}
		if isMethodDescriptor(f.Utf8(descriptor)) {
			p.checkMethodName(name)
			p.checkMethodDescriptor(f.Utf8(name), descriptor)
		} else {
			p.checkFieldName(name)
			p.checkFieldDescriptor(name, descriptor)
		}
	case TagFieldref, TagMethodref, TagInterfaceMethodref, TagDynamic, TagInvokeDynamic:
		p.checkMember(i, tag)
	case TagMethodHandle:
		kind, member := f.MethodHandle(i)
		name, _ := f.NameAndTypeIndexes(f.NameAndTypeOf(member))
		constructor := f.Utf8(name) == "<init>"
		if kind == RefNewInvokeSpecial && !constructor {
			p.malformedf("Bad constructor name at constant pool index %d", name)
		}
		if RefInvokeVirtual <= kind && kind <= RefInvokeSpecial && constructor {
			p.malformedf("Bad method name at constant pool index %d", name)
		}
	}
}

func isMethodDescriptor(s string) bool { return strings.HasPrefix(s, "(") }

func (p *Parser) checkMember(i uint16, tag Tag) {
	nameIndex, descriptorIndex := p.f.NameAndTypeIndexes(p.f.NameAndTypeOf(i))
	name, descriptor := p.f.Utf8(nameIndex), p.f.Utf8(descriptorIndex)
	what := "Method"
	switch tag {
	case TagFieldref:
		what = "Field"
	case TagDynamic:
		what = "CONSTANT_Dynamic"
	}
	if isMethodDescriptor(descriptor) != (what == "Method") {
		p.illegalSignature(what, name, descriptor)
	}
	if tag == TagMethodref && strings.HasPrefix(name, "<") {
		if name != "<init>" {
			p.malformedf("Bad method name at constant pool index %d", nameIndex)
		}
		if !strings.HasSuffix(descriptor, "V") {
			p.illegalSignature(what, name, descriptor)
		}
	}
}

// A check is a role in which a Utf8 constant can be valid.
type check uint8

const (
	asClassName check = 1 << iota
	asFieldName
	asMethodName
	asFieldDescriptor
	asMethodDescriptor
)

// firstTime reports whether Utf8 constant i still needs a check, so that each is scanned once.
func (p *Parser) firstTime(i uint16, c check) bool {
	if !p.strict || p.err != nil || p.passed[i]&c != 0 {
		return false
	}
	p.passed[i] |= c
	return true
}

func (p *Parser) checkFieldName(i uint16) {
	if p.firstTime(i, asFieldName) && !validFieldName(p.f.Utf8(i)) {
		p.failf(`Illegal field name "%s" in class %s`, p.f.Utf8(i), p.name)
	}
}

func (p *Parser) checkMethodName(i uint16) {
	if p.firstTime(i, asMethodName) && !validMethodName(p.f.Utf8(i)) {
		p.failf(`Illegal method name "%s" in class %s`, p.f.Utf8(i), p.name)
	}
}

func (p *Parser) checkFieldDescriptor(name, i uint16) {
	if !p.firstTime(i, asFieldDescriptor) {
		return
	}
	if f := fieldDescriptorFlaw(p.f.Utf8(i)); f != flawless {
		p.descriptorDetail(f)
		p.illegalSignature("Field", p.f.Utf8(name), p.f.Utf8(i))
	}
}

func (p *Parser) checkMethodDescriptor(name string, i uint16) {
	if !p.firstTime(i, asMethodDescriptor) {
		return
	}
	if f := methodDescriptorFlaw(p.f.Utf8(i)); f != flawless {
		p.descriptorDetail(f)
		p.illegalSignature("Method", name, p.f.Utf8(i))
	}
}

// descriptorDetail fails for the flaws that have a message of their own.
func (p *Parser) descriptorDetail(f flaw) {
	switch f {
	case badClassName:
		p.malformedf("Class name is empty or contains illegal character in descriptor")
	case tooManyDimensions:
		p.malformedf("Array type descriptor has more than %d dimensions", MaxDimensions)
	}
}

func (p *Parser) illegalSignature(what, name, descriptor string) {
	p.failf(`%s "%s" in class %s has illegal signature "%s"`, what, name, p.name, descriptor)
}
