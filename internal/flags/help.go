package flags

import (
	"fmt"
	"strconv"
)

// Section is a heading in the help.
type Section string

// The sections of the VM's options.
const (
	Standard  Section = "Standard options"
	Modules   Section = "Modules"
	Extra     Section = "Extra options"
	Memory    Section = "Memory"
	Execution Section = "Execution"
	Debugging Section = "Debugging aids"
	Ignored   Section = "Accepted with no effect"
	Refused   Section = "Refused"
)

// Entry describes an option, in each of its spellings.
type Entry struct {
	Syntax []string
	Help   string
}

// NewEntry describes an option whose names are each followed by value.
func NewEntry(names []string, value, help string) Entry {
	entry := Entry{Help: help}
	for _, name := range names {
		entry.Syntax = append(entry.Syntax, name+value)
	}
	return entry
}

// Help describes the options in a section.
func Help(section Section) []Entry {
	var entries []Entry
	for _, o := range options {
		if o.section == section {
			if o.since != 0 {
				o.help += fmt.Sprintf(" Needs JDK %d or later.", o.since)
			}
			entries = append(entries, NewEntry(o.names, o.value, o.help))
		}
	}
	for i := range settings {
		if settings[i].section == section {
			entries = append(entries, settings[i].entry())
		}
	}
	switch section {
	case Extra:
		entries = append(entries,
			Entry{[]string{optionsFile + "FILE"}, "Read more options, separated by white space, from a file."},
			Entry{[]string{settingsFile + "FILE"}, "Read -XX flags, written without that prefix, from a file."},
			Entry{[]string{"-XX:+IgnoreUnrecognizedVMOptions"}, "Skip the options that Kopi doesn't know."})
	case Ignored:
		for _, f := range facts {
			if f.reason != "" {
				entries = append(entries, f.entry())
			}
		}
	case Refused:
		entries = append(entries, Entry{[]string{"-XX:StartFlightRecording[=OPTIONS]"}, "Kopi has no flight recorder."})
	}
	return entries
}

func (s *setting) entry() Entry {
	kind, value := s.read(Default())
	syntax := "-XX:" + s.name + "=N"
	switch kind {
	case Bool:
		if value == "true" {
			return Entry{[]string{"-XX:[+|-]" + s.name}, s.help + " On by default."}
		}
		return Entry{[]string{"-XX:+" + s.name}, s.help}
	case Size:
		syntax = "-XX:" + s.name + "=SIZE"
		if n, _ := parseSize(value); n != 0 && n%(1<<20) == 0 {
			value = strconv.FormatUint(n>>20, 10) + "m"
		}
	case String:
		syntax = "-XX:" + s.name + "=TEXT"
	}
	if value == "" || value == "0" {
		return Entry{[]string{syntax}, s.help}
	}
	return Entry{[]string{syntax}, s.help + " The default is " + value + "."}
}

func (f fact) entry() Entry {
	syntax := "-XX:" + f.name + "=VALUE"
	switch f.value {
	case "true":
		syntax = "-XX:-" + f.name
	case "false":
		syntax = "-XX:+" + f.name
	}
	return Entry{[]string{syntax}, f.reason + ". Gets a notice."}
}
