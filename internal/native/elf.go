package native

import (
	"math/bits"
	"structs"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// The parts of ELF that this package uses. debug/elf has them too, but its imports would add to every start.
const (
	ptLoad     = 1
	ptDynamic  = 2
	ptGNUStack = 0x6474e551
	ptGNURelro = 0x6474e552

	dtNeeded        = 1
	dtPLTRelSize    = 2
	dtHash          = 4
	dtStrtab        = 5
	dtSymtab        = 6
	dtRela          = 7
	dtRelaSize      = 8
	dtStrSize       = 10
	dtSymEnt        = 11
	dtFini          = 13
	dtSoname        = 14
	dtJumpRel       = 23
	dtFiniArray     = 26
	dtFiniArraySize = 28
	dtVersym        = 0x6ffffff0
	dtVerdef        = 0x6ffffffc
	dtVerdefNum     = 0x6ffffffd

	globalFunction  = 0x12
	absoluteSection = 0xfff1
)

type elfHeader struct {
	_                                     structs.HostLayout
	ident                                 [16]byte
	kind, machine                         uint16
	version                               uint32
	entry, segmentsAt, sectionsAt         uint64
	flags                                 uint32
	size, segmentSize, segments           uint16
	sectionSize, sections, sectionOfNames uint16
}

type elfSegment struct {
	_                                                      structs.HostLayout
	kind, flags                                            uint32
	offset, address, physical, fileSize, memorySize, align uint64
}

type elfDynamic struct{ tag, value uint64 }

type elfSymbol struct {
	_           structs.HostLayout
	name        uint32
	info, other uint8
	section     uint16
	value, size uint64
}

// elfVersion is a version definition followed by its one name.
type elfVersion struct {
	_                             structs.HostLayout
	revision, flags, index, names uint16
	hash, nameAt, nextAt          uint32
	name, nextName                uint32
}

type elfRelocation struct {
	_            structs.HostLayout
	offset       uint64
	kind, symbol uint32
	addend       int64
}

// symbol is a function with a name.
type symbol struct {
	name    string
	address raw.Address
}

// sharedObject builds a libjvm.so with the symbol version that the JDK's libraries ask for. It holds no code: each
// symbol is the absolute address of a function in this process.
func sharedObject(symbols []symbol) []byte {
	const soname, version = "libjvm.so", "SUNWprivate_1.1"
	const sonameAt, versionAt = 1, uint32(len(soname) + 2)
	count := len(symbols) + 1 // the first is the null symbol
	buckets := 1<<bits.Len(uint(count)) - 1

	names := append(make([]byte, 0, 32*count), "\x00"+soname+"\x00"+version+"\x00"...)
	table, versions, hash := make([]elfSymbol, count), make([]uint16, count), make([]uint32, 2+buckets+count)
	hash[0], hash[1] = uint32(buckets), uint32(count)
	heads, chain := hash[2:], hash[2+buckets:]
	for i := 1; i < count; i++ {
		s := symbols[i-1]
		table[i] = elfSymbol{name: uint32(len(names)), info: globalFunction, section: absoluteSection, value: uint64(s.address)}
		names = append(append(names, s.name...), 0)
		versions[i] = 2
		head := &heads[elfHash(s.name)%uint32(buckets)]
		chain[i], *head = *head, uint32(i)
	}

	const segments = 3
	headerSize, segmentSize := raw.SizeOf[elfHeader](), raw.SizeOf[elfSegment]()
	file := make([]byte, headerSize+segments*segmentSize, len(names)+40*count+512)
	dynamic := put(&file, []elfDynamic{
		{dtSoname, sonameAt},
		{dtStrtab, put(&file, names)}, {dtStrSize, uint64(len(names))},
		{dtSymtab, put(&file, table)}, {dtSymEnt, uint64(raw.SizeOf[elfSymbol]())},
		{dtHash, put(&file, hash)},
		{dtVersym, put(&file, versions)},
		{dtVerdef, put(&file, []elfVersion{
			{revision: 1, flags: 1, index: 1, names: 1, hash: elfHash(soname), nameAt: 20, nextAt: 28, name: sonameAt},
			{revision: 1, index: 2, names: 1, hash: elfHash(version), nameAt: 20, name: versionAt},
		})}, {dtVerdefNum, 2},
		{},
	})

	const readWrite, shared, amd64 = 6, 3, 62
	size, headers := uint64(len(file)), file[:0]
	put(&headers, []elfHeader{{
		ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, kind: shared, machine: amd64, version: 1,
		segmentsAt: uint64(headerSize), size: uint16(headerSize), segmentSize: uint16(segmentSize), segments: segments,
	}})
	put(&headers, []elfSegment{
		{kind: ptLoad, flags: readWrite, fileSize: size, memorySize: size, align: raw.PageSize},
		{kind: ptDynamic, flags: readWrite, offset: dynamic, address: dynamic, fileSize: size - dynamic, memorySize: size - dynamic, align: 8},
		{kind: ptGNUStack, flags: readWrite},
	})
	return file
}

// put appends the memory of values to a file, aligned, and returns its offset.
func put[T any](file *[]byte, values []T) uint64 {
	*file = append(*file, make([]byte, -len(*file)&7)...)
	offset := len(*file)
	*file = append(*file, raw.SliceBytes(values)...)
	return uint64(offset)
}

func elfHash(s string) (h uint32) {
	for i := range len(s) {
		h = h<<4 + uint32(s[i])
		h = (h ^ h&0xf0000000>>24) & 0x0fffffff
	}
	return h
}
