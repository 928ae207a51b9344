// Package handle gives Go and C code references that stay valid when objects move.
//
// It imports only the other memory packages. A handle is the address of a slot that the collector treats as a root,
// and is the same thing as a JNI jobject.
package handle

import (
	"sync"

	"github.com/kopi-jvm/kopi/internal/memory/metaspace"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// Handle is an indirect reference to a Java object.
type Handle raw.Address

// Null is the handle of the null reference. A handle whose slot holds null is also null to Java.
const Null Handle = 0

// To returns the handle of a slot.
func To(slot *object.Ref) Handle { return Handle(raw.AddressOf(slot)) }

// Slot returns the slot behind a handle that is not Null.
func (h Handle) Slot() *object.Ref { return raw.At[object.Ref](raw.Address(h)) }

// Ref returns the object's current reference.
func (h Handle) Ref() object.Ref {
	if h == Null {
		return object.Null
	}
	return *h.Slot()
}

// IsNull reports whether the handle stands for the null reference.
func (h Handle) IsNull() bool { return h.Ref() == object.Null }

const (
	firstBlock   = 8
	largestBlock = 4096
)

// Table is a set of long-lived handles, at near addresses unless it is Far. Its zero value is ready, and it is safe for concurrent use.
type Table struct {
	// Arena, if set before the first use, supplies the slots, which are then freed with it.
	Arena *metaspace.Arena
	// Far takes the slots from Go's heap, which never moves them. It is for tables that a program can grow without bound.
	Far bool

	mu     sync.Mutex
	blocks [][]object.Ref
	free   []Handle
}

// New returns a new handle, which has a slot even if r is null.
func (t *Table) New(r object.Ref) Handle {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := len(t.free); n > 0 {
		h := t.free[n-1]
		t.free = t.free[:n-1]
		*h.Slot() = r
		return h
	}
	n := len(t.blocks)
	if n == 0 || len(t.blocks[n-1]) == cap(t.blocks[n-1]) {
		t.blocks = append(t.blocks, t.newBlock(min(firstBlock<<min(n, 16), largestBlock)))
		n++
	}
	block := append(t.blocks[n-1], r)
	t.blocks[n-1] = block
	return To(&block[len(block)-1])
}

func (t *Table) newBlock(size int) []object.Ref {
	if t.Far {
		return make([]object.Ref, 0, size)
	}
	if t.Arena == nil {
		t.Arena = new(metaspace.Arena)
	}
	return metaspace.Make[object.Ref](t.Arena, size)[:0]
}

// Delete frees a handle of this table.
func (t *Table) Delete(h Handle) {
	t.mu.Lock()
	defer t.mu.Unlock()
	*h.Slot() = object.Null
	t.free = append(t.free, h)
}

// Contains reports whether the handle's slot belongs to this table.
func (t *Table) Contains(h Handle) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, block := range t.blocks {
		if h >= To(&block[0]) && h <= To(&block[len(block)-1]) {
			return true
		}
	}
	return false
}

// Visit calls visit for each slot that is not null. The world must be stopped.
func (t *Table) Visit(visit func(*object.Ref)) {
	for _, block := range t.blocks {
		VisitSlots(block, visit)
	}
}

// VisitSlots calls visit for each of the slots that is not null.
func VisitSlots(slots []object.Ref, visit func(*object.Ref)) {
	for i := range slots {
		if slots[i] != object.Null {
			visit(&slots[i])
		}
	}
}

// Global holds the VM's own permanent handles. They are strong roots.
var Global Table

// Native holds JNI's global references, which are strong roots too.
var Native = Table{Far: true}

// Weak holds handles that the collector clears when their object dies, with the strength of a phantom reference.
var Weak = Table{Far: true}
