package view

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/engine"
	"github.com/kopi-jvm/kopi/internal/engine/opt/ir"
	"github.com/kopi-jvm/kopi/internal/observe/inspect/timeline"
	"github.com/kopi-jvm/kopi/internal/observe/profile"
)

const mostMethods = 100

// ErrNotCompiled says that an ID stands for no method with machine code.
var ErrNotCompiled = errors.New("This method has no machine code now.")

// Method is a compiled method.
type Method struct {
	ID         int       `json:"id"`
	Class      ClassName `json:"class"`
	Name       string    `json:"name"`
	Ordinal    int       `json:"ordinal"`
	Parameters string    `json:"parameters"`
	Tier       string    `json:"tier"`
	Bytecode   int       `json:"bytecode"` // bytes
	Code       int       `json:"code"`
	Samples    int64     `json:"samples"`
	Discards   int       `json:"discards"`
}

func methodOf(s engine.Standing, samples int64) Method {
	m := s.Method
	d := Method{int(meta.NearTo(m)), NameOf(m.Class), readable(m.Name()), int(m.Ordinal), parameters(m.Descriptor()), profile.KindOfCode(s.Code).String(), len(m.Code()), 0, samples, s.Discards}
	if s.Code != nil {
		d.Code = int(s.Code.Size)
	}
	return d
}

// samplesOf tells overloads apart by their lines.
func (f *Flames) samplesOf(m *meta.Method, name string) (samples int64) {
	byLine := f.own[name]
	if byLine == nil {
		return 0
	}
	var lines map[int]bool
	if slices.ContainsFunc(m.Class.Methods, func(other *meta.Method) bool { return other != m && other.Name() == m.Name() }) {
		lines = map[int]bool{}
		for bci := range m.Code() {
			lines[max(m.Line(bci), 0)] = true
		}
	}
	for line, n := range byLine {
		if lines == nil || lines[line] {
			samples += n
		}
	}
	return samples
}

// Compiled counts the compiled methods, and lists the hottest that a search has found.
type Compiled struct {
	Baseline  int      `json:"baseline"`
	Optimized int      `json:"optimized"`
	Discards  int      `json:"discards"`
	Samples   int64    `json:"samples"`
	Found     int      `json:"found"`
	First     []Method `json:"first"`
}

func standings() (all []engine.Standing) {
	engine.Standings(func(s engine.Standing) { all = append(all, s) })
	return all
}

// SearchMethods lists the compiled methods whose names hold some text, in any case.
func (f *Flames) SearchMethods(text string, onlyDiscarded bool) Compiled {
	type match struct {
		*engine.Standing
		name    string
		samples int64
	}
	result, all, text := Compiled{Samples: f.total()}, standings(), strings.ToLower(text)
	var found []match
	for i := range all {
		s := &all[i]
		if tier := profile.KindOfCode(s.Code); tier == profile.Optimized {
			result.Optimized++
		} else if tier == profile.Baseline {
			result.Baseline++
		}
		result.Discards += s.Discards
		name := readable(s.Method.Class.String() + "." + s.Method.Name())
		if (s.Discards > 0 || !onlyDiscarded) && (text == "" || strings.Contains(strings.ToLower(name), text)) {
			found = append(found, match{s, name, f.samplesOf(s.Method, name)})
		}
	}
	slices.SortFunc(found, func(a, b match) int {
		return cmp.Or(cmp.Compare(b.samples, a.samples), cmp.Compare(profile.KindOfCode(b.Code), profile.KindOfCode(a.Code)),
			strings.Compare(a.name, b.name), cmp.Compare(meta.NearTo(a.Method), meta.NearTo(b.Method)))
	})
	result.Found = len(found)
	for _, m := range found[:min(len(found), mostMethods)] {
		result.First = append(result.First, methodOf(*m.Standing, m.samples))
	}
	return result
}

// Event is a step in a method's way through the tiers.
type Event struct {
	At    float64          `json:"at"`
	Kind  engine.EventKind `json:"kind"`
	Bytes int              `json:"bytes"`
	Took  float64          `json:"took"`
	Why   string           `json:"why"`
	Site  ir.Site          `json:"site"`
}

// Compilation is what the compilers have done with one method. The decisions are those of its last optimized code.
type Compilation struct {
	Method
	Events      []Event             `json:"events"`
	Explained   bool                `json:"explained"`
	Calls       []ir.CallNote       `json:"calls"`
	Allocations []ir.AllocationNote `json:"allocations"`
	Locks       []ir.LockNote       `json:"locks"`
}

// FindMethod returns the compiled method with an ID.
func FindMethod(id int) (engine.Standing, error) {
	for _, s := range standings() {
		if int(meta.NearTo(s.Method)) == id {
			return s, nil
		}
	}
	return engine.Standing{}, ErrNotCompiled
}

// Compilation describes a compiled method.
func (f *Flames) Compilation(s engine.Standing) Compilation {
	c := Compilation{Method: methodOf(s, f.samplesOf(s.Method, ir.NameOf(s.Method)))}
	for _, e := range s.Events {
		c.Events = append(c.Events, Event{e.At.Seconds(), e.Kind, e.Bytes, timeline.Milliseconds(e.Took), e.Why, e.Site})
	}
	if n := s.Notes; n != nil {
		c.Explained, c.Calls, c.Allocations, c.Locks = true, n.Calls, n.Allocations, n.Locks
	}
	return c
}
