// Package launcher is the java command: it reads the command line and runs what that asks for.
//
// It stands at the top of Kopi, and only commands import it. It handles the options of java's launcher and
// passes the rest to the VM, whose options belong to package flags. An error's text is what java prints.
package launcher

import (
	"errors"
	"os"
	"strings"

	"github.com/kopi-jvm/kopi/internal/jdk"
)

// Action is what a command line asks for. If it asks for several, the last in this list is done.
type Action int

// The actions. Where one prints to either stream, Command.Stdout says which.
const (
	Run             Action = iota
	DryRun                 // load the main class, but don't run it
	NoTarget               // there is nothing to run: print Usage to standard error, and exit with status 1
	Help                   // print Usage
	ExtraHelp              // print ExtraUsage
	ValidateModules        // the library validates them as it boots
	Version                // print the version to standard error
	VersionStdout          // print it to standard output
	DescribeModule         // describe Command.Module
	ListModules
	FullVersion     // print one line, without starting the VM
	InternalVersion // the same, about the VM
)

// Mode says what Command.Target names. The numbers are those of sun.launcher.LauncherHelper.
type Mode int

// The modes.
const (
	Class Mode = iota + 1
	Jar
	Module
	Source
)

// Command is a parsed command line.
type Command struct {
	VMArguments []string // for flags.Parse; includes the properties that java's launcher sets
	Notices     []string // lines for standard error

	Action              Action
	Stdout              bool   // print help and versions to standard output, not standard error
	ShowVersion         bool   // print the version before the action
	ShowSettings        string // the whole -XshowSettings option, for LauncherHelper.showSettings, or ""
	ShowResolvedModules bool
	Module              string // the one to describe

	Mode      Mode
	Target    string   // what LauncherHelper.checkAndLoadMain is to load
	Arguments []string // for main; in Source mode the first is the source file

	Subcommand func(arguments []string) error // what Target means if no class has that name
}

// CreationFailed is what java prints after an error in the VM's options.
const CreationFailed = "Error: Could not create the Java Virtual Machine.\nError: A fatal exception has occurred. Program will exit."

type parser struct {
	Command
	feature      int
	rest         []string // the arguments yet to be read
	argument     string   // the option being read
	hasClassPath bool
	done         bool // no more options may follow
}

// Parse reads the arguments that follow the command's name, for a JDK of the given feature version. The text of
// an error starts with any notices that came before it.
func Parse(args []string, getenv func(string) string, feature int) (*Command, error) {
	p := &parser{feature: feature}
	if err := p.parse(args, getenv); err != nil {
		return nil, errors.New(strings.Join(append(p.Notices, err.Error()), "\n"))
	}
	return &p.Command, nil
}

func (p *parser) parse(args []string, getenv func(string) string) (err error) {
	variable := getenv(optionsVariable)
	if variable != "" {
		p.Notices = append(p.Notices, "NOTE: Picked up "+optionsVariable+": "+variable)
	}
	if p.rest, err = expand(variable, args); err != nil {
		return err
	}
	if path := getenv("CLASSPATH"); path != "" {
		p.setClassPath(path)
	}
	return p.parseExpanded()
}

// parseExpanded reads arguments that no variable or file can add to.
func (p *parser) parseExpanded() error {
	for !p.done && p.atOption() {
		if err := p.parseOption(); err != nil {
			return err
		}
	}
	if err := p.parseTarget(); err != nil {
		return err
	}
	p.pass("-Dsun.java.launcher=SUN_STANDARD")
	return nil
}

func (p *parser) atOption() bool { return len(p.rest) > 0 && strings.HasPrefix(p.rest[0], "-") }

func (p *parser) next() string {
	argument := p.rest[0]
	p.rest = p.rest[1:]
	return argument
}

func (p *parser) pass(options ...string) { p.VMArguments = append(p.VMArguments, options...) }

func (p *parser) request(action Action) { p.Action = max(p.Action, action) }

func (p *parser) setClassPath(path string) {
	p.pass(classPathProperty + jdk.ExpandWildcards(path))
	p.hasClassPath = true
}

// parseTarget reads what to run and its arguments.
func (p *parser) parseTarget() error {
	if p.Mode != Module {
		if len(p.rest) == 0 {
			p.request(NoTarget)
			return nil
		}
		if p.Mode == 0 {
			p.inferMode(p.rest[0])
		}
		if p.Mode == Source {
			p.launchSource()
		} else {
			p.Target = p.next()
		}
	}
	if p.Mode == Jar {
		if err := checkJar(p.Target); err != nil {
			return err
		}
		p.pass(classPathProperty + p.Target)
	}
	p.Arguments = p.rest
	p.pass("-Dsun.java.command=" + strings.Join(append([]string{p.Target}, p.Arguments...), " "))
	return nil
}

func (p *parser) inferMode(target string) {
	if !p.hasClassPath {
		p.setClassPath(".")
	}
	p.Mode = Class
	if strings.HasSuffix(target, ".java") && exists(target) {
		p.Mode = Source
	}
}

// launchSource runs the JDK's source launcher, which takes the file as its first argument.
func (p *parser) launchSource() {
	p.Target = "jdk.compiler/com.sun.tools.javac.launcher.Main"
	if p.feature >= 25 {
		p.Target = "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher"
		p.pass("-Dsun.java.launcher.mode=source")
	}
	p.pass(allModules)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
