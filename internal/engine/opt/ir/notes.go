package ir

import (
	"unique"

	"github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/meta"
)

// Notes explain a compilation to a person. They hold only text, so they may outlive the classes that they name.
type Notes struct {
	Calls       []CallNote // in the order of parsing, so each follows the call that it is inlined in
	Allocations []AllocationNote
	Locks       []LockNote
}

// Site is an instruction of the compiled method, or of one that is inlined.
type Site struct {
	Method string `json:"method"`
	BCI    int    `json:"bci"`
	Line   int    `json:"line"` // negative if unknown
}

// NameOf returns "a.b.Class.method", in memory that all notes share.
func NameOf(m *meta.Method) string {
	return unique.Make(classfile.StandardUTF(m.Class.String() + "." + m.Name())).Value()
}

// SiteAt describes an instruction.
func SiteAt(m *meta.Method, bci int) Site { return Site{NameOf(m), bci, m.Line(bci)} }

// CallNote is the decision at a call whose target is known.
type CallNote struct {
	Callee  string  `json:"callee"`
	Refusal string  `json:"refusal"` // empty if it is inlined
	Depth   int32   `json:"depth"`
	BCI     int32   `json:"bci"`
	Bytes   int32   `json:"bytes"`
	Runs    float32 `json:"runs"` // for each entry to the code
}

// Escape says how far an object gets from the code that makes it.
type Escape string

// The escape states.
const (
	NoEscape     Escape = "none"
	ArgEscape    Escape = "argument" // calls are given it, and don't keep it
	GlobalEscape Escape = "global"
)

// Outcome is what has become of an allocation.
type Outcome string

// The outcomes.
const (
	Removed  Outcome = "removed"
	InFrame  Outcome = "frame"
	Deferred Outcome = "deferred" // it is made only on the paths where it escapes
	InHeap   Outcome = "heap"
)

// AllocationNote is the fate of one allocation.
type AllocationNote struct {
	Site
	Class   string  `json:"class"`
	Escape  Escape  `json:"escape"`
	Outcome Outcome `json:"outcome"`
}

// LockNote is the fate of one entry to a monitor.
type LockNote struct {
	Site
	Class   string `json:"class"`
	Removed bool   `json:"removed"`
}

// NoteCall records a decision about inlining, if the graph keeps notes.
func (g *Graph) NoteCall(m *meta.Method, depth, bci int, runs float64, refusal string) {
	if g.Notes != nil {
		g.Notes.Calls = append(g.Notes.Calls, CallNote{NameOf(m), refusal, int32(depth), int32(bci), int32(len(m.Code())), float32(runs)})
	}
}
