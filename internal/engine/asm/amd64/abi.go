package amd64

// The System V calling convention.
var (
	// CArguments are the registers of a C function's integer arguments.
	CArguments = [...]Operand{RDI, RSI, RDX, RCX, R8, R9}
	// CResults are the registers in which a C function may return its result.
	CResults = [...]Operand{RAX, RDX, XMM0, XMM0 + 1}
)

// More of the System V calling convention.
const (
	CFloatArguments = 8 // from XMM0
	StackAlignment  = 16
)

// SavedRegister returns the offset of a general register in the ucontext_t that a signal handler gets.
func SavedRegister(r Operand) int {
	place := [...]int{R8: 0, R9: 1, R10: 2, R11: 3, R12: 4, R13: 5, R14: 6, R15: 7, RDI: 8, RSI: 9, RBP: 10, RBX: 11, RDX: 12, RAX: 13, RCX: 14, RSP: 15}
	return savedRegisters + 8*place[r]
}

// Offsets in a signal handler's ucontext_t and siginfo_t.
const (
	savedRegisters = 40
	SavedPC        = savedRegisters + 8*16
	SignalCode     = 8
	FaultAddress   = 16
)
