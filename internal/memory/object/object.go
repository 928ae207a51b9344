// Package object owns the shape of Java objects: references, headers, fields and arrays, and the barriers through
// which Go code reads and writes references.
//
// It imports only raw. A Ref, and any view of an object, is valid only until the thread's next safepoint: across an
// allocation, a call to Java or a wait, hold a handle instead.
package object

import (
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Ref is a reference to a Java object: its address divided by Alignment. Fields, frames, registers and handles all
// hold this form, so the collector knows one kind of slot.
type Ref uint32

// Null is the null reference.
const Null Ref = 0

// The sizes and offsets that all objects share.
const (
	AlignmentShift = 3
	Alignment      = 1 << AlignmentShift
	HeaderSize     = 8
	RefSize        = 4
	LengthOffset   = 8
	ElementsOffset = 16
	// MaxLength is the longest array, as on HotSpot.
	MaxLength = 1<<31 - 3
)

// Header is an object's first word. The class's address is stored in place: it is below 2 GiB and aligned to
// ClassAlignment, which makes it a 22-bit index that one AND decodes.
type Header uint64

// The parts of a header. A new object has only its class set.
const (
	Locked    Header = 1 << 0 // some thread has the object on its lock stack
	Contended Header = 1 << 1 // threads are parked until it is unlocked
	Forwarded Header = 1 << 2 // the collector's, and clear outside a collection
	AgeShift         = 3
	MaxAge           = 15
	AgeMask   Header = MaxAge << AgeShift
	HashShift        = 7
	HashMask  Header = (1<<31 - 1) << HashShift // zero until the identity hash is asked for
	Awaited   Header = 1 << 38                  // the wait set is not empty
	// ClassOffset and ClassMask find the class in the header's upper half.
	ClassOffset    = 4
	ClassAlignment = 512
	ClassMask      = 1<<31 - ClassAlignment
)

// NewHeader returns the header of a new object.
func NewHeader(l *Layout) Header { return Header(raw.AddressOf(l)) << 32 }

// Layout returns the layout of the header's class.
func (h Header) Layout() *Layout { return raw.At[Layout](raw.Address(h >> 32 & ClassMask)) }

// Hash returns the identity hash, or 0 if there is none yet.
func (h Header) Hash() int32 { return int32(h & HashMask >> HashShift) }

// Age returns the number of young collections that the object has survived.
func (h Header) Age() int { return int(h & AgeMask >> AgeShift) }

// RefAt returns the reference to the object at a.
func RefAt(a raw.Address) Ref { return Ref(a >> AlignmentShift) }

// Address returns where the object starts.
func (r Ref) Address() raw.Address { return raw.Address(r) << AlignmentShift }

// Header reads the object's header.
func (r Ref) Header() Header { return *raw.At[Header](r.Address()) }

// HeaderWord returns the header for atomic updates.
func (r Ref) HeaderWord() *atomic.Uint64 { return raw.At[atomic.Uint64](r.Address()) }

// Layout returns the layout of the object's class.
func (r Ref) Layout() *Layout { return r.Header().Layout() }

// Length returns an array's length.
func (r Ref) Length() int { return int(Get[int32](r, LengthOffset)) }

// Offset is the place of a field in an object, in bytes.
type Offset uint32

// Primitive is what a field or element holds when it is not a reference. A boolean is a uint8 or a bool.
type Primitive interface {
	bool | int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64 | raw.Address
}

// Get reads a primitive field.
func Get[T Primitive](r Ref, field Offset) T { return *raw.At[T](r.Address() + raw.Address(field)) }

// Set writes a primitive field.
func Set[T Primitive](r Ref, field Offset, v T) { *raw.At[T](r.Address() + raw.Address(field)) = v }

// Elements views a primitive array.
func Elements[T Primitive](r Ref) []T { return raw.Slice[T](r.Address()+ElementsOffset, r.Length()) }

// ElementBytes views a primitive array of any type as bytes.
func (r Ref) ElementBytes() []byte {
	return raw.Bytes(r.Address()+ElementsOffset, r.Length()<<r.Layout().ElementShift)
}
