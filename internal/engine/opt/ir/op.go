package ir

// Op is what a node does.
type Op uint8

// The operations. Their arguments are in parentheses, and the fields of Node that they use follow.
const (
	Invalid Op = iota

	// Constants are in no block.
	Const      // Aux has the bits; a reference is null
	Object     // Aux is a handle
	ClassConst // Aux is the class

	Param    // Aux is its slot
	OSRLocal // Aux is its slot in the frame that the code takes over
	Caught   // the exception, at the start of a Try's second successor
	Phi      // (one for each predecessor)
	// Pi (value, optional guard) is the value, with what is known of it once the guard has passed or, if Aux isn't 0,
	// in the block Aux. Whatever relies on that knowledge uses the Pi, and so can't move above it.
	Pi
	Virtual // an object that escape analysis has removed; only states name it
	// FrameArray is a new array of Class, with Aux elements, in the frame. Only states and accesses to its elements name it.
	FrameArray

	Add
	Sub
	Mul
	Div // an integer divisor is not zero
	Rem
	And
	Or
	Xor
	Shl
	Shr
	Ushr
	Rotate // left
	Min
	Max
	MulHigh // Aux is 1 if unsigned
	Neg
	Abs
	Sqrt
	Fma   // (a, b, c) a*b+c
	Round // Aux is a rounding mode
	LeadingZeros
	TrailingZeros
	BitCount
	ReverseBytes
	Convert  // to Type
	Bits     // the same bits as another Type
	Narrow   // an int to Kind and back
	Sign     // (a, b) -1, 0 or 1; Aux is the result for NaN
	Select   // (a, b, x, y) Cond
	Length   // (array)
	ClassOf  // (object)
	LoadMeta // (near pointer) Aux, Kind: metadata that never changes

	Load           // (object) Aux, Kind, Alias
	LoadElement    // (array, index) Kind, Alias; Aux is added to the index
	LoadRaw        // (object or null, offset) Kind
	LoadThread     // Aux, Alias
	Store          // (object, value), as Load
	StoreElement   // (array, index, value)
	StoreRaw       // (object or null, offset, value)
	CompareAndSwap // (object or null, offset, expected, value); Aux is 1 for the witness, 0 for success
	FetchAndAdd    // (object or null, offset, value)
	Swap           // (object or null, offset, value)
	Fence          // no access moves across it; Aux is 1 if the processor needs telling too

	New      // Class
	NewArray // (class, length), which is not negative
	Box      // (value, cache or null) Class, Kind: valueOf of a wrapper; Aux is the least value in the cache
	Lock     // (object)
	Unlock   // (object)
	Call     // (arguments) Aux indexes Calls
	Poll
	KeepAlive // (object)
	// Guard (a, b, subject) deoptimizes unless Cond holds, and is otherwise a Pi of the subject.
	Guard
	LoopEntry // holds the state in a loop's preheader, for guards that are moved there

	// Vector operations have Lanes of a Kind.
	Broadcast   // (scalar)
	VectorLoad  // (array, index) as LoadElement
	VectorStore // (array, index, vector)
	VectorOp    // (vectors, or a vector and a constant count) Aux is the scalar Op
	Reduce      // (vector) Aux is the scalar Op
	VectorEnd   // ends the use of wide registers

	Goto
	If     // (a, b) Cond; the first successor is for true
	Switch // (key) Aux indexes Switches
	Try    // follows a Call; the second successor is for an exception
	Return // (optional value)
	Throw  // (exception) leaves the frame
	Deopt
	opCount
)

type traits uint8

const (
	pure        traits = 1 << iota // depends only on its arguments
	commutative                    // for integers and, NaN's bits aside, for floats
	removable                      // when its result is unused
	terminator
)

var ops = [opCount]struct {
	name string
	traits
}{
	Invalid: {"invalid", 0}, Const: {"const", pure}, Object: {"object", pure}, ClassConst: {"class", pure},
	Param: {"param", removable}, OSRLocal: {"osr_local", removable}, Caught: {"caught", removable}, Phi: {"phi", removable},
	Pi: {"pi", removable}, Virtual: {"virtual", removable}, FrameArray: {"frame_array", removable},

	Add: {"add", pure | commutative}, Sub: {"sub", pure}, Mul: {"mul", pure | commutative}, Div: {"div", pure}, Rem: {"rem", pure},
	And: {"and", pure | commutative}, Or: {"or", pure | commutative}, Xor: {"xor", pure | commutative},
	Shl: {"shl", pure}, Shr: {"shr", pure}, Ushr: {"ushr", pure}, Rotate: {"rotate", pure},
	Min: {"min", pure | commutative}, Max: {"max", pure | commutative}, MulHigh: {"mul_high", pure | commutative},
	Neg: {"neg", pure}, Abs: {"abs", pure}, Sqrt: {"sqrt", pure}, Fma: {"fma", pure}, Round: {"round", pure},
	LeadingZeros: {"leading_zeros", pure}, TrailingZeros: {"trailing_zeros", pure}, BitCount: {"bit_count", pure}, ReverseBytes: {"reverse_bytes", pure},
	Convert: {"convert", pure}, Bits: {"bits", pure}, Narrow: {"narrow", pure}, Sign: {"sign", pure}, Select: {"select", pure},
	Length: {"length", pure}, ClassOf: {"class_of", pure}, LoadMeta: {"load_meta", pure},

	Load: {"load", removable}, LoadElement: {"load_element", removable}, LoadRaw: {"load_raw", removable}, LoadThread: {"load_thread", removable},
	Store: {"store", 0}, StoreElement: {"store_element", 0}, StoreRaw: {"store_raw", 0},
	CompareAndSwap: {"compare_and_swap", 0}, FetchAndAdd: {"fetch_and_add", 0}, Swap: {"swap", 0}, Fence: {"fence", 0},

	New: {"new", removable}, NewArray: {"new_array", 0}, Box: {"box", removable}, Lock: {"lock", 0}, Unlock: {"unlock", 0}, Call: {"call", 0},
	Poll: {"poll", 0}, KeepAlive: {"keep_alive", 0}, Guard: {"guard", 0}, LoopEntry: {"loop_entry", 0},

	Broadcast: {"broadcast", removable}, VectorLoad: {"vector_load", removable}, VectorStore: {"vector_store", 0},
	VectorOp: {"vector_op", removable}, Reduce: {"reduce", removable}, VectorEnd: {"vector_end", 0},

	Goto: {"goto", terminator}, If: {"if", terminator}, Switch: {"switch", terminator}, Try: {"try", terminator},
	Return: {"return", terminator}, Throw: {"throw", terminator}, Deopt: {"deopt", terminator},
}

func (op Op) String() string { return ops[op].name }

// IsPure reports whether the result depends only on the arguments.
func (op Op) IsPure() bool { return ops[op].traits&pure != 0 }

// IsCommutative reports whether the two arguments may change places.
func (op Op) IsCommutative() bool { return ops[op].traits&commutative != 0 }

// IsRemovable reports whether a node whose result is unused may go.
func (op Op) IsRemovable() bool { return ops[op].traits&(pure|removable) != 0 }

// IsTerminator reports whether the operation ends a block.
func (op Op) IsTerminator() bool { return ops[op].traits&terminator != 0 }

// IsTest reports whether the operation applies a Cond to its first two arguments.
func (op Op) IsTest() bool { return op == Guard || op == If || op == Select }

// IsConstant reports whether the node is in no block.
func (op Op) IsConstant() bool { return op >= Const && op <= ClassConst }
