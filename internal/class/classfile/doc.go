// Package classfile parses class files and checks their format (JVMS 4.1 to 4.8). It also owns
// descriptors and modified UTF-8. Of Kopi it imports only raw.
//
// A File is an index into the class's bytes. Its only pointers are its four slices, whose elements
// are pointer-free, so it can be copied into an arena outside Go's heap. The strings that it
// returns are views of those bytes, in modified UTF-8: the bytes must never change, and a string
// that outlives them must be cloned.
//
// Accessors don't panic on a parsed File, trusted or not. A constant pool index that is out of
// range, or that names the wrong kind of constant, gives zero values.
package classfile
