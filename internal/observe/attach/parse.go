package attach

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kopi-jvm/kopi/internal/native/management"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// The types of parameters.
const (
	boolean = "BOOLEAN"
	integer = "INT"
	text    = "STRING"
)

// Diagnose runs a line of jcmd that names one of some commands.
func Diagnose(t *thread.Thread, commands []management.Command, line string) ([]byte, error) {
	words, err := split(line)
	if err != nil {
		return nil, throw.IllegalArgument.New(err.Error())
	}
	if len(words) == 0 || strings.HasPrefix(words[0].text, "#") {
		return nil, nil
	}
	i := slices.IndexFunc(commands, func(c management.Command) bool { return c.Name == words[0].text })
	if i < 0 {
		return nil, throw.IllegalArgument.New("Unknown diagnostic command")
	}
	if len(words) == 2 && slices.Contains([]string{"-h", "-help", "--help"}, words[1].text) {
		return usage(commands[i]), nil
	}
	values, err := bind(commands[i].Parameters, words[1:])
	if err != nil {
		return nil, throw.IllegalArgument.New(err.Error())
	}
	return commands[i].Run(t, values)
}

// word is part of a line, without its quotes.
type word struct {
	text   string
	equals int // the place of its first "=" outside quotes, or -1
}

func split(line string) (words []word, err error) {
	var current []byte
	var quote byte
	equals, started := -1, false
	for _, c := range []byte(line + " ") {
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			current = append(current, c)
		case c == '"' || c == '\'':
			quote, started = c, true
		case c != ' ' && c != '\t' && c != '\r':
			if c == '=' && equals < 0 {
				equals = len(current)
			}
			current, started = append(current, c), true
		case started:
			words = append(words, word{string(current), equals})
			current, equals, started = current[:0], -1, false
		}
	}
	if quote != 0 {
		return nil, errors.New("Format error in diagnostic command arguments")
	}
	return words, nil
}

func bind(parameters []management.Parameter, words []word) (map[string]string, error) {
	values := map[string]string{}
	isFree := func(p management.Parameter) bool { _, taken := values[p.Name]; return !taken }
	for _, w := range words {
		name, value := w.text, ""
		if w.equals >= 0 {
			name, value = w.text[:w.equals], w.text[w.equals+1:]
		}
		i := slices.IndexFunc(parameters, func(p management.Parameter) bool { return p.Name == name && (!p.Argument || w.equals >= 0) })
		if i < 0 && !strings.HasPrefix(name, "-") {
			i, value = slices.IndexFunc(parameters, func(p management.Parameter) bool { return p.Argument && isFree(p) }), w.text
		}
		if i < 0 {
			return nil, fmt.Errorf("Unknown argument '%s' in diagnostic command.", name)
		}
		if !isFree(parameters[i]) {
			return nil, errors.New("Duplicates in diagnostic command arguments")
		}
		var err error
		if values[parameters[i].Name], err = checked(parameters[i], value); err != nil {
			return nil, err
		}
	}
	for _, p := range parameters {
		if isFree(p) && p.Mandatory {
			return nil, fmt.Errorf("The argument '%s' is mandatory.", p.Name)
		} else if isFree(p) && p.Default != "" {
			values[p.Name] = p.Default
		}
	}
	return values, nil
}

// checked returns a value in its plain form.
func checked(p management.Parameter, value string) (string, error) {
	switch p.Type {
	case boolean:
		if value = strings.ToLower(value); value != "" && value != "true" && value != "false" {
			return "", fmt.Errorf("Boolean parsing error in command argument '%s'. Could not parse boolean: %s.", p.Name, value)
		}
		return strconv.FormatBool(value != "false"), nil
	case integer:
		if _, err := strconv.Atoi(value); err != nil {
			return "", fmt.Errorf("Integer parsing error in command argument '%s'. Could not parse: %s.", p.Name, value)
		}
	}
	return value, nil
}

func usage(c management.Command) []byte {
	syntax := c.Name
	if slices.ContainsFunc(c.Parameters, func(p management.Parameter) bool { return !p.Argument }) {
		syntax += " [options]"
	}
	var arguments, options string
	for _, p := range c.Parameters {
		line, placeholder := "\t"+p.Name+" : ", "<"+p.Name+">"
		if !p.Mandatory {
			line, placeholder = line+"[optional] ", "["+placeholder+"]"
		}
		if line += p.Help + " (" + p.Type + ", " + cmp.Or(p.Default, "no default value") + ")\n"; p.Argument {
			arguments, syntax = arguments+line, syntax+" "+placeholder
		} else {
			options += line
		}
	}
	help := fmt.Appendf(nil, "%s\n%s\n\nImpact: %s\n\nSyntax : %s\n", c.Name, c.Help, c.Impact, syntax)
	if arguments != "" {
		help = fmt.Appendf(help, "\nArguments:\n%s", arguments)
	}
	if options != "" {
		help = fmt.Appendf(help, "\nOptions: (options must be specified using the <key> or <key>=<value> syntax)\n%s", options)
	}
	return help
}
