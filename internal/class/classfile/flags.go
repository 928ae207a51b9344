package classfile

// Flags holds the access flags of a class, field, method or parameter.
type Flags uint16

// Some bits mean one thing for a class and another for a field or a method (JVMS 4.1, 4.5, 4.6).
const (
	Public       Flags = 0x0001
	Private      Flags = 0x0002
	Protected    Flags = 0x0004
	Static       Flags = 0x0008
	Final        Flags = 0x0010
	Synchronized Flags = 0x0020
	Super        Flags = 0x0020
	Volatile     Flags = 0x0040
	Bridge       Flags = 0x0040
	Transient    Flags = 0x0080
	Varargs      Flags = 0x0080
	Native       Flags = 0x0100
	Interface    Flags = 0x0200
	Abstract     Flags = 0x0400
	Strict       Flags = 0x0800
	Synthetic    Flags = 0x1000
	Annotation   Flags = 0x2000
	Enum         Flags = 0x4000
	Module       Flags = 0x8000
)

// The bits that have a meaning in each place. The others are dropped.
const (
	visibility  = Public | Private | Protected
	classFlags  = Public | Final | Super | Interface | Abstract | Synthetic | Annotation | Enum
	innerFlags  = classFlags | Private | Protected | Static
	fieldFlags  = visibility | Static | Final | Volatile | Transient | Synthetic | Enum
	methodFlags = visibility | Static | Final | Synchronized | Bridge | Varargs | Native | Abstract | Strict | Synthetic
)

// Has reports whether any of the given flags is set.
func (f Flags) Has(anyOf Flags) bool { return f&anyOf != 0 }

func (f Flags) hasAll(all Flags) bool { return f&all == all }

func (f Flags) ambiguousVisibility() bool {
	v := f & visibility
	return v&(v-1) != 0
}

// normalClassFlags keeps the known bits. Old compilers left Abstract off interfaces.
func normalClassFlags(f, known Flags, major uint16) Flags {
	if major >= Java9 {
		known |= Module
	}
	if f.Has(Interface) && major < Java6 {
		f |= Abstract
	}
	return f & known
}

// JVMS 4.1
func legalClassFlags(f Flags, major uint16) bool {
	switch {
	case f.hasAll(Abstract | Final):
		return false
	case f.Has(Interface):
		return f.Has(Abstract) && (major < Java5 || !f.Has(Super|Enum))
	}
	return major < Java5 || !f.Has(Annotation)
}

// JVMS 4.5
func legalFieldFlags(f Flags, inInterface bool, major uint16) bool {
	if f.ambiguousVisibility() || f.hasAll(Final|Volatile) {
		return false
	}
	return !inInterface || f.hasAll(Public|Static|Final) && !f.Has(Transient) && (major < Java5 || !f.Has(Enum))
}

// JVMS 4.6
func legalMethodFlags(f Flags, inInterface, constructor bool, major uint16) bool {
	if inInterface && major < Java5 {
		return f.hasAll(Public|Abstract) && !f.Has(Static|Final|Native)
	}
	var banned Flags
	if f.Has(Abstract) {
		banned = Final | Native | Private | Static
		if major >= Java5 {
			banned |= Synchronized
		}
		if major >= Java5 && major < Java17 {
			banned |= Strict
		}
	}
	switch {
	case inInterface:
		if !f.Has(Public|Private) || major < Java8 && !f.Has(Abstract) {
			return false
		}
		banned |= Native | Final | Synchronized
	case constructor:
		banned |= Static | Final | Synchronized | Native | Abstract
		if major >= Java5 {
			banned |= Bridge
		}
	}
	return !f.ambiguousVisibility() && !f.Has(banned)
}
