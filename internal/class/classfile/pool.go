package classfile

import (
	"encoding/binary"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// A Tag is the kind of a constant. 0 stands for an unusable index.
type Tag uint8

// JVMS 4.4
const (
	TagUtf8               Tag = 1
	TagInteger            Tag = 3
	TagFloat              Tag = 4
	TagLong               Tag = 5
	TagDouble             Tag = 6
	TagClass              Tag = 7
	TagString             Tag = 8
	TagFieldref           Tag = 9
	TagMethodref          Tag = 10
	TagInterfaceMethodref Tag = 11
	TagNameAndType        Tag = 12
	TagMethodHandle       Tag = 15
	TagMethodType         Tag = 16
	TagDynamic            Tag = 17
	TagInvokeDynamic      Tag = 18
	TagModule             Tag = 19
	TagPackage            Tag = 20
)

// tags gives each constant's size with its tag (for Utf8, without its text) and its first version.
var tags = [...]struct {
	size, since uint8
	loadable    bool
}{
	TagUtf8:               {3, Java1, false},
	TagInteger:            {5, Java1, true},
	TagFloat:              {5, Java1, true},
	TagLong:               {9, Java1, true},
	TagDouble:             {9, Java1, true},
	TagClass:              {3, Java1, true},
	TagString:             {3, Java1, true},
	TagFieldref:           {5, Java1, false},
	TagMethodref:          {5, Java1, false},
	TagInterfaceMethodref: {5, Java1, false},
	TagNameAndType:        {5, Java1, false},
	TagMethodHandle:       {4, Java7, true},
	TagMethodType:         {3, Java7, true},
	TagDynamic:            {5, Java11, true},
	TagInvokeDynamic:      {5, Java7, false},
	TagModule:             {3, Java9, false},
	TagPackage:            {3, Java9, false},
}

// Loadable reports whether ldc or a bootstrap argument may name a constant of this kind.
func (t Tag) Loadable() bool { return int(t) < len(tags) && tags[t].loadable }

// The kinds of method handle (JVMS 5.4.3.5).
const (
	RefGetField = 1 + iota
	RefGetStatic
	RefPutField
	RefPutStatic
	RefInvokeVirtual
	RefInvokeStatic
	RefInvokeSpecial
	RefNewInvokeSpecial
	RefInvokeInterface
)

// Tag returns the kind of constant i.
func (f *File) Tag(i uint16) Tag {
	if int(i) >= len(f.Pool) || f.Pool[i] == 0 {
		return 0
	}
	return Tag(f.Bytes[f.Pool[i]])
}

// operand returns the two bytes at an offset in the body of constant i, if its tag is in the range.
func (f *File) operand(i uint16, first, last Tag, at uint32) uint16 {
	if t := f.Tag(i); t < first || t > last {
		return 0
	}
	return f.u2(f.Pool[i] + 1 + at)
}

// Utf8 returns the text of a Utf8 constant.
func (f *File) Utf8(i uint16) string {
	if f.Tag(i) != TagUtf8 {
		return ""
	}
	b := f.Bytes[f.Pool[i]+1:]
	n := binary.BigEndian.Uint16(b)
	return raw.String(b[2 : 2+int(n)])
}

// ClassName returns the name in a Class constant: an internal name or an array's descriptor.
func (f *File) ClassName(i uint16) string { return f.Utf8(f.operand(i, TagClass, TagClass, 0)) }

// StringAt returns the text of a String constant.
func (f *File) StringAt(i uint16) string { return f.Utf8(f.operand(i, TagString, TagString, 0)) }

// Bits32 returns the bits of an Integer or Float constant.
func (f *File) Bits32(i uint16) uint32 {
	if t := f.Tag(i); t != TagInteger && t != TagFloat {
		return 0
	}
	return f.u4(f.Pool[i] + 1)
}

// Bits64 returns the bits of a Long or Double constant.
func (f *File) Bits64(i uint16) uint64 {
	if t := f.Tag(i); t != TagLong && t != TagDouble {
		return 0
	}
	return binary.BigEndian.Uint64(f.Bytes[f.Pool[i]+1:])
}

// NameAndTypeIndexes returns the indexes of the two Utf8 constants behind a NameAndType constant.
func (f *File) NameAndTypeIndexes(i uint16) (name, descriptor uint16) {
	return f.pair(i, TagNameAndType, TagNameAndType)
}

func (f *File) pair(i uint16, first, last Tag) (a, b uint16) {
	if t := f.Tag(i); t < first || t > last {
		return 0, 0
	}
	both := f.u4(f.Pool[i] + 1)
	return uint16(both >> 16), uint16(both)
}

// NameAndType returns the parts of a NameAndType constant.
func (f *File) NameAndType(i uint16) (name, descriptor string) {
	n, d := f.NameAndTypeIndexes(i)
	return f.Utf8(n), f.Utf8(d)
}

// Member returns the parts of a Fieldref, Methodref or InterfaceMethodref constant.
func (f *File) Member(i uint16) (class uint16, name, descriptor string) {
	class, nameAndType := f.pair(i, TagFieldref, TagInterfaceMethodref)
	name, descriptor = f.NameAndType(nameAndType)
	return class, name, descriptor
}

// MemberClass returns the index of the Class in a Fieldref, Methodref or InterfaceMethodref constant.
func (f *File) MemberClass(i uint16) uint16 {
	return f.operand(i, TagFieldref, TagInterfaceMethodref, 0)
}

// NameAndTypeOf returns the index of the NameAndType in a member, Dynamic or InvokeDynamic constant.
func (f *File) NameAndTypeOf(i uint16) uint16 {
	if f.Tag(i) >= TagDynamic {
		return f.operand(i, TagDynamic, TagInvokeDynamic, 2)
	}
	return f.operand(i, TagFieldref, TagInterfaceMethodref, 2)
}

// Descriptor returns the descriptor of a member, Dynamic or InvokeDynamic constant.
func (f *File) Descriptor(i uint16) string {
	return f.Utf8(f.operand(f.NameAndTypeOf(i), TagNameAndType, TagNameAndType, 2))
}

// MethodHandle returns the parts of a MethodHandle constant.
func (f *File) MethodHandle(i uint16) (kind uint8, member uint16) {
	if f.Tag(i) != TagMethodHandle {
		return 0, 0
	}
	return f.Bytes[f.Pool[i]+1], f.u2(f.Pool[i] + 2)
}

// MethodType returns the descriptor in a MethodType constant.
func (f *File) MethodType(i uint16) string {
	return f.Utf8(f.operand(i, TagMethodType, TagMethodType, 0))
}

// Dynamic returns the parts of a Dynamic or InvokeDynamic constant.
func (f *File) Dynamic(i uint16) (bootstrap uint16, name, descriptor string) {
	bootstrap, nameAndType := f.pair(i, TagDynamic, TagInvokeDynamic)
	name, descriptor = f.NameAndType(nameAndType)
	return bootstrap, name, descriptor
}

// Bootstrap returns entry n of the BootstrapMethods attribute, as pool indexes.
func (f *File) Bootstrap(n uint16) (handle uint16, arguments []uint16) {
	if n >= f.bootstrapCount {
		return 0, nil
	}
	stride := f.bootstrapStride()
	off := f.bootstrapMarks[n/stride]
	for range n % stride {
		off += 4 + 2*uint32(f.u2(off+2))
	}
	return f.u2(off), f.indexes(Span{off + 2, 2 + 2*uint32(f.u2(off+2))})
}

func (f *File) bootstrapStride() uint16 { return f.bootstrapCount/uint16(len(f.bootstrapMarks)) + 1 }
