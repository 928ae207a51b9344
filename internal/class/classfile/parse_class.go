package classfile

func (p *Parser) classAttributes() {
	f := &p.f
	var hasHost, hasMembers, hasBootstraps bool
	f.Attributes = p.attributes(inClass, &f.Flags, func(a attribute, length uint32) {
		switch a {
		case attrSourceFile:
			p.expect(p.u2(), TagUtf8, "Invalid SourceFile attribute at constant pool index %d")
		case attrInnerClasses:
			p.innerClasses(length)
		case attrEnclosingMethod:
			p.enclosingMethod()
		case attrBootstrapMethods:
			hasBootstraps = true
			p.bootstrapMethods()
		case attrRecord:
			p.record()
		case attrNestHost:
			if hasHost = true; hasMembers {
				p.malformedf("Conflicting NestMembers and NestHost attributes")
			}
			if length != 2 {
				p.wrongLength(a, inClass, length)
			}
			p.expect(p.u2(), TagClass, "Nest-host class_info_index %d has bad constant type")
		case attrNestMembers:
			if hasMembers = true; hasHost {
				p.malformedf("Conflicting NestHost and NestMembers attributes")
			}
			p.classList("Nest member class_info_index %d has bad constant type")
		case attrPermittedSubclasses:
			if f.Flags.Has(Final) {
				p.failf("PermittedSubclasses attribute in final class file %s", p.name)
			}
			p.classList("Permitted subclass class_info_index %d has bad constant type")
		}
	})
	if p.bootstraps > 0 && !hasBootstraps {
		p.malformedf("Missing BootstrapMethods attribute")
	}
}

// JVMS 4.7.6
func (p *Parser) innerClasses(length uint32) {
	f := &p.f
	start := p.pos
	p.keys = p.keys[:0]
	for n := p.u2(); n > 0 && p.err == nil; n-- {
		inner, outer, name := p.u2(), p.u2(), p.u2()
		p.expect(inner, TagClass, "inner_class_info_index %d has bad constant type")
		if outer != 0 && isArray(f.ClassName(p.expect(outer, TagClass, "outer_class_info_index %d has bad constant type"))) {
			p.malformedf("Outer class is an array class")
		}
		if name != 0 {
			p.expect(name, TagUtf8, "inner_name_index %d has bad constant type")
		}
		if inner == outer {
			p.malformedf("Class is both outer and inner class")
		}
		flags := p.classFlags(innerFlags)
		p.keys = append(p.keys, uint64(inner)<<48|uint64(outer)<<32|uint64(name)<<16|uint64(flags))
	}
	if _, found := duplicateKey(p.keys); found && f.Major >= Java5 {
		p.malformedf("Duplicate entry in InnerClasses attribute")
	}
	f.innerClassesIgnored = p.contradictoryNesting()
	if f.Major < Java5 && p.err == nil { // old compilers got the length wrong
		p.pos = start
		p.skip(length)
	}
}

// contradictoryNesting reports whether the sorted InnerClasses entries in p.keys describe a class
// twice, or put a class inside itself.
func (p *Parser) contradictoryNesting() bool {
	outerOf := make(map[string]string)
	for i, key := range p.keys {
		if i > 0 && key>>48 == p.keys[i-1]>>48 {
			return true
		}
		if outer := uint16(key >> 32); outer != 0 {
			outerOf[p.f.ClassName(uint16(key>>48))] = p.f.ClassName(outer)
		}
	}
	for start := range outerOf {
		steps := 0
		for name := start; name != ""; name = outerOf[name] {
			if steps++; steps > len(outerOf)+1 {
				return true
			}
		}
		for name := start; name != ""; { // this chain ends, so it needn't be walked again
			next := outerOf[name]
			delete(outerOf, name)
			name = next
		}
	}
	return false
}

// JVMS 4.7.7
func (p *Parser) enclosingMethod() {
	switch class, method := p.u2(), p.u2(); {
	case class == 0:
		p.malformedf("Invalid class index in EnclosingMethod attribute")
	case p.f.Tag(class) != TagClass:
		p.malformedf("Invalid or out-of-bounds class index in EnclosingMethod attribute")
	case method != 0 && p.f.Tag(method) != TagNameAndType:
		p.malformedf("Invalid or out-of-bounds method index in EnclosingMethod attribute")
	}
}

// JVMS 4.7.23
func (p *Parser) bootstrapMethods() {
	f := &p.f
	f.bootstrapCount = p.u2()
	if int(f.bootstrapCount) < p.bootstraps {
		p.malformedf("Short length on BootstrapMethods")
	}
	stride := f.bootstrapStride()
	for i := uint16(0); i < f.bootstrapCount && p.err == nil; i++ {
		if i%stride == 0 {
			f.bootstrapMarks[i/stride] = p.pos
		}
		p.expect(p.u2(), TagMethodHandle, "bootstrap_method_index %d has bad constant type")
		for n := p.u2(); n > 0 && p.err == nil; n-- {
			if argument := p.u2(); !f.Tag(argument).Loadable() {
				p.malformedf("argument_index %d has bad constant type", argument)
			}
		}
	}
}

// JVMS 4.7.30
func (p *Parser) record() {
	for n := p.u2(); n > 0 && p.err == nil; n-- {
		name := p.expect(p.u2(), TagUtf8, "Invalid constant pool index %d for name in Record attribute")
		p.checkFieldName(name)
		p.checkFieldDescriptor(name, p.expect(p.u2(), TagUtf8, "Invalid constant pool index %d for descriptor in Record attribute"))
		p.attributes(inComponent, nil, nil)
	}
}
