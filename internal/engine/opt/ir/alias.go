package ir

import (
	"math"
	"slices"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
)

// Alias names a part of memory. Accesses with different aliases never overlap.
type Alias uint16

// The first aliases are those of array elements, and of the thread's fields. A field's is FirstFieldAlias or above.
const (
	ThreadAlias     Alias = 8
	FirstFieldAlias Alias = 9
	AnyAlias        Alias = math.MaxUint16
)

// ElementAlias returns the alias of the elements of arrays of a kind.
func ElementAlias(kind classfile.Kind) Alias {
	return Alias(max(slices.Index([]byte("BCSIJFDL"), byte(kind)), 0))
}

// AliasSet is a set of aliases. Some share a bit.
type AliasSet uint64

// Sets of aliases.
const (
	AllAliases   = ^AliasSet(0)
	ArrayAliases = AliasSet(1)<<ThreadAlias - 1
)

// Set returns the set of one alias.
func (a Alias) Set() AliasSet {
	switch {
	case a == AnyAlias:
		return AllAliases
	case a < FirstFieldAlias:
		return 1 << a
	default:
		return 1 << (FirstFieldAlias + a%(64-FirstFieldAlias))
	}
}

// Writes returns what a node may change, or may let this thread see others' changes to.
func (g *Graph) Writes(n *Node) AliasSet {
	switch n.Op {
	case Store, StoreElement, StoreRaw, VectorStore:
		return n.Alias.Set()
	case CompareAndSwap, FetchAndAdd, Swap, Fence, Lock, Unlock:
		return AllAliases
	case Call:
		return ^g.CallOf(n).Keeps
	default:
		return 0
	}
}
