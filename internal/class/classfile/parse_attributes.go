package classfile

import "strings"

// A place is where an attribute stands, as one bit of a set.
type place uint8

const (
	inClass place = 1 << iota
	inField
	inStaticField
	inMethod
	inCode
	inComponent

	inAnyField    = inField | inStaticField
	inMarkable    = inClass | inAnyField | inMethod
	inDeclaration = inMarkable | inComponent
)

// placeWords holds what messages say about one place.
type placeWords struct {
	noun, suffix                     string
	badName, signatureLen, signature string // formats with one verb
}

func (w place) words() placeWords {
	const signature = "Invalid Signature attribute at constant pool index %d"
	switch w {
	case inClass:
		return placeWords{"classfile", "", "Attribute name has bad constant pool index %d",
			"Wrong Signature attribute length %d", "Invalid constant pool index %d in Signature attribute"}
	case inMethod:
		return placeWords{"method", " for method", "Invalid method attribute name index %d",
			"Invalid Signature attribute length %d", signature}
	case inCode:
		return placeWords{badName: "Invalid code attribute name index %d"}
	case inComponent:
		return placeWords{"", " for Record component", "Invalid Record attribute name index %d",
			"Invalid Signature attribute length %d in Record component", signature}
	}
	return placeWords{"field", " for field", "Invalid field attribute index %d",
		"Wrong size %d for field's Signature attribute", signature}
}

// An attribute is an index into attributeRules.
type attribute uint8

// The common ones come first, since they are searched in order.
const (
	attrUnknown attribute = iota
	attrCode
	attrLineNumberTable
	attrLocalVariableTable
	attrStackMapTable
	attrSignature
	attrLocalVariableTypeTable
	attrExceptions
	attrConstantValue
	attrVisibleAnnotations
	attrMethodParameters
	attrSourceFile
	attrInnerClasses
	attrNestHost
	attrNestMembers
	attrBootstrapMethods
	attrEnclosingMethod
	attrDeprecated
	attrSynthetic
	attrRecord
	attrPermittedSubclasses
	attrInvisibleAnnotations
	attrVisibleParameterAnnotations
	attrInvisibleParameterAnnotations
	attrVisibleTypeAnnotations
	attrInvisibleTypeAnnotations
	attrAnnotationDefault
	attrSourceDebugExtension
)

type traits uint8

const (
	repeatable traits = 1 << iota // may appear more than once in a table
	opaque                        // the parser doesn't look inside
	essential                     // parsed even in a trusted class
)

// attributeRules is JVMS 4.7. Out of its places, or in an older file, an attribute means nothing.
var attributeRules = [...]struct {
	name   string
	since  uint16
	places place
	traits traits
	// wrongLength is the message for a body of the wrong length, which may show it with a verb.
	wrongLength string
}{
	attrCode:                          {"Code", Java1, inMethod, essential, "Code segment has wrong length"},
	attrLineNumberTable:               {"LineNumberTable", Java1, inCode, repeatable, "LineNumberTable attribute has wrong length"},
	attrLocalVariableTable:            {"LocalVariableTable", Java1, inCode, repeatable, "LocalVariableTable has wrong length"},
	attrStackMapTable:                 {"StackMapTable", Java6, inCode, opaque, ""},
	attrSignature:                     {"Signature", Java5, inDeclaration, 0, ""},
	attrLocalVariableTypeTable:        {"LocalVariableTypeTable", Java5, inCode, repeatable, "LocalVariableTypeTable has wrong length"},
	attrExceptions:                    {"Exceptions", Java1, inMethod, 0, "Exceptions attribute has wrong length"},
	attrConstantValue:                 {"ConstantValue", Java1, inStaticField, essential, "Invalid ConstantValue field attribute length %d"},
	attrVisibleAnnotations:            {"RuntimeVisibleAnnotations", Java5, inDeclaration, opaque, ""},
	attrMethodParameters:              {"MethodParameters", Java1, inMethod, 0, ""},
	attrSourceFile:                    {"SourceFile", Java1, inClass, 0, "Wrong SourceFile attribute length"},
	attrInnerClasses:                  {"InnerClasses", Java1, inClass, 0, "Wrong InnerClasses attribute length"},
	attrNestHost:                      {"NestHost", Java11, inClass, 0, "Wrong NestHost attribute length"},
	attrNestMembers:                   {"NestMembers", Java11, inClass, 0, "Wrong NestMembers attribute length"},
	attrBootstrapMethods:              {"BootstrapMethods", Java7, inClass, essential, "Bad length on BootstrapMethods"},
	attrEnclosingMethod:               {"EnclosingMethod", Java5, inClass, 0, "Wrong EnclosingMethod attribute length %d"},
	attrDeprecated:                    {"Deprecated", Java1, inMarkable, repeatable, ""},
	attrSynthetic:                     {"Synthetic", Java1, inMarkable, repeatable | essential, ""},
	attrRecord:                        {"Record", Java16, inClass, essential, "Record attribute has wrong length"},
	attrPermittedSubclasses:           {"PermittedSubclasses", Java17, inClass, 0, "Wrong PermittedSubclasses attribute length"},
	attrInvisibleAnnotations:          {"RuntimeInvisibleAnnotations", Java5, inDeclaration, opaque, ""},
	attrVisibleParameterAnnotations:   {"RuntimeVisibleParameterAnnotations", Java5, inMethod, opaque, ""},
	attrInvisibleParameterAnnotations: {"RuntimeInvisibleParameterAnnotations", Java5, inMethod, opaque, ""},
	attrVisibleTypeAnnotations:        {"RuntimeVisibleTypeAnnotations", Java5, inDeclaration, opaque, ""},
	attrInvisibleTypeAnnotations:      {"RuntimeInvisibleTypeAnnotations", Java5, inDeclaration, opaque, ""},
	attrAnnotationDefault:             {"AnnotationDefault", Java5, inMethod, opaque, ""},
	attrSourceDebugExtension:          {"SourceDebugExtension", Java1, inClass, opaque, ""},
}

