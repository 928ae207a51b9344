package launcher

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/jdk"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/vm"
)

// identity is what the place of the executable says about the command.
type identity struct {
	home string // the JDK whose bin folder holds it, or "" for the kopi command
	tool *tool  // nil for java and kopi
}

// identify looks at the executable and not at the name it was called by, so that a link of any name leads to the tool.
func identify(executable string) identity {
	bin, name := filepath.Split(executable)
	home := filepath.Dir(filepath.Clean(bin))
	if t := findTool(name); (t != nil || name == "java") && exists(filepath.Join(home, "lib", "modules")) {
		return identity{home, t}
	}
	return identity{}
}

func (id identity) parse(args []string, feature int) (*Command, error) {
	if id.tool != nil {
		return id.tool.parse(args, id.home, os.Getenv, feature)
	}
	c, err := Parse(args, os.Getenv, feature)
	if err == nil && id.home == "" && c.Action == Run && c.Mode == Class && args[0] == c.Target {
		if c.Subcommand = findSubcommand(c.Target); c.Subcommand != nil {
			c.VMArguments = append(c.VMArguments, "-Xshare:off") // The VM only looks for the class, and leaves no trace.
		}
	}
	return c, err
}

// findSubcommand gives what "kopi NAME" does when no main class has that name, or nil.
func findSubcommand(name string) func(arguments []string) error {
	switch name {
	case "home":
		return makeHome
	case "cache":
		return manageCache
	default:
		return nil
	}
}

// hasClass asks the system class loader, which alone knows all the places that a main class can come from.
func hasClass(name string) (found bool, err error) {
	err = vm.Do(func(t *thread.Thread) error {
		file, err := lang.NewString(t, name+".class")
		if err != nil {
			return err
		}
		url, err := load.CallStatic(t, "java/lang/ClassLoader", "getSystemResource", "(Ljava/lang/String;)Ljava/net/URL;", thread.Object(file))
		found = err == nil && url.Handle().Ref() != object.Null
		return err
	})
	return found, err
}

func makeHome(arguments []string) error {
	if len(arguments) != 1 || arguments[0] == "" || strings.HasPrefix(arguments[0], "-") {
		return errors.New("Usage: kopi home DIR\nMake DIR a JDK whose java and other tools run on Kopi. DIR must be new or empty.")
	}
	executable, err := os.Executable()
	if err == nil {
		err = config.JDK.Mirror(arguments[0], executable, commandsOf(config.JDK))
	}
	if err != nil {
		return fmt.Errorf("Error: Could not make a JDK in %s: %w", arguments[0], err)
	}
	return nil
}

func commandsOf(j *jdk.JDK) []string {
	names := []string{"java"}
	for _, t := range tools {
		module, class, _ := strings.Cut(t.main, "/")
		if file, _ := j.Image.Class(module, strings.ReplaceAll(class, ".", "/")); file != nil {
			names = append(names, t.name)
		}
	}
	return names
}
