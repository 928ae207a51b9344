package jdk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
)

// Image is a JDK's lib/modules file, in the jimage format. It is safe for concurrent use.
//
// The file is a header, a perfect hash table over resource names (redirects, then offsets), the locations that
// the table leads to, a pool of strings, and the resources. Every offset is checked where it is used.
type Image struct {
	path      string
	data      []byte // the whole file
	redirects []byte // an int32 for each slot: 0 for none, ^slot, or the seed of a second hash
	offsets   []byte // a uint32 for each slot, into locations
	locations []byte
	strings   []byte // modified UTF-8, each ended by a zero byte
	resources []byte
	modules   sync.Map // offset in strings to module name, so that ModuleOf builds each name once
	copies    copies
}

const (
	imageMagic      = 0xCAFEDADA
	imageVersion    = 1 << 16
	imageHeaderSize = 28
	hashMultiplier  = 0x01000193
	usualNameLength = 256 // longer resource names work too, but are built on the heap
)

// A location holds a resource's attributes. The first four are the parts of its name, as offsets of strings.
type location [attributeCount]uint64

const (
	attributeEnd = iota
	attributeModule
	attributeParent
	attributeBase
	attributeExtension
	attributeOffset
	attributeCompressedSize
	attributeSize
	attributeCount
)

var errDamaged = errors.New("the data is damaged")

// OpenImage maps the image at path.
func OpenImage(path string) (im *Image, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, file.Close())
		}
	}()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 {
		return nil, fmt.Errorf("%s is not a run-time image", path)
	}
	data, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return nil, fmt.Errorf("cannot map %s: %w", path, err)
	}
	if im, err = newImage(path, data); err == nil {
		err = im.readCopiesFrom(file)
	}
	if err != nil {
		return nil, errors.Join(err, syscall.Munmap(data))
	}
	return im, nil
}

func newImage(path string, data []byte) (*Image, error) {
	if len(data) < imageHeaderSize || word(data, 0) != imageMagic {
		return nil, fmt.Errorf("%s is not a run-time image", path)
	}
	if version := word(data, 1); version != imageVersion {
		return nil, fmt.Errorf("%s has the unknown format version %d.%d", path, version>>16, version&0xFFFF)
	}
	tableSize := 4 * int(word(data, 4))
	r := reader{data: data[imageHeaderSize:]}
	im := &Image{path: path, data: data}
	im.redirects = r.bytes(tableSize)
	im.offsets = r.bytes(tableSize)
	im.locations = r.bytes(int(word(data, 5)))
	im.strings = r.bytes(int(word(data, 6)))
	im.resources = r.data
	if r.failed || tableSize == 0 {
		return nil, fmt.Errorf("%s is truncated or damaged", path)
	}
	return im, nil
}

// Class gives the class file of a name like "java/lang/Object", or nil if the module has no such class. The
// result is read-only: unless the image is compressed, it lasts as long as the process.
func (im *Image) Class(module, name string) ([]byte, error) {
	key := make([]byte, 0, usualNameLength)
	for _, part := range [...]string{"/", module, "/", name, ".class"} {
		key = append(key, part...)
	}
	content, err := im.lookup(key)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s from %s: %w", string(key), im.path, err)
	}
	return im.Compact(content), nil
}

// ModuleOf gives the module that holds a package like "java/lang", or "" if none does.
func (im *Image) ModuleOf(pkg string) string {
	key := append(make([]byte, 0, usualNameLength), "/packages/"...)
	for i := range len(pkg) {
		switch c := pkg[i]; c {
		case '.':
			return ""
		case '/':
			key = append(key, '.')
		default:
			key = append(key, c)
		}
	}
	// The content pairs "is empty" with a name, for each module that has such a folder.
	pairs, _ := im.lookup(key) // a damaged entry names no module
	for ; len(pairs) >= 8; pairs = pairs[8:] {
		if word(pairs, 0) == 0 {
			return im.moduleName(word(pairs, 1))
		}
	}
	return ""
}

func (im *Image) moduleName(offset uint32) string {
	name, ok := im.modules.Load(offset)
	if !ok {
		name, _ = im.modules.LoadOrStore(offset, string(im.stringAt(uint64(offset))))
	}
	return name.(string)
}

// lookup gives the content of the resource with a full name, or nil if there is none.
func (im *Image) lookup(key []byte) ([]byte, error) {
	slots := uint32(len(im.redirects) / 4)
	var slot uint32
	switch redirect := word(im.redirects, hash(key, hashMultiplier)%slots); {
	case redirect == 0:
		return nil, nil
	case int32(redirect) < 0:
		slot = ^redirect
	default:
		slot = hash(key, redirect) % slots
	}
	if slot >= slots {
		return nil, errDamaged
	}
	at, ok := im.locationAt(word(im.offsets, slot))
	if !ok {
		return nil, errDamaged
	}
	// A perfect hash sends a name that it doesn't know to some other name's slot.
	if !im.isNamed(&at, key) {
		return nil, nil
	}
	return im.content(&at)
}

func hash(key []byte, seed uint32) uint32 {
	for _, c := range key {
		seed = seed*hashMultiplier ^ uint32(c)
	}
	return seed & 0x7FFFFFFF
}

// locationAt decodes attributes. Each is a byte with its kind and length, then a big-endian value.
func (im *Image) locationAt(offset uint32) (at location, ok bool) {
	r := reader{data: im.locations}
	r.bytes(int(offset))
	for {
		head := r.number(1)
		kind := head >> 3
		if kind == attributeEnd || kind >= attributeCount {
			return at, kind == attributeEnd && !r.failed
		}
		at[kind] = r.number(int(head&7) + 1)
	}
}

// isNamed reports whether key is /module/parent/base.extension, where all but the base may be missing.
func (im *Image) isNamed(at *location, key []byte) bool {
	name := make([]byte, 0, usualNameLength)
	if module := im.stringAt(at[attributeModule]); len(module) > 0 {
		name = append(append(append(name, '/'), module...), '/')
	}
	if parent := im.stringAt(at[attributeParent]); len(parent) > 0 {
		name = append(append(name, parent...), '/')
	}
	name = append(name, im.stringAt(at[attributeBase])...)
	if extension := im.stringAt(at[attributeExtension]); len(extension) > 0 {
		name = append(append(name, '.'), extension...)
	}
	return bytes.Equal(name, key)
}

func (im *Image) content(at *location) ([]byte, error) {
	size, compressed := at[attributeSize], at[attributeCompressedSize] != 0
	if compressed {
		size = at[attributeCompressedSize]
	}
	r := reader{data: im.resources}
	r.bytes(int(at[attributeOffset]))
	content := r.bytes(int(size))
	if r.failed {
		return nil, errDamaged
	}
	if compressed {
		return im.expand(content, at[attributeSize])
	}
	return content, nil
}

// stringAt gives a string of the pool, and an empty one for an offset outside it.
func (im *Image) stringAt(offset uint64) []byte {
	s, _, _ := bytes.Cut(im.strings[min(offset, uint64(len(im.strings))):], []byte{0})
	return s
}

func word(table []byte, index uint32) uint32 {
	return binary.NativeEndian.Uint32(table[4*int(index):])
}

// A reader consumes bytes. A read past the end gives nothing and sets failed, so a caller checks only once.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) bytes(n int) []byte {
	if n < 0 || n > len(r.data) {
		r.data, r.failed = nil, true
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

// number reads a big-endian number of size bytes.
func (r *reader) number(size int) (value uint64) {
	for _, b := range r.bytes(size) {
		value = value<<8 | uint64(b)
	}
	return value
}
