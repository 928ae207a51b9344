package launcher

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var updateDocs = flag.Bool("update-docs", false, "rewrite the tables in docs/options.md")

func TestDocsEqualTheTables(t *testing.T) {
	const (
		page   = "../../docs/options.md"
		marker = "<!-- The rest is generated: go test ./internal/launcher -update-docs -->\n"
	)
	got, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(got), marker)
	want := []byte(prose + marker)
	for _, section := range sections {
		want = fmt.Appendf(want, "\n## %s\n\n| Option | Meaning |\n| --- | --- |\n", section)
		for _, entry := range entries(section) {
			want = fmt.Appendf(want, "| `%s` | %s |\n", strings.ReplaceAll(strings.Join(entry.Syntax, "`, `"), "|", `\|`), entry.Help)
		}
	}
	if *updateDocs {
		if err := os.WriteFile(page, want, 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("the page is stale; run this test with -update-docs (-want +got):\n%s", diff)
	}
}

func TestHelpShowsEveryOption(t *testing.T) {
	help := strings.Join(strings.Fields(Usage()+ExtraUsage()), " ")
	for _, section := range sections {
		for _, entry := range entries(section) {
			if want := strings.Join(entry.Syntax, ", ") + " " + entry.Help; !strings.Contains(help, want) {
				t.Errorf("the help lacks %q", want)
			}
		}
	}
}
