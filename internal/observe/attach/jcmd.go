package attach

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// diagnostics lists the commands of jcmd besides help, each with the one option that it may take.
var diagnostics = [...]struct {
	name, option string
	run          func(t *thread.Thread, arguments [3]string) ([]byte, error)
}{
	{"GC.class_histogram", "", classHistogram},
	{"GC.run", "", collect},
	{"Thread.print", "-l", threadDump},
	{"VM.command_line", "", commandLine},
	{"VM.system_properties", "", systemProperties},
	{"VM.uptime", "", uptime},
}

// diagnose runs a line of jcmd.
func diagnose(t *thread.Thread, arguments [3]string) ([]byte, error) {
	name, option, _ := strings.Cut(strings.TrimSpace(arguments[0]), " ")
	option = strings.TrimSpace(option)
	help := []byte("The following commands are available:\n")
	for _, d := range diagnostics {
		help = fmt.Appendln(help, d.name)
		if d.name != name {
			continue
		}
		if option != "" && option != d.option {
			return nil, fmt.Errorf("java.lang.IllegalArgumentException: Unknown argument '%s' in diagnostic command.", option)
		}
		return d.run(t, [3]string{option})
	}
	if name != "help" {
		return nil, errors.New("java.lang.IllegalArgumentException: Unknown diagnostic command")
	}
	return fmt.Appendln(help, "help"), nil
}

func collect(t *thread.Thread, _ [3]string) ([]byte, error) {
	heap.Collect(t, true, "Diagnostic Command")
	return nil, nil
}

func uptime(*thread.Thread, [3]string) ([]byte, error) {
	return fmt.Appendf(nil, "%.3f s\n", time.Since(config.Start).Seconds()), nil
}

func commandLine(*thread.Thread, [3]string) ([]byte, error) {
	o := config.Options
	property := func(key, otherwise string) string {
		value, _ := o.Property(key)
		return cmp.Or(value, otherwise)
	}
	text := []byte("VM Arguments:\n")
	if len(o.Arguments) > 0 {
		text = fmt.Appendf(text, "jvm_args: %s \n", strings.Join(o.Arguments, " "))
	}
	return fmt.Appendf(text, "java_command: %s\njava_class_path (initial): %s\nLauncher Type: %s\n",
		property("sun.java.command", "<unknown>"), property("java.class.path", "<not set>"), property("sun.java.launcher", "generic")), nil
}

// classHistogram counts the strongly reachable objects of each class, and lists the classes that take most space first.
func classHistogram(t *thread.Thread, _ [3]string) ([]byte, error) {
	type row struct {
		name         string
		count, bytes int
	}
	rows := map[*meta.Class]*row{}
	var err error
	t.StopTheWorld(func() {
		err = heap.Java.Reachable(func(r object.Ref) {
			c := meta.ClassOf(r)
			if rows[c] == nil {
				rows[c] = &row{name: nameWithModule(c)}
			}
			rows[c].count++
			rows[c].bytes += r.Size()
		})
	})
	text := []byte(" num     #instances         #bytes  class name (module)\n-------------------------------------------------------\n")
	var total row
	largestFirst := func(a, b *row) int { return cmp.Or(b.bytes-a.bytes, strings.Compare(a.name, b.name)) }
	for i, r := range slices.SortedFunc(maps.Values(rows), largestFirst) {
		text = fmt.Appendf(text, "%4d: %13d  %13d  %s\n", i+1, r.count, r.bytes, r.name)
		total.count, total.bytes = total.count+r.count, total.bytes+r.bytes
	}
	return fmt.Appendf(text, "Total %13d  %13d\n", total.count, total.bytes), err
}

// nameWithModule returns a copy, which outlives the class.
func nameWithModule(c *meta.Class) string {
	switch m := load.ModuleOf(c); {
	case m.Name == "":
		return strings.Clone(c.String())
	case m.Version == "":
		return fmt.Sprintf("%s (%s)", c, m.Name)
	default:
		return fmt.Sprintf("%s (%s@%s)", c, m.Name, m.Version)
	}
}
