package attach

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func parse(line string) (values, error) {
	words, err := split(line)
	if err != nil {
		return nil, err
	}
	return bind(parameters{
		{Name: "file", Type: text, Argument: true, Mandatory: true},
		{Name: "-all", Type: boolean, Default: "false"},
		{Name: "-gz", Type: integer},
	}, words)
}

func TestParameters(t *testing.T) {
	for line, want := range map[string]string{
		"a":                     "map[-all:false file:a]",
		` -all  "a b" -gz=3`:    "map[-all:true -gz:3 file:a b]",
		"-all=FALSE file='a=b'": "map[-all:false file:a=b]",
		"x=y":                   "map[-all:false file:x=y]",
		"-all":                  "'file' is mandatory",
		"a b":                   "Unknown argument 'b'",
		"-lal a":                "Unknown argument '-lal'",
		"a -all -all":           "Duplicates",
		"a -all=maybe":          "Could not parse boolean: maybe",
		"a -gz":                 "Integer parsing error",
		`"a`:                    "Format error",
	} {
		if got, err := parse(line); !strings.Contains(fmt.Sprint(got, err), want) {
			t.Errorf("%s: got %v, %v, want %s", line, got, err, want)
		}
	}
}

func TestQuotedArgumentsStayWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[^"]*`).Draw(t, "name")
		if got, err := parse(`file="` + name + `" -all`); err != nil || !maps.Equal(got, values{"file": name, "-all": "true"}) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
