package launcher

import (
	"errors"
	"slices"
	"strings"

	"github.com/kopi-jvm/kopi/internal/jdk"
)

// A tool is a command in a JDK's bin folder, other than java.
type tool struct {
	name    string
	main    string // MODULE/CLASS
	habits  habits
	options string // for the VM, separated by spaces
}

// habits says what a tool's launcher does to the arguments before the tool sees them.
type habits int

const (
	expandsWildcards habits = 1 << iota // in a class path
	expandsFiles                        // @FILE, wherever it stands
)

const allModules = "--add-modules=ALL-DEFAULT"

// A JDK has those tools whose main class is in its image.
var tools = []tool{
	{"jar", "jdk.jartool/sun.tools.jar.Main", 0, ""},
	{"jarsigner", "jdk.jartool/sun.security.tools.jarsigner.Main", 0, ""},
	{"javac", "jdk.compiler/com.sun.tools.javac.Main", expandsWildcards, allModules},
	{"javadoc", "jdk.javadoc/jdk.javadoc.internal.tool.Main", expandsWildcards, allModules},
	{"javap", "jdk.jdeps/com.sun.tools.javap.Main", expandsWildcards, ""},
	{"jcmd", "jdk.jcmd/sun.tools.jcmd.JCmd", 0, ""},
	{"jconsole", "jdk.jconsole/sun.tools.jconsole.JConsole", 0,
		allModules + " --add-opens=java.base/java.io=jdk.jconsole -Djconsole.showOutputViewer -Djdk.attach.allowAttachSelf=true"},
	{"jdb", "jdk.jdi/com.sun.tools.example.debug.tty.TTY", 0, ""},
	{"jdeprscan", "jdk.jdeps/com.sun.tools.jdeprscan.Main", expandsWildcards, ""},
	{"jdeps", "jdk.jdeps/com.sun.tools.jdeps.Main", expandsWildcards, ""},
	{"jfr", "jdk.jfr/jdk.jfr.internal.tool.Main", expandsWildcards, ""},
	{"jhsdb", "jdk.hotspot.agent/sun.jvm.hotspot.SALauncher", 0, ""},
	{"jimage", "jdk.jlink/jdk.tools.jimage.Main", expandsFiles, ""},
	{"jinfo", "jdk.jcmd/sun.tools.jinfo.JInfo", 0, ""},
	{"jlink", "jdk.jlink/jdk.tools.jlink.internal.Main", expandsWildcards | expandsFiles, allModules},
	{"jmap", "jdk.jcmd/sun.tools.jmap.JMap", 0, ""},
	{"jmod", "jdk.jlink/jdk.tools.jmod.Main", expandsWildcards | expandsFiles, ""},
	{"jnativescan", "jdk.jdeps/com.sun.tools.jnativescan.Main", expandsWildcards, ""},
	{"jpackage", "jdk.jpackage/jdk.jpackage.main.Main", 0, ""},
	{"jps", "jdk.jcmd/sun.tools.jps.Jps", 0, ""},
	{"jrunscript", "java.scripting/com.sun.tools.script.shell.Main", 0, allModules},
	{"jshell", "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider", expandsWildcards, ""},
	{"jstack", "jdk.jcmd/sun.tools.jstack.JStack", 0, ""},
	{"jstat", "jdk.jcmd/sun.tools.jstat.Jstat", 0, ""},
	{"jstatd", "jdk.jstatd/sun.tools.jstatd.Jstatd", 0, ""},
	{"jwebserver", "jdk.httpserver/sun.net.httpserver.simpleserver.JWebServer", 0, ""},
	{"keytool", "java.base/sun.security.tools.keytool.Main", 0, ""},
	{"rmiregistry", "java.rmi/sun.rmi.registry.RegistryImpl", 0, ""},
	{"serialver", "jdk.compiler/sun.tools.serialver.SerialVer", expandsWildcards, ""},
}

func findTool(name string) *tool {
	if i := slices.IndexFunc(tools, func(t tool) bool { return t.name == name }); i >= 0 {
		return &tools[i]
	}
	return nil
}

// parse reads the tool's command line. Each -JOPTION is one of java's, and the rest goes to the main class.
func (t *tool) parse(args []string, home string, getenv func(string) string, feature int) (*Command, error) {
	if t.habits&expandsFiles != 0 {
		e := expander{endless: true}
		for _, argument := range args {
			if _, err := e.add(argument); err != nil {
				return nil, err
			}
		}
		args = e.arguments
	}
	p := &parser{feature: feature, rest: strings.Fields(t.options)}
	if path := getenv("CLASSPATH"); path != "" {
		p.pass("-Denv.class.path=" + jdk.ExpandWildcards(path))
	}
	p.pass("-Dapplication.home=" + home)
	if t.name == "rmiregistry" && feature == 21 {
		p.pass("-Djava.security.manager=allow") // it installs one, which only this version forbids by default
	}
	var own []string
	for _, argument := range args {
		if option, ok := strings.CutPrefix(argument, "-J"); !ok {
			own = append(own, argument)
		} else if option == "" {
			return nil, errors.New("Error: The -J option should not be followed by a space.")
		} else {
			p.rest = append(p.rest, option)
		}
	}
	if t.habits&expandsWildcards != 0 {
		expandClassPaths(own)
	}
	if t.name == "jshell" && !slices.ContainsFunc(own, choosesExecution) {
		own = slices.Insert(own, 0, "--execution=local") // its default drives a second VM through a debugger
	}
	p.rest = slices.Concat(p.rest, []string{"-m", t.main}, own)
	if err := p.parseExpanded(); err != nil {
		return nil, err
	}
	return &p.Command, nil
}

// choosesExecution recognises jshell's --execution, which may be shortened or have one dash.
func choosesExecution(argument string) bool {
	return strings.HasPrefix(argument, "--ex") || strings.HasPrefix(argument, "-ex")
}

// expandClassPaths expands the wildcards in the value of each class path option.
func expandClassPaths(args []string) {
	const joined = "--class-path="
	for i, argument := range args {
		if path, ok := strings.CutPrefix(argument, joined); ok {
			args[i] = joined + jdk.ExpandWildcards(path)
		} else if o, _, _ := findOption(argument); o != nil && o.requires == someClassPath && i+1 < len(args) {
			args[i+1] = jdk.ExpandWildcards(args[i+1])
		}
	}
}