func attributeNamed(name string) attribute {
	for a := range attributeRules {
		if attributeRules[a].name == name {
			return attribute(a)
		}
	}
	return attrUnknown
}

// skipAttributes passes over a table of attributes.
func (p *Parser) skipAttributes() {
	for n := p.u2(); n > 0 && p.skip(2); n-- {
		p.skip(p.u4())
	}
}

// attributes parses a table of attributes. It deals with those that many places share, and calls
// body to read each of the others. A Synthetic attribute is folded into flags.
func (p *Parser) attributes(where place, flags *Flags, body func(a attribute, length uint32)) Attributes {
	table := Attributes(p.pos)
	var seen uint32
	for n := p.u2(); n > 0 && p.err == nil; n-- {
		name, length := p.u2(), p.u4()
		if p.strict && p.f.Tag(name) != TagUtf8 {
			p.malformedf(where.words().badName, name)
		}
		a := attributeNamed(p.f.Utf8(name))
		rule := &attributeRules[a]
		if rule.places&where == 0 || p.f.Major < rule.since || !p.strict && rule.traits&essential == 0 {
			p.skip(length)
			continue
		}
		if seen&(1<<a) != 0 && rule.traits&repeatable == 0 {
			p.repeated(a, where)
			break
		}
		seen |= 1 << a
		if rule.traits&opaque != 0 {
			p.skip(length)
			continue
		}
		start := p.pos
		switch a {
		case attrSynthetic:
			*flags |= Synthetic
		case attrDeprecated:
		case attrSignature:
			if length != 2 {
				p.malformedf(where.words().signatureLen, length)
			}
			if i := p.u2(); p.f.Tag(i) != TagUtf8 {
				p.malformedf(where.words().signature, i)
			}
		default:
			body(a, length)
		}
		if p.pos-start != length {
			p.wrongLength(a, where, length)
		}
	}
	return table
}

func (p *Parser) repeated(a attribute, where place) {
	rule, suffix := &attributeRules[a], where.words().suffix
	if a == attrConstantValue {
		p.malformedf("Duplicate ConstantValue attribute")
	}
	if rule.since < Java5 {
		suffix = ""
	}
	p.malformedf("Multiple %s attributes%s", rule.name, suffix)
}

func (p *Parser) wrongLength(a attribute, where place, length uint32) {
	switch rule := &attributeRules[a]; {
	case rule.wrongLength == "":
		p.malformedf("Invalid %s %s attribute length %d", rule.name, where.words().noun, length)
	case strings.Contains(rule.wrongLength, "%"):
		p.malformedf(rule.wrongLength, length)
	default:
		p.malformedf("%s", rule.wrongLength)
	}
}

// classList reads a count and that many Class constants.
func (p *Parser) classList(format string) {
	for n := p.u2(); n > 0 && p.err == nil; n-- {
		p.expect(p.u2(), TagClass, format)
	}
}
