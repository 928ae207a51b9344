package object

import "github.com/kopi-jvm/kopi/internal/memory/raw"

// Shape tells the collector how to measure and scan an object.
type Shape uint8

// The shapes of objects.
const (
	Instance         Shape = iota
	PrimitiveArray         // ElementShift gives the size of an element
	ReferenceArray         // the elements are references
	Mirror                 // a java.lang.Class, followed by the static fields of the class that it stands for
	Loader                 // a java.lang.ClassLoader, which keeps its domain alive
	SoftReference          // this and the following have a referent, which Refs leaves out
	WeakReference          //
	FinalReference         //
	PhantomReference       //
)

// Domain numbers a group of classes that are unloaded together, with the references that their metadata holds.
// Its instances, mirrors and class loader object each keep it alive.
type Domain uint32

// Permanent is the domain of classes that are never unloaded.
const Permanent Domain = 0

// Fields that the VM adds to mirrors and class loaders, all 32 bits wide.
const (
	MirrorSizeOffset    Offset = 8  // the size of this mirror in bytes
	MirrorStaticsOffset Offset = 12 // the number of static references, which start at Layout.Size
	MirrorClassOffset   Offset = 16 // the address of the class
	MirrorDomainOffset  Offset = 20
	MirrorFieldsOffset  Offset = 24 // where the declared fields start
	LoaderDomainOffset  Offset = 8
	LoaderFieldsOffset  Offset = 12
)

// Run is a sequence of adjacent reference fields.
type Run struct {
	Offset Offset
	Count  uint32
}

// Layout is what the collector knows of a class. It is the first part of the class's metadata.
type Layout struct {
	Shape        Shape
	ElementShift uint8
	Size         uint32 // of an instance, in bytes
	Domain       Domain
	Refs         []Run
}

// IsArray reports whether the objects are arrays.
func (l *Layout) IsArray() bool { return l.Shape == PrimitiveArray || l.Shape == ReferenceArray }

// ArraySize returns the size in bytes of an array of this layout.
func (l *Layout) ArraySize(length int) int {
	return raw.AlignUp(ElementsOffset+length<<l.ElementShift, Alignment)
}

// SizeOf returns the size in bytes of an object of this layout.
func (l *Layout) SizeOf(r Ref) int {
	switch l.Shape {
	case PrimitiveArray, ReferenceArray:
		return l.ArraySize(r.Length())
	case Mirror:
		return int(Get[uint32](r, MirrorSizeOffset))
	default:
		return int(l.Size)
	}
}

// Size returns the object's size in bytes.
func (r Ref) Size() int { return r.Layout().SizeOf(r) }
