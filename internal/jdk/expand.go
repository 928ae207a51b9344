package jdk

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"sync"
)

// Each jlink plugin that compresses a resource puts a header before its output: the magic number, the sizes
// after and before (8 bytes each), the offset of the plugin's name, and five bytes that a reader doesn't need.
const (
	layerMagic      = 0xCAFEFAFA
	layerHeaderSize = 29
	maxLayers       = 8    // jlink applies at most two; the bound stops a resource that expands to itself
	maxDeflateRatio = 1032 // the most that the deflate format can shrink its input
)

// expand undoes every layer of compression of a resource that has size bytes without them.
func (im *Image) expand(content []byte, size uint64) ([]byte, error) {
	for range maxLayers {
		if len(content) < layerHeaderSize || word(content, 0) != layerMagic {
			break
		}
		layerSize := binary.NativeEndian.Uint64(content[12:])
		var err error
		switch plugin := im.stringAt(uint64(word(content, 5))); string(plugin) {
		case "zip":
			content, err = inflate(content[layerHeaderSize:], layerSize)
		case "compact-cp":
			content, err = im.restoreConstantPool(content[layerHeaderSize:])
		default:
			err = fmt.Errorf("it has the unknown compression %q", plugin)
		}
		if err != nil {
			return nil, err
		}
	}
	if uint64(len(content)) != size {
		return nil, errDamaged
	}
	return content, nil
}

// inflaters keeps zlib readers, whose windows are much larger than a class file.
var inflaters sync.Pool

func inflate(packed []byte, size uint64) ([]byte, error) {
	if size > uint64(len(packed))*maxDeflateRatio {
		return nil, errDamaged
	}
	var err error
	inflater, reused := inflaters.Get().(io.Reader)
	if reused {
		err = inflater.(zlib.Resetter).Reset(bytes.NewReader(packed), nil)
	} else {
		inflater, err = zlib.NewReader(bytes.NewReader(packed))
	}
	if err != nil {
		return nil, err
	}
	defer inflaters.Put(inflater)
	content := make([]byte, size)
	_, err = io.ReadFull(inflater, content)
	return content, err
}

// The constant pool tags that matter here (JVMS 4.4), and two with which compact-cp points into the image's strings.
const (
	tagUtf8             = 1
	tagLong             = 5
	tagDouble           = 6
	tagSharedString     = 23
	tagSharedDescriptor = 25
)

// constantSizes holds the size of each other kind of constant, by tag.
var constantSizes = [256]uint8{3: 4, 4: 4, tagLong: 8, tagDouble: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}

// restoreConstantPool puts a class file's shared strings back.
func (im *Image) restoreConstantPool(packed []byte) ([]byte, error) {
	r := reader{data: packed}
	class := append(make([]byte, 0, 2*len(packed)), r.bytes(8)...)
	count := r.number(2)
	class = binary.BigEndian.AppendUint16(class, uint16(count))
	var scratch []byte
	for i := uint64(1); i < count && !r.failed; i++ {
		var text []byte
		switch tag := byte(r.number(1)); tag {
		case tagUtf8:
			text = r.bytes(int(r.number(2)))
		case tagSharedString:
			text = im.stringAt(r.packedNumber())
		case tagSharedDescriptor:
			scratch = im.appendDescriptor(scratch[:0], &r)
			text = scratch
		default:
			if constantSizes[tag] == 0 {
				return nil, errDamaged
			}
			class = append(append(class, tag), r.bytes(int(constantSizes[tag]))...)
			if tag == tagLong || tag == tagDouble {
				i++ // JVMS 4.4.5
			}
			continue
		}
		if len(text) > math.MaxUint16 {
			return nil, errDamaged
		}
		class = append(binary.BigEndian.AppendUint16(append(class, tagUtf8), uint16(len(text))), text...)
	}
	if r.failed {
		return nil, errDamaged
	}
	return append(class, r.data...), nil
}

// appendDescriptor joins an outline like "(L;I)L;" with the package and simple name that follow each L.
func (im *Image) appendDescriptor(text []byte, r *reader) []byte {
	outline := im.stringAt(r.packedNumber())
	names := reader{data: r.bytes(int(r.packedNumber()))}
	for _, c := range outline {
		text = append(text, c)
		if c != 'L' || len(text) > math.MaxUint16 {
			continue
		}
		if pkg := im.stringAt(names.packedNumber()); len(pkg) > 0 {
			text = append(append(text, pkg...), '/')
		}
		text = append(text, im.stringAt(names.packedNumber())...)
	}
	r.failed = r.failed || names.failed
	return text
}

// packedNumber reads a number of four bytes or, if the top bit is set, of as many as the next two bits say.
func (r *reader) packedNumber() uint64 {
	head, more := r.number(1), 3
	if head&0x80 != 0 {
		head, more = head&0x1F, max(int(head>>5&3)-1, 0)
	}
	return head<<(8*more) | r.number(more)
}
