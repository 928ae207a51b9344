package flags

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// WithEnvironment puts the options of JAVA_TOOL_OPTIONS before the arguments and those of _JAVA_OPTIONS after
// them. The notices, for standard error, say which variables were used, and come with an error too.
func WithEnvironment(arguments []string, getenv func(string) string) (all []string, notices []string, err error) {
	var found [2][]string
	for i, variable := range [...]string{"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"} {
		if text := getenv(variable); text != "" {
			notices = append(notices, "Picked up "+variable+": "+text)
			if found[i], err = Split(text, variable); err != nil {
				return nil, notices, err
			}
		}
	}
	return slices.Concat(found[0], arguments, found[1]), notices, nil
}

// Split cuts the text of an option variable or file at white space. Single or double quotes, which may stand
// anywhere in an option, keep white space. There are no escapes. An error names the source.
func Split(text, source string) ([]string, error) {
	const space = " \t\n\v\f\r"
	var words []string
	for {
		if text = strings.TrimLeft(text, space); text == "" {
			return words, nil
		}
		var word strings.Builder
		for text != "" && strings.IndexByte(space, text[0]) < 0 {
			part, rest := text[:1], text[1:]
			if part == `"` || part == "'" {
				var closed bool
				if part, rest, closed = strings.Cut(rest, part); !closed {
					return nil, fmt.Errorf("Unmatched quote in %s", source)
				}
			}
			word.WriteString(part)
			text = rest
		}
		words = append(words, word.String())
	}
}

const (
	optionsFile  = "-XX:VMOptionsFile="
	settingsFile = "-XX:Flags="
)

// withFiles replaces each options file with its options, and puts those of a settings file first.
func withFiles(arguments []string) ([]string, error) {
	var first, all []string
	var err error
	for _, argument := range arguments {
		found := []string{argument}
		if path, ok := strings.CutPrefix(argument, optionsFile); ok {
			if found, err = readOptionsFile(path); err != nil {
				return nil, err
			}
		}
		for _, option := range found {
			if path, ok := strings.CutPrefix(option, settingsFile); !ok {
				all = append(all, option)
			} else if first, err = readSettingsFile(path); err != nil {
				return nil, err
			}
		}
	}
	return append(first, all...), nil
}

func readOptionsFile(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("Could not open options file '%s'", path)
	}
	found, err := Split(string(text), path)
	if slices.ContainsFunc(found, func(option string) bool { return strings.HasPrefix(option, optionsFile) }) {
		return nil, fmt.Errorf("The options file '%s' may not name another options file", path)
	}
	return found, err
}

// readSettingsFile reads -XX flags that lack that prefix. A # starts a comment.
func readSettingsFile(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("Could not open settings file %s", path)
	}
	var found []string
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(" "+line, " #")
		flags, err := Split(line, path)
		if err != nil {
			return nil, err
		}
		for _, flag := range flags {
			found = append(found, "-XX:"+flag)
		}
	}
	return found, nil
}
