package flags

import (
	_ "embed"
	"iter"
	"slices"
	"strings"
)

// hotSpotFlags lists the -XX flags of other VMs that start scripts may pass. It is searched as text, so that it
// costs nothing until such a flag appears.
//
//go:embed hotspot.txt
var hotSpotFlags string

// hotSpotLines gives each line of the list as a kind and its names.
func hotSpotLines() iter.Seq2[Kind, string] {
	return func(yield func(Kind, string) bool) {
		for line := range strings.Lines(hotSpotFlags) {
			if kind, names, ok := strings.Cut(line, " "); ok && kind != "#" && !yield(Kind(kind), names) {
				return
			}
		}
	}
}

// hotSpotKind gives the kind of a listed flag, or "".
func hotSpotKind(name string) Kind {
	for kind, names := range hotSpotLines() {
		if strings.Contains(names, name) && slices.Contains(strings.Fields(names), name) {
			return kind
		}
	}
	return ""
}

// A fact is a HotSpot flag that has one value in Kopi. Asking for another gets a notice, if it has a reason.
type fact struct{ name, value, reason string }

const (
	onlyG1     = "G1 is Kopi's collector for short pauses"
	noCommands = "Kopi runs no command when it fails"
)

var facts = []fact{
	{"UseZGC", "false", onlyG1},
	{"UseShenandoahGC", "false", onlyG1},
	{"UseEpsilonGC", "false", "Kopi always collects"},
	{"UseCompressedOops", "true", "Kopi's references always have 32 bits"},
	{"ObjectAlignmentInBytes", "8", "Kopi always aligns objects to 8 bytes"},
	{"UseCompressedClassPointers", "true", ""},
	{"UseCompactObjectHeaders", "true", ""},
	{"CompactStrings", "true", ""},
	{"TieredCompilation", "true", ""},
	{"UseTLAB", "true", ""},
	{"CrashOnOutOfMemoryError", "false", "Kopi has -XX:+ExitOnOutOfMemoryError instead"},
	{"OnOutOfMemoryError", "", noCommands},
	{"OnError", "", noCommands},
}

func findFact(name string) *fact {
	if i := slices.IndexFunc(facts, func(f fact) bool { return f.name == name }); i >= 0 {
		return &facts[i]
	}
	return nil
}

func (p *parser) warnIfUnmet(name, value string) {
	if f := findFact(name); f != nil && f.value != value && f.reason != "" {
		p.warn("Ignoring option %s; %s", name, f.reason)
	}
}

// suggestion gives a line that names the flag most like a misspelt one, or "" if none is close.
func (o *Options) suggestion(misspelt string) string {
	best, score := "", 0.7
	consider := func(name string) {
		if s := similarity(misspelt, name); s > score {
			best, score = name, s
		}
	}
	for i := range settings {
		consider(settings[i].name)
	}
	for kind, names := range hotSpotLines() {
		for name := range strings.FieldsSeq(names) {
			if kind != removed {
				consider(name)
			}
		}
	}
	if best == "" {
		return ""
	}
	if _, kind := o.find(best); kind == Bool {
		return "\nDid you mean '(+/-)" + best + "'?"
	}
	return "\nDid you mean '" + best + "=<value>'?"
}

// similarity is Dice's coefficient over pairs of adjacent letters: 1 for equal names, 0 for unrelated ones.
func similarity(a, b string) float64 {
	if len(a) > 2*len(b) {
		return 0
	}
	shared := 0
	for i := 0; i+2 <= len(a); i++ {
		if strings.Contains(b, a[i:i+2]) {
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(a)+len(b))
}
