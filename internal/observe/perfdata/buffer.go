package perfdata

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/native/misc"
)

// fileSize never changes, since a tool maps the file once.
const fileSize = 32 * raw.KiB

// prologue starts the file, in version 2.0 of the format.
type prologue struct {
	magic                      [4]byte
	littleEndian, major, minor uint8
	accessible                 bool
	used, overflow             int32
	modified                   int64
	first                      int32
	entries                    atomic.Int32
}

// entry is followed by its name and its data.
type entry struct {
	length, nameOffset, vectorLength    int32
	kind, supported, units, variability uint8
	dataOffset                          int32
}

// The units of counters, and how they change.
const (
	none, bytes, ticks, events, text, hertz = 1, 2, 3, 4, 5, 6
	constant, variable                      = 1, 3
)

// buffer is the memory that tools read. Entries are only added, and one is complete before it is counted.
type buffer struct {
	*prologue
	memory []byte
	data   map[string][]byte // nil for a counter that had no room
}

func newBuffer(memory []byte) *buffer {
	p, size := raw.At[prologue](raw.AddressOfSlice(memory)), int32(raw.SizeOf[prologue]())
	p.magic, p.littleEndian, p.major, p.minor = [4]byte{0xca, 0xfe, 0xc0, 0xc0}, 1, 2, 0
	p.used, p.first = size, size
	return &buffer{p, memory, map[string][]byte{}}
}

// set gives a counter a value, and makes it if need be. Its size is that of its first value.
func (b *buffer) set(c misc.Counter) {
	data, known := b.data[c.Name]
	if !known {
		data = b.add(c)
		b.data[c.Name] = data
	}
	switch {
	case data == nil:
		return
	case c.IsLong:
		raw.At[atomic.Uint64](raw.AddressOfSlice(data)).Store(binary.NativeEndian.Uint64(c.Data))
	default:
		copy(data, c.Data)
	}
	if !known {
		b.entries.Add(1)
	}
}

func (b *buffer) add(c misc.Counter) []byte {
	const alignment = 8
	header := raw.SizeOf[entry]()
	dataOffset := raw.AlignUp(header+len(c.Name)+1, alignment)
	length := raw.AlignUp(dataOffset+len(c.Data), alignment)
	if int(b.used)+length > len(b.memory) {
		b.overflow += int32(length)
		return nil
	}
	memory := b.memory[b.used:]
	e := entry{int32(length), int32(header), 0, 'J', 0, uint8(c.Units), uint8(c.Variability), int32(dataOffset)}
	if !c.IsLong {
		e.kind, e.vectorLength = 'B', int32(len(c.Data))
	}
	*raw.At[entry](raw.AddressOfSlice(memory)) = e
	copy(memory[header:], c.Name)
	b.used, b.modified = b.used+int32(length), b.modified+1
	return memory[dataOffset:][:len(c.Data)]
}

func (b *buffer) number(name string, units int, value int64) {
	var data [8]byte
	binary.NativeEndian.PutUint64(data[:], uint64(value))
	b.set(misc.Counter{Name: name, Units: units, Variability: variable, IsLong: true, Data: data[:]})
}

// text cuts a value off at size bytes.
func (b *buffer) text(name string, variability, size int, value string) {
	data := make([]byte, size+1)
	copy(data[:size], value)
	b.set(misc.Counter{Name: name, Units: text, Variability: variability, Data: data})
}
