// Package classgen builds class files, well formed or not. It checks nothing, and imports only classfile and bytecode.
package classgen

import (
	"encoding/binary"
	"fmt"

	"github.com/kopi-jvm/kopi/internal/class/bytecode"
	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

// Bytes joins its parts, in big-endian order. An int, an Op or a Tag is one byte, a sized integer
// has its own size, and bytes and strings stand for themselves.
func Bytes(parts ...any) []byte {
	var out []byte
	for _, part := range parts {
		switch p := part.(type) {
		case int:
			out = append(out, byte(p))
		case bytecode.Op:
			out = append(out, byte(p))
		case string:
			out = append(out, p...)
		default:
			var err error
			if out, err = binary.Append(out, binary.BigEndian, p); err != nil {
				panic(fmt.Sprintf("classgen: can't encode a %T", p))
			}
		}
	}
	return out
}

// Table joins rows after their two-byte count.
func Table(rows ...[]byte) []byte {
	out := Bytes(uint16(len(rows)))
	for _, row := range rows {
		out = append(out, row...)
	}
	return out
}

// A Class is a class file being built. Its fields may be changed until Build.
type Class struct {
	Minor, Major uint16
	Flags        classfile.Flags
	This, Super  uint16
	Interfaces   []uint16
	Attributes   [][]byte

	pool            []byte
	constants       map[string]uint16
	next            uint16
	fields, methods [][]byte
}

// New starts a public class. If super is "", it has no superclass.
func New(major uint16, name, super string) *Class {
	c := &Class{Major: major, Flags: classfile.Public | classfile.Super, constants: map[string]uint16{}, next: 1}
	c.This = c.Class(name)
	if super != "" {
		c.Super = c.Class(super)
	}
	return c
}

// Constant returns the index of a constant, which it adds if it is new.
func (c *Class) Constant(tag classfile.Tag, body ...any) uint16 {
	entry := Bytes(tag, Bytes(body...))
	i, ok := c.constants[string(entry)]
	if !ok {
		i = c.next
		c.constants[string(entry)], c.pool = i, append(c.pool, entry...)
		if c.next++; tag == classfile.TagLong || tag == classfile.TagDouble {
			c.next++
		}
	}
	return i
}

// Utf8 returns the index of a Utf8 constant with the bytes of s.
func (c *Class) Utf8(s string) uint16 { return c.Constant(classfile.TagUtf8, uint16(len(s)), s) }

// Class returns the index of a Class constant.
func (c *Class) Class(name string) uint16 { return c.Constant(classfile.TagClass, c.Utf8(name)) }

// String returns the index of a String constant.
func (c *Class) String(s string) uint16 { return c.Constant(classfile.TagString, c.Utf8(s)) }

// NameAndType returns the index of a NameAndType constant.
func (c *Class) NameAndType(name, descriptor string) uint16 {
	return c.Constant(classfile.TagNameAndType, c.Utf8(name), c.Utf8(descriptor))
}

// Fieldref returns the index of a Fieldref constant.
func (c *Class) Fieldref(class, name, descriptor string) uint16 {
	return c.Constant(classfile.TagFieldref, c.Class(class), c.NameAndType(name, descriptor))
}

// Methodref returns the index of a Methodref constant.
func (c *Class) Methodref(class, name, descriptor string) uint16 {
	return c.Constant(classfile.TagMethodref, c.Class(class), c.NameAndType(name, descriptor))
}

// InterfaceMethodref returns the index of an InterfaceMethodref constant.
func (c *Class) InterfaceMethodref(class, name, descriptor string) uint16 {
	return c.Constant(classfile.TagInterfaceMethodref, c.Class(class), c.NameAndType(name, descriptor))
}

// Attribute encodes an attribute.
func (c *Class) Attribute(name string, body ...any) []byte {
	b := Bytes(body...)
	return Bytes(c.Utf8(name), uint32(len(b)), b)
}

// Code encodes a Code attribute.
func (c *Class) Code(maxStack, maxLocals uint16, code []byte, handlers []classfile.Handler, attributes ...[]byte) []byte {
	return c.Attribute("Code", maxStack, maxLocals, uint32(len(code)), code, uint16(len(handlers)), handlers, Table(attributes...))
}

// AddField adds a field.
func (c *Class) AddField(flags classfile.Flags, name, descriptor string, attributes ...[]byte) {
	c.fields = append(c.fields, Bytes(flags, c.Utf8(name), c.Utf8(descriptor), Table(attributes...)))
}

// AddMethod adds a method.
func (c *Class) AddMethod(flags classfile.Flags, name, descriptor string, attributes ...[]byte) {
	c.methods = append(c.methods, Bytes(flags, c.Utf8(name), c.Utf8(descriptor), Table(attributes...)))
}

// Build returns the class file.
func (c *Class) Build() []byte {
	return Bytes(uint32(0xcafebabe), c.Minor, c.Major, c.next, c.pool, c.Flags, c.This, c.Super,
		uint16(len(c.Interfaces)), c.Interfaces, Table(c.fields...), Table(c.methods...), Table(c.Attributes...))
}
