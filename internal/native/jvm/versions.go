package jvm

import (
	"bytes"
	"math"
	"sync"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
)

// The library parses a member's annotations long after it got their bytes, through the class's one ConstantPool. So that
// this survives a redefinition, that pool is the first version's, followed by the constants that later versions'
// annotations use.

type constant struct {
	pool  *meta.Pool
	index uint16
}

type constantValue struct {
	tag  classfile.Tag
	text string
	bits uint64
}

func (c constant) value() constantValue {
	v := constantValue{tag: c.pool.Tag(c.index)}
	switch v.tag {
	case classfile.TagUtf8:
		v.text = c.pool.Utf8(c.index)
	case classfile.TagInteger, classfile.TagFloat:
		v.bits = uint64(c.pool.Bits32(c.index))
	case classfile.TagLong, classfile.TagDouble:
		v.bits = c.pool.Bits64(c.index)
	}
	return v
}

// laterConstants are those that follow the first version's, each once.
type laterConstants struct {
	sync.Mutex
	list    []constant
	indexes map[constantValue]uint16
}

type laterKey struct{ class *meta.Class }

// lockLater returns a class's later constants, locked.
func lockLater(c *meta.Class) *laterConstants {
	later := meta.Attached(c.Domain(), laterKey{c}, func() *laterConstants { return &laterConstants{indexes: map[constantValue]uint16{}} })
	later.Lock()
	return later
}

// reflectedCount returns the size of the pool that reflection sees.
func reflectedCount(c *meta.Class) int {
	first := c.Pool.First
	if first == c.Pool {
		return len(first.Pool)
	}
	later := lockLater(c)
	defer later.Unlock()
	return len(first.Pool) + len(later.list)
}

// reflectedConstant finds an index of the pool that reflection sees. One that is out of bounds stays so.
func reflectedConstant(c *meta.Class, index int) (*meta.Pool, int) {
	first := c.Pool.First
	if index < len(first.Pool) || index >= reflectedCount(c) {
		return first, index
	}
	later := lockLater(c)
	defer later.Unlock()
	found := later.list[index-len(first.Pool)]
	return found.pool, int(found.index)
}

// reflectedAnnotations returns the body of an attribute with the indexes of the pool that reflection sees. If that pool
// is full, a constant becomes index 0, which the library reports as malformed.
func reflectedAnnotations(pool *meta.Pool, attribute string, body []byte) []byte {
	if pool == pool.First {
		return body
	}
	later := lockLater(pool.Class)
	defer later.Unlock()
	body = bytes.Clone(body)
	classfile.RenumberAnnotations(attribute, body, func(index uint16) uint16 {
		c, next := constant{pool, index}, len(pool.First.Pool)+len(later.list)
		value := c.value()
		if _, known := later.indexes[value]; !known && next <= math.MaxUint16 && int(index) < len(pool.Pool) {
			later.indexes[value], later.list = uint16(next), append(later.list, c)
		}
		return later.indexes[value]
	})
	return body
}
