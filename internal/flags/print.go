package flags

import (
	"fmt"
	"slices"
	"strings"
)

// Report gives what -XX:+PrintCommandLineFlags and -XX:+PrintFlagsFinal ask for, in the layout that scripts parse.
// chosen gives the size that the VM took for a flag that no option set, or 0.
func (o *Options) Report(chosen func(name string) uint64) string {
	if !o.PrintCommandLineFlags && !o.PrintFlagsFinal {
		return ""
	}
	line, table := o.Describe(chosen)
	var report string
	if o.PrintCommandLineFlags {
		report += line
	}
	if o.PrintFlagsFinal {
		report += table
	}
	return report
}

// Describe gives a line with the flags that are not at their defaults, and a table of all.
func (o *Options) Describe(chosen func(name string) uint64) (line, table string) {
	for _, name := range slices.Sorted(slices.Values(Names())) {
		given, _ := o.Lookup(name)
		flag, _ := o.Settled(name, chosen)
		origin, group := "default", "{product}"
		switch {
		case flag.Changed != Unchanged:
			origin = [...]string{ByBean: "management", ByTool: "attach"}[flag.Changed]
		case flag.Value != given.Value || !flag.Given && flag.Value == "true" && strings.HasPrefix(name, "Use") && strings.HasSuffix(name, "GC"):
			origin = "ergonomic"
		case flag.Given:
			origin = "command line"
		}
		if origin != "default" {
			line += flag.Option() + " "
		}
		if IsManageable(name) {
			group = "{manageable}"
		}
		table += fmt.Sprintf("%9s %-40s = %-30s %20s {%s}\n", flag.Kind.cType(), name, flag.Value, group, origin)
	}
	return line + "\n", "[Global flags]\n" + table
}

// Settled is Lookup with the size that the VM took for a flag that no option set.
func (o *Options) Settled(name string, chosen func(name string) uint64) (Flag, bool) {
	flag, ok := o.Lookup(name)
	if size := chosen(name); flag.Value == "0" && size != 0 {
		flag.Value = fmt.Sprint(size)
	}
	return flag, ok
}

// Option spells the flag as on a command line.
func (f Flag) Option() string {
	switch {
	case f.Kind != Bool:
		return "-XX:" + f.Name + "=" + f.Value
	case f.Value == "true":
		return "-XX:+" + f.Name
	}
	return "-XX:-" + f.Name
}

func (k Kind) cType() string {
	switch k {
	case Int:
		return "intx"
	case Size:
		return "size_t"
	case String:
		return "ccstr"
	default:
		return string(k)
	}
}
