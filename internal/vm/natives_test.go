package vm

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kopi-jvm/kopi/internal/native"
)

func TestDocsListTheFunctionsThatAreLeftOut(t *testing.T) {
	const page, heading = "../../docs/native.md", "### Functions that are left out"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(text), heading)
	section, _, _ = strings.Cut(section, "\n#")
	listed, missing := regexp.MustCompile(`JVM_\w+`).FindAllString(section, -1), native.Unsupported(nativeTables())
	for _, name := range missing {
		if !slices.Contains(listed, name) {
			t.Errorf("%s is neither implemented nor listed in %s", name, page)
		}
	}
	for _, name := range listed {
		if !slices.Contains(missing, name) {
			t.Errorf("%s lists %s, which is implemented or which no JDK imports", page, name)
		}
	}
}
