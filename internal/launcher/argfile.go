package launcher

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/kopi-jvm/kopi/internal/flags"
)

const optionsVariable = "JDK_JAVA_OPTIONS"

// An expander replaces each @FILE with the arguments in that file, up to the main class. What follows belongs
// to the program, so it has to know which arguments are the values of options.
type expander struct {
	arguments                     []string
	atValue, disabled, pastTarget bool
	endless                       bool // the arguments are a tool's, so none is a main class
}

// expand gives the options in JDK_JAVA_OPTIONS and then the arguments, with their argument files read.
func expand(variable string, args []string) ([]string, error) {
	words, err := flags.Split(variable, "environment variable "+optionsVariable)
	if err != nil {
		return nil, fmt.Errorf("Error: %w", err)
	}
	var e expander
	if err := e.addOptions(words, "environment variable "+optionsVariable); err != nil {
		return nil, err
	}
	for _, argument := range args {
		// The kernel passes all the options on a script's #! line as one argument.
		if !e.pastTarget && !e.disabled && strings.HasPrefix(argument, "--source") && strings.Contains(argument, " ") {
			err = e.addOptions(strings.Fields(argument), "this context")
		} else {
			_, err = e.add(argument)
		}
		if err != nil {
			return nil, err
		}
	}
	return e.arguments, nil
}

// addOptions adds words from a place that may not choose what to run.
func (e *expander) addOptions(words []string, place string) error {
	for _, word := range words {
		added, err := e.add(word)
		if err != nil {
			return err
		}
		for _, argument := range added {
			if o, _, _ := findOption(argument); o != nil && o.terminal {
				if argument != word {
					argument += " in " + word
				}
				return fmt.Errorf("Error: Option %s is not allowed in %s", argument, place)
			}
		}
		if e.pastTarget {
			return fmt.Errorf("Error: Cannot specify main class in %s", place)
		}
	}
	return nil
}

// add appends what one argument stands for, and returns that.
func (e *expander) add(argument string) ([]string, error) {
	added := []string{argument}
	switch path, isFile := strings.CutPrefix(argument, "@"); {
	case !isFile || path == "" || e.disabled || e.pastTarget:
	case path[0] == '@':
		added[0] = path
	default:
		text, err := os.ReadFile(path)
		if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Op == "open" {
			return nil, fmt.Errorf("Error: could not open `%s'", path)
		} else if err != nil {
			return nil, fmt.Errorf("Error: Failed to read %s", path)
		}
		added = splitArgumentFile(text)
	}
	for _, argument := range added {
		e.track(argument)
	}
	e.arguments = append(e.arguments, added...)
	return added, nil
}

func (e *expander) track(argument string) {
	if e.pastTarget {
		return
	}
	if !strings.HasPrefix(argument, "-") {
		e.pastTarget, e.atValue = !e.atValue && !e.endless, false
		return
	}
	o, _, hasValue := findOption(argument)
	// The value of the one option that both takes a value and is terminal, --module, is the target itself.
	e.atValue = o != nil && o.takesNext() && !hasValue && !o.terminal
	e.pastTarget = o != nil && hasValue && o.terminal && !e.endless
	e.disabled = e.disabled || argument == disableFiles
}

const (
	lineEnds   = "\r\n"
	whiteSpace = " \t\f" + lineEnds
)

// splitArgumentFile cuts a file into arguments. White space ends one, unless it is in single or double quotes,
// and the end of a line always does. A # outside quotes starts a comment. In quotes a backslash escapes the next
// character, or continues on the next line after its indentation.
func splitArgumentFile(text []byte) []string {
	var (
		arguments []string
		word      []byte
		settled   int // the length of word at its last quote; java drops the rest if a comment touches it
		started   bool
		quote     byte
	)
	for len(text) > 0 {
		c := text[0]
		text = text[1:]
		switch {
		case c == '\n' || c == '\r' || quote == 0 && strings.IndexByte(whiteSpace, c) >= 0:
			if started {
				arguments = append(arguments, string(word))
				word, settled, started, quote = word[:0], 0, false, 0
			}
		case quote == 0 && c == '#':
			end := bytes.IndexAny(text, lineEnds)
			if end < 0 {
				return arguments
			}
			text, word, started = text[end:], word[:settled], false
		case quote == 0 && (c == '"' || c == '\''):
			quote, started = c, true
		case quote != 0 && c == quote:
			quote, settled = 0, len(word)
		case quote != 0 && c == '\\' && len(text) > 0:
			if strings.IndexByte(lineEnds, text[0]) >= 0 {
				text = bytes.TrimLeft(text, whiteSpace)
			} else {
				word, text = append(word, unescape(text[0])), text[1:]
			}
		default:
			word, started = append(word, c), true
		}
	}
	if started && len(word) > 0 {
		arguments = append(arguments, string(word))
	}
	return arguments
}

func unescape(c byte) byte {
	if i := strings.IndexByte("nrtf", c); i >= 0 {
		return "\n\r\t\f"[i]
	}
	return c
}
