package launcher

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kopi-jvm/kopi/internal/flags"
)

// An option is one that the launcher handles or rewrites. Any other goes to the VM as it is.
type option struct {
	section flags.Section // empty if package flags describes it
	names   []string
	// value is how the help shows what follows the name. If it starts with a space, the value is the next
	// argument, or follows "=" after a name with two dashes. Otherwise it is the rest of this argument.
	value    string
	requires string // what a missing value is called in the error
	terminal bool   // it decides what the command does, so JDK_JAVA_OPTIONS may not hold it
	help     string
	apply    func(p *parser, value string) error
}

const (
	classPathProperty = "-Djava.class.path="
	disableFiles      = "--disable-@files"
	someModules       = "modules to be specified"
	someModulePath    = "module path specification"
	someClassPath     = "class path specification"
)

var options = []option{
	{section: flags.Standard, names: []string{"-cp", "-classpath", "--class-path"}, value: " PATH", requires: someClassPath,
		help:  "Find classes in these jars and folders, separated by colons. FOLDER/* stands for every jar in a folder. The default is $CLASSPATH, else the current folder.",
		apply: func(p *parser, path string) error { p.setClassPath(path); return nil }},
	{section: flags.Standard, names: []string{"-jar"}, terminal: true, apply: (*parser).runJar,
		help: "Run the main class of the jar that follows, with that jar as the class path."},
	{section: flags.Standard, names: []string{"-m", "--module"}, value: " MODULE[/CLASS]", requires: "module name", terminal: true, apply: (*parser).runModule,
		help: "Run the main class of a module."},
	{section: flags.Standard, names: []string{"--source"}, value: " VERSION", requires: "source version", apply: (*parser).runSource,
		help: "Run a source file of any name, written in this version of the language."},
	{section: flags.Standard, names: []string{"--dry-run"}, terminal: true, apply: request(DryRun),
		help: "Load the main class, but don't run it."},
	{section: flags.Standard, names: []string{"-version", "--version"}, terminal: true, apply: printAndExit(Version, VersionStdout),
		help: "Print the version and exit. Two dashes choose standard output, here and in the options for help."},
	{section: flags.Standard, names: []string{"-showversion", "--show-version"},
		help:  "Print the version and go on.",
		apply: func(p *parser, _ string) error { p.ShowVersion = true; p.chooseStream(); return nil }},
	{section: flags.Standard, names: []string{"-h", "-?", "-help", "--help"}, terminal: true, apply: printAndExit(Help, Help),
		help: "List the usual options."},
	{section: flags.Standard, names: []string{"-X", "--help-extra"}, terminal: true, apply: printAndExit(ExtraHelp, ExtraHelp),
		help: "List the other options."},
	{section: flags.Standard, names: []string{disableFiles}, apply: passOn(),
		help: "Take a later @FILE as it is."},

	{section: flags.Modules, names: []string{"--list-modules"}, apply: request(ListModules),
		help: "List the observable modules and exit."},
	{section: flags.Modules, names: []string{"-d", "--describe-module"}, value: " MODULE", requires: "module name",
		help:  "Describe a module and exit.",
		apply: func(p *parser, name string) error { p.Module = name; p.request(DescribeModule); return nil }},
	{section: flags.Modules, names: []string{"--validate-modules"},
		help: "Check the modules for conflicts and exit.",
		apply: func(p *parser, _ string) error {
			p.pass("-Djdk.module.validation=true")
			p.request(ValidateModules)
			return nil
		}},
	{section: flags.Modules, names: []string{"--show-module-resolution"}, apply: passOn("-Djdk.module.showModuleResolution=true"),
		help: "Print each step of resolving the modules."},
	{section: flags.Modules, names: []string{"--show-resolved-modules"},
		help:  "List the resolved modules and go on.",
		apply: func(p *parser, _ string) error { p.ShowResolvedModules = true; return nil }},
	{section: flags.Modules, names: []string{"-p"}, value: " PATH", requires: someModulePath,
		help:  "The same as --module-path.",
		apply: func(p *parser, path string) error { p.pass("--module-path=" + path); return nil }},
	{names: []string{"--module-path", "--upgrade-module-path"}, value: " PATH", requires: someModulePath, apply: (*parser).passJoined},
	{names: []string{"--add-modules", "--limit-modules", "--add-reads", "--add-exports", "--add-opens", "--patch-module", "--enable-native-access"},
		value: " VALUE", requires: someModules, apply: (*parser).passJoined},
	{names: []string{classPathProperty}, value: "PATH",
		apply: func(p *parser, _ string) error { p.pass(p.argument); p.hasClassPath = true; return nil }},

	{section: flags.Extra, names: []string{"-fullversion", "--full-version"}, terminal: true, apply: printAndExit(FullVersion, FullVersion),
		help: "Print the version in one line and exit."},
	{section: flags.Extra, names: []string{"-Xinternalversion"}, apply: printAndExit(InternalVersion, InternalVersion),
		help: "Print the VM's version in one line and exit."},
	{section: flags.Extra, names: []string{"-XshowSettings"}, apply: (*parser).showSettings,
		help: "Print the settings and go on."},
	{section: flags.Extra, names: []string{"-XshowSettings:"}, value: "KIND", apply: (*parser).showSettings,
		help: "Print one kind of them: all, locale, properties, system or vm."},
	{section: flags.Extra, names: []string{"-Xdiag"}, apply: passOn("-Dsun.java.launcher.diag=true"),
		help: "Print the stack trace of a failure to launch."},
	{section: flags.Extra, names: []string{"-ms", "-mx", "-ss"}, value: "SIZE",
		help:  "Old names of -Xms, -Xmx and -Xss.",
		apply: func(p *parser, _ string) error { p.pass("-X" + p.argument[1:]); return nil }},
	{section: flags.Extra, names: []string{"-verbosegc"}, apply: passOn("-verbose:gc"), help: "An old name of -verbose:gc."},
	{section: flags.Extra, names: []string{"-verify"}, apply: passOn("-Xverify:all"), help: "An old name of -Xverify:all."},
	{section: flags.Extra, names: []string{"-verifyremote"}, apply: passOn("-Xverify:remote"), help: "An old name of -Xverify:remote."},
	{section: flags.Extra, names: []string{"-noverify"}, apply: passOn("-Xverify:none"), help: "An old name of -Xverify:none."},

	{section: flags.Ignored, names: []string{"-splash:"}, value: "IMAGE", apply: passOn(), help: "Kopi shows no splash screen."},
	{section: flags.Ignored, names: []string{"-debug", "-noclassgc"}, apply: passOn(), help: "Old names of -Xdebug and -Xnoclassgc."},
}

