package launcher

import (
	"slices"
	"strings"
	"testing"
)

func TestToolArguments(t *testing.T) {
	for _, c := range []struct{ line, option, arguments string }{
		{"jar -J-Xmx9m cf @absent -J-Da=b", "-Da=b", "cf @absent"},
		{"javac -version -cp x", allModules, "-version -cp x"},
		{"jimage list @@x", "-Dapplication.home=/jdk", "list @x"},
		{"jshell a.jsh", "-Djdk.module.main=jdk.jshell", "--execution=local a.jsh"},
		{"jshell --execution jdi", "-Djdk.module.main=jdk.jshell", "--execution jdi"},
	} {
		words := strings.Fields(c.line)
		got, err := findTool(words[0]).parse(words[1:], "/jdk", func(string) string { return "" }, 25)
		if err != nil || got.Action != Run || !slices.Contains(got.VMArguments, c.option) || strings.Join(got.Arguments, " ") != c.arguments {
			t.Errorf("%s: got %+v, %v, want the option %s and the arguments %q", c.line, got, err, c.option, c.arguments)
		}
	}
}
