package classfile

import "iter"

// nextAttribute returns the name and the body of the attribute that starts at off.
func (f *File) nextAttribute(off uint32) (name string, body Span) {
	return f.Utf8(f.u2(off)), Span{off + 6, f.u4(off + 2)}
}

// All yields the name and body of each attribute in a table, known or not.
func (f *File) All(a Attributes) iter.Seq2[string, Span] {
	return func(yield func(string, Span) bool) {
		if a == 0 {
			return
		}
		off := uint32(a) + 2
		for range f.u2(uint32(a)) {
			name, body := f.nextAttribute(off)
			if !yield(name, body) {
				return
			}
			off = body.End()
		}
	}
}

// Attribute returns the body of the first attribute with a name. One that the specification
// introduced after the file's version counts as absent (JVMS 4.7).
func (f *File) Attribute(a Attributes, name string) Span {
	for n, body := range f.All(a) {
		if n == name && (f.Major >= Java17 || f.Major >= attributeRules[attributeNamed(name)].since) {
			return body
		}
	}
	return Span{}
}

// rows yields the offset of each row of a table that starts with a two-byte count.
func (f *File) rows(s Span, size uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		if s.Len < 2 {
			return
		}
		for i := range min(uint32(f.u2(s.Off)), (s.Len-2)/size) {
			if !yield(s.Off + 2 + i*size) {
				return
			}
		}
	}
}

func (f *File) indexes(s Span) []uint16 {
	if s.Len < 4 {
		return nil
	}
	list := make([]uint16, 0, s.Len/2-1)
	for off := range f.rows(s, 2) {
		list = append(list, f.u2(off))
	}
	return list
}

// index returns the body of an attribute that is one pool index, or 0.
func (f *File) index(a Attributes, name string) uint16 {
	if s := f.Attribute(a, name); s.Len >= 2 {
		return f.u2(s.Off)
	}
	return 0
}

// Line returns the source line of the instruction at bci, or -1 if it is unknown.
func (f *File) Line(m *Method, bci int) int {
	line, best := -1, 0
	for name, body := range f.All(f.CodeAttributes(m)) {
		if name != "LineNumberTable" {
			continue
		}
		for off := range f.rows(body, 4) {
			start := int(f.u2(off))
			if start == bci {
				return int(f.u2(off + 2))
			}
			if best <= start && start < bci {
				line, best = int(f.u2(off+2)), start
			}
		}
	}
	return line
}

// A LocalVariable is an entry of a LocalVariableTable.
type LocalVariable struct{ Start, Length, Name, Descriptor, Slot uint16 }

// LocalVariables yields the entries of all of m's LocalVariableTable attributes.
func (f *File) LocalVariables(m *Method) iter.Seq[LocalVariable] {
	return func(yield func(LocalVariable) bool) {
		for name, body := range f.All(f.CodeAttributes(m)) {
			if name != "LocalVariableTable" {
				continue
			}
			for off := range f.rows(body, 10) {
				if !yield(LocalVariable{f.u2(off), f.u2(off + 2), f.u2(off + 4), f.u2(off + 6), f.u2(off + 8)}) {
					return
				}
			}
		}
	}
}

// LocalName returns the name of the variable in a slot at bci, or "".
func (f *File) LocalName(m *Method, slot, bci int) string {
	for v := range f.LocalVariables(m) {
		if int(v.Slot) == slot && int(v.Start) <= bci && bci < int(v.Start)+int(v.Length) {
			return f.Utf8(v.Name)
		}
	}
	return ""
}

// Exceptions returns the Class constants that m is declared to throw.
func (f *File) Exceptions(m *Method) []uint16 {
	return f.indexes(f.Attribute(m.Attributes, "Exceptions"))
}

// SourceFile returns the name of the source file, or "".
func (f *File) SourceFile() string { return f.Utf8(f.index(f.Attributes, "SourceFile")) }

// Signature returns the generic signature in a table of attributes, or "".
func (f *File) Signature(a Attributes) string { return f.Utf8(f.index(a, "Signature")) }

// NestHost returns the Class constant of the nest's host, or 0.
func (f *File) NestHost() uint16 { return f.index(f.Attributes, "NestHost") }

// NestMembers returns the Class constants of the nest that this class hosts.
func (f *File) NestMembers() []uint16 { return f.indexes(f.Attribute(f.Attributes, "NestMembers")) }

// PermittedSubclasses returns the Class constants that may extend this class, and whether it is sealed.
func (f *File) PermittedSubclasses() ([]uint16, bool) {
	s := f.Attribute(f.Attributes, "PermittedSubclasses")
	return f.indexes(s), s.Off != 0
}

// An InnerClass is an entry of the InnerClasses attribute. Outer and Name may be 0.
type InnerClass struct {
	Inner, Outer, Name uint16
	Flags              Flags
}

// InnerClasses returns the entries of the InnerClasses attribute.
func (f *File) InnerClasses() []InnerClass {
	s := f.Attribute(f.Attributes, "InnerClasses")
	if s.Len < 10 || f.innerClassesIgnored {
		return nil
	}
	list := make([]InnerClass, 0, s.Len/8)
	for off := range f.rows(s, 8) {
		flags := normalClassFlags(Flags(f.u2(off+6)), innerFlags, f.Major)
		list = append(list, InnerClass{f.u2(off), f.u2(off + 2), f.u2(off + 4), flags})
	}
	return list
}

// EnclosingMethod returns the pool indexes in the EnclosingMethod attribute, or zeros.
func (f *File) EnclosingMethod() (class, nameAndType uint16) {
	if s := f.Attribute(f.Attributes, "EnclosingMethod"); s.Len >= 4 {
		return f.u2(s.Off), f.u2(s.Off + 2)
	}
	return 0, 0
}

// A RecordComponent is an entry of the Record attribute.
type RecordComponent struct {
	Name, Descriptor uint16
	Attributes       Attributes
}

// RecordComponents returns the entries of the Record attribute, and whether there is one.
func (f *File) RecordComponents() ([]RecordComponent, bool) {
	s := f.Attribute(f.Attributes, "Record")
	if s.Off == 0 {
		return nil, false
	}
	list := make([]RecordComponent, f.u2(s.Off))
	off := s.Off + 2
	for i := range list {
		list[i] = RecordComponent{f.u2(off), f.u2(off + 2), Attributes(off + 4)}
		off += 6
		for _, body := range f.All(list[i].Attributes) {
			off = body.End()
		}
	}
	return list, true
}

// A Parameter is an entry of the MethodParameters attribute. Reflection checks it, not the parser.
type Parameter struct {
	Name  uint16
	Flags Flags
}

// Parameters returns the entries of m's MethodParameters attribute, and whether there is one.
func (f *File) Parameters(m *Method) ([]Parameter, bool) {
	s := f.Attribute(m.Attributes, "MethodParameters")
	if s.Len == 0 {
		return nil, false
	}
	list := make([]Parameter, (s.Len-1)/4)
	for i := range list {
		off := s.Off + 1 + 4*uint32(i)
		list[i] = Parameter{f.u2(off), Flags(f.u2(off + 2))}
	}
	return list, true
}
