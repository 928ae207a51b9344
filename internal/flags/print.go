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
	var line, table string
	for _, name := range slices.Sorted(slices.Values(Names())) {
		flag, _ := o.Lookup(name)
		origin := "default"
		if size := chosen(name); flag.Value == "0" && size != 0 {
			flag.Value, origin = fmt.Sprint(size), "ergonomic"
		} else if flag.Given {
			origin = "command line"
		}
		if origin != "default" {
			line += flag.option() + " "
		}
		table += fmt.Sprintf("%9s %-40s = %-30s %20s {%s}\n", flag.Kind.cType(), name, flag.Value, "{product}", origin)
	}
	var report strings.Builder
	if o.PrintCommandLineFlags {
		report.WriteString(line + "\n")
	}
	if o.PrintFlagsFinal {
		report.WriteString("[Global flags]\n" + table)
	}
	return report.String()
}

// option spells the flag as on a command line.
func (f Flag) option() string {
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