func (o *option) takesNext() bool { return strings.HasPrefix(o.value, " ") }

// findOption gives the option that an argument is, or nil, and any value that the argument itself holds.
func findOption(argument string) (o *option, value string, hasValue bool) {
	name, value, hasValue := strings.Cut(argument, "=")
	for i := range options {
		switch o := &options[i]; {
		case slices.Contains(o.names, argument):
			return o, "", false
		case o.takesNext():
			if hasValue && strings.HasPrefix(name, "--") && slices.Contains(o.names, name) {
				return o, value, true
			}
		case o.value != "" && slices.ContainsFunc(o.names, func(prefix string) bool { return strings.HasPrefix(argument, prefix) }):
			return o, "", false
		}
	}
	return nil, "", false
}

func (p *parser) parseOption() error {
	p.argument = p.next()
	o, value, hasValue := findOption(p.argument)
	if o == nil {
		p.pass(p.argument)
		return nil
	}
	if o.takesNext() {
		if !hasValue && len(p.rest) > 0 && !p.atOption() {
			value, hasValue = p.next(), true
		}
		if !hasValue || value == "" && o.requires != someClassPath {
			return p.missing(o.requires)
		}
	}
	return o.apply(p, value)
}

func (p *parser) missing(what string) error {
	return fmt.Errorf("Error: %s requires %s", p.argument, what)
}

func passOn(options ...string) func(*parser, string) error {
	return func(p *parser, _ string) error {
		p.pass(options...)
		return nil
	}
}

func request(action Action) func(*parser, string) error {
	return func(p *parser, _ string) error {
		p.request(action)
		return nil
	}
}

// printAndExit makes an option after which the command line isn't read.
func printAndExit(oneDash, twoDashes Action) func(*parser, string) error {
	return func(p *parser, _ string) error {
		if p.chooseStream(); p.Stdout {
			p.request(twoDashes)
		} else {
			p.request(oneDash)
		}
		p.rest = nil
		return nil
	}
}

func (p *parser) chooseStream() { p.Stdout = p.Stdout || strings.HasPrefix(p.argument, "--") }

func (p *parser) passJoined(value string) error {
	name, _, _ := strings.Cut(p.argument, "=")
	p.pass(name + "=" + value)
	return nil
}

func (p *parser) showSettings(string) error {
	p.ShowSettings = p.argument
	return nil
}

func (p *parser) runJar(string) error {
	if len(p.rest) == 0 {
		return p.missing("jar file specification")
	}
	return p.setMode(Jar)
}

func (p *parser) runModule(target string) error {
	module, _, _ := strings.Cut(target, "/")
	p.pass("-Djdk.module.main=" + module)
	p.Target, p.done = target, true
	return p.setMode(Module)
}

func (p *parser) runSource(version string) error {
	p.pass("-Djdk.internal.javac.source=" + version)
	p.Mode = Source
	return nil
}

func (p *parser) setMode(mode Mode) error {
	if p.Mode == Source {
		return fmt.Errorf("Error: Option %s is not allowed with --source", p.argument)
	}
	p.Mode = mode
	return nil
}
