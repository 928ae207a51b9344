package launcher

import (
	"fmt"
	"strings"

	"github.com/kopi-jvm/kopi/internal/flags"
)

var sections = []flags.Section{flags.Standard, flags.Modules, flags.Extra, flags.Memory, flags.Execution, flags.Debugging, flags.Ignored, flags.Refused}

// Manual is the synopsis, description and options of the man page, in roff.
func Manual() string {
	// \& keeps a line that starts with a dot from being a request. The rest would become typographic marks.
	escaper := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`)
	text := func(line string) string { return `\&` + escaper.Replace(strings.TrimSpace(line)) + "\n" }

	page := []byte(".SH SYNOPSIS\n.nf\n")
	for line := range strings.Lines(strings.TrimPrefix(synopsis, "Usage:")) {
		page = append(page, text(line)...)
	}
	page = append(page, ".fi\n.SH DESCRIPTION\n"...)
	for line := range strings.Lines(summary + sizeNote) {
		page = append(page, text(line)...)
	}
	page = append(page, ".SH OPTIONS\n"...)
	for _, section := range sections {
		page = fmt.Appendf(page, ".SS %s\n", section)
		for _, entry := range entries(section) {
			page = fmt.Appendf(page, ".TP\n.B %s%s", text(strings.Join(entry.Syntax, ", ")), text(entry.Help))
		}
	}
	return string(page)
}
