package flags

import (
	"slices"
	"strings"
)

// selectLogs reads -Xlog:SELECTIONS:OUTPUT:DECORATORS, where a selection is like "gc*" or "class+load=info".
func (p *parser) selectLogs(value string) error {
	selections, rest, _ := strings.Cut(value, ":")
	output, _, _ := strings.Cut(rest, ":")
	if selections == "disable" {
		selections = "all=off"
	}
	for selection := range strings.SplitSeq(strings.ToLower(selections), ",") {
		tags, level, _ := strings.Cut(selection, "=")
		on := level != "off" && level != "warning" && level != "error"
		gc, class := selects(tags, "gc"), selects(tags, "class", "load")
		if output != "" && output != "stdout" && output != "#0" {
			if on && (gc || class) {
				p.warnLogOutput()
			}
			continue
		}
		if gc {
			p.VerboseGC = on
		}
		if class {
			p.VerboseClass = on
		}
	}
	return nil
}

// selects reports whether a selection covers the log that has exactly these tags.
func selects(selection string, tags ...string) bool {
	if selection == "" || selection == "all" {
		return true
	}
	selection, orMore := strings.CutSuffix(selection, "*")
	wanted := strings.Split(selection, "+")
	foreign := slices.ContainsFunc(wanted, func(tag string) bool { return !slices.Contains(tags, tag) })
	return !foreign && (orMore || len(wanted) == len(tags))
}

func (p *parser) warnLogOutput() {
	p.warn("Ignoring option %s; Kopi logs only to standard output", p.argument)
}
