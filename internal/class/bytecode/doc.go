// Package bytecode owns the instruction set and what follows from a method's code alone: decoding,
// stack depths, the collector's stack maps, and the messages of NullPointerException. It imports
// only classfile, and loads no class.
//
// Except for CheckedLength, everything here expects code that is verified or trusted.
package bytecode
