package launcher

import (
	"fmt"
	"strings"

	"github.com/kopi-jvm/kopi/internal/flags"
)

const synopsis = `Usage: kopi [OPTIONS] CLASS [ARGUMENTS]
       kopi [OPTIONS] -jar JAR [ARGUMENTS]
       kopi [OPTIONS] -m MODULE[/CLASS] [ARGUMENTS]
       kopi [OPTIONS] FILE.java [ARGUMENTS]
       kopi home DIR
       kopi cache [clear]
`

const summary = `Kopi runs a Java program on the JDK in $JAVA_HOME, or else on an installed JDK 17, 21 or 25.
"kopi home" makes DIR a JDK whose java and other tools run on Kopi.
"kopi cache" shows the classes and code that Kopi keeps from earlier runs, or clears them.
@FILE stands for the arguments in that file. A space may replace the = after a module option's name.
`

const sizeNote = "A SIZE is in bytes, or ends with k, m, g or t.\n"

// Usage is the text of --help.
func Usage() string {
	return synopsis + "\n" + summary + describe(flags.Standard, flags.Modules)
}

// ExtraUsage is the text of --help-extra.
func ExtraUsage() string {
	return sizeNote + describe(flags.Extra, flags.Memory, flags.Execution, flags.Debugging, flags.Ignored, flags.Refused)
}

// entries gives the launcher's options in a section, and then the VM's.
func entries(section flags.Section) []flags.Entry {
	var all []flags.Entry
	for _, o := range options {
		if o.section == section {
			all = append(all, flags.NewEntry(o.names, o.value, o.help))
		}
	}
	return append(all, flags.Help(section)...)
}

func describe(sections ...flags.Section) string {
	const indent, width = 32, 100
	var text []byte
	for _, section := range sections {
		text = fmt.Appendf(text, "\n%s:\n", section)
		for _, entry := range entries(section) {
			line := "  " + strings.Join(entry.Syntax, ", ")
			for i, word := range strings.Fields(entry.Help) {
				if i == 0 && len(line) >= indent || len(line)+len(word) >= width {
					text, line = fmt.Appendln(text, line), ""
				}
				line = fmt.Sprintf("%-*s %s", indent, line, word)
			}
			text = fmt.Appendln(text, line)
		}
	}
	return string(text)
}
