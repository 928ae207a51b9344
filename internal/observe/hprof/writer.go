package hprof

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// The tags of records.
const (
	textRecord, classRecord, frameRecord, traceRecord = 0x01, 0x02, 0x04, 0x05
	segmentRecord, endRecord                          = 0x1c, 0x2c
)

// The tags of the entries of a segment.
const (
	unknownRoot, jniGlobalRoot, jniLocalRoot, frameRoot         = 0xff, 0x01, 0x02, 0x03
	classRoot, monitorRoot, threadRoot                          = 0x05, 0x07, 0x08
	classEntry, instanceEntry, referencesEntry, primitivesEntry = 0x20, 0x21, 0x22, 0x23
)

const (
	idSize = 8
	// segmentSize is about how much is buffered. An array that is larger gets a segment of its own.
	segmentSize = raw.MiB
)

// data is part of a dump, which is big-endian.
type data []byte

func (d data) u1(v int) data    { return append(d, byte(v)) }
func (d data) u2(v int) data    { return binary.BigEndian.AppendUint16(d, uint16(v)) }
func (d data) u4(v int) data    { return binary.BigEndian.AppendUint32(d, uint32(v)) }
func (d data) u8(v uint64) data { return binary.BigEndian.AppendUint64(d, v) }

// id writes an object's address.
func (d data) id(r object.Ref) data { return d.u8(uint64(r.Address())) }

// values writes n fields or elements of a kind.
func (d data) values(kind classfile.Kind, at raw.Address, n int) data {
	if kind == classfile.Reference {
		for _, r := range raw.Slice[object.Ref](at, n) {
			d = d.id(r)
		}
		return d
	}
	start, size := len(d), kind.Size()
	d = append(d, raw.Bytes(at, n*size)...)
	for i := start; size > 1 && i < len(d); i += size {
		slices.Reverse(d[i : i+size])
	}
	return d
}

func (d data) kind(kind classfile.Kind) data {
	return append(d, [...]byte{classfile.Reference: 2, classfile.Boolean: 4, classfile.Char: 5, classfile.Float: 6, classfile.Double: 7,
		classfile.Byte: 8, classfile.Short: 9, classfile.Int: 10, classfile.Long: 11}[kind])
}

// sizeOf returns the bytes that a value takes in a dump.
func sizeOf(kind classfile.Kind) int {
	if kind == classfile.Reference {
		return idSize
	}
	return kind.Size()
}

// writer frames records. It keeps the first error, and writes nothing after it.
type writer struct {
	to      io.Writer
	err     error
	segment data // entries that are yet to be written
	texts   map[string]uint64
}

func (w *writer) write(d data) {
	if w.err == nil {
		_, w.err = w.to.Write(d)
	}
}

func (w *writer) header(tag, length int) { w.write(data(nil).u1(tag).u4(0).u4(length)) }

func (w *writer) record(tag int, body data) {
	w.header(tag, len(body))
	w.write(body)
}

// text returns the id of a string, which it writes if need be. No object has so low an address.
func (w *writer) text(s string) uint64 {
	id, ok := w.texts[s]
	if !ok {
		id = uint64(len(w.texts) + 1)
		w.texts[s] = id
		w.record(textRecord, append(data(nil).u8(id), s...))
	}
	return id
}

// add takes the segment with one more entry.
func (w *writer) add(segment data) {
	if w.segment = segment; len(segment) >= segmentSize {
		w.flush()
	}
}

func (w *writer) flush() {
	if len(w.segment) > 0 {
		w.record(segmentRecord, w.segment)
		w.segment = w.segment[:0]
	}
}
