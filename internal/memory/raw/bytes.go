package raw

import "unsafe"

// SliceBytes views the memory of values that hold no pointers. Unlike an Address, the view may be of Go's own memory.
func SliceBytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*SizeOf[T]())
}

// ValueBytes is SliceBytes for one value.
func ValueBytes[T any](v *T) []byte { return SliceBytes(unsafe.Slice(v, 1)) }
