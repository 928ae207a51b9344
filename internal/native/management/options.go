package management

import (
	"math"
	"strconv"

	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/flags"
	"github.com/kopi-jvm/kopi/internal/heap"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/memory/handle"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
	"github.com/kopi-jvm/kopi/internal/native"
	"github.com/kopi-jvm/kopi/internal/thread"
	"github.com/kopi-jvm/kopi/internal/throw"
)

// vmGlobal is C's jmmVMGlobal.
type vmGlobal struct {
	name               handle.Handle
	value              uint64
	kind, origin, bits uint32
	_                  [2]raw.Address
}

// The values of vmGlobal's kind, origin and bits.
const (
	booleanKind, stringKind, longKind, doubleKind          = 1, 2, 3, 4
	byDefault, byCommandLine, byBean, byErgonomics, byTool = 1, 2, 3, 6, 7
	writeableAndExternal                                   = 3
)

func getOptionNames(t *thread.Thread, _ *thread.Args) (thread.Value, error) {
	return native.Reference(lang.NewStringArray(t, flags.Names()))
}

// getOptions describes the named flags, or all. An unknown name leaves its entry empty.
func getOptions(t *thread.Thread, a *thread.Args) (thread.Value, error) {
	array := a.Handle()
	globals := raw.Slice[vmGlobal](a.Address(), a.Int())
	var names []string
	if array.IsNull() {
		names = flags.Names()
	} else {
		for i := range array.Ref().Length() {
			name := t.Handle(array.Ref().Element(i))
			if name.IsNull() {
				return thread.Void, throw.NullPointer.New("flag name is null.")
			}
			names = append(names, lang.GoString(name.Ref()))
		}
	}
	found := 0
	for i, name := range names[:min(len(names), len(globals))] {
		if flag, ok := config.Options.Lookup(name); ok {
			if err := globals[i].describe(t, flag); err != nil {
				return thread.Void, err
			}
			found++
		}
	}
	t.Scope = t.HandleTop // the handles are now the caller's local references
	return thread.Int(found), nil
}

func (g *vmGlobal) describe(t *thread.Thread, flag flags.Flag) (err error) {
	if g.origin = byDefault; flag.Given {
		g.origin = byCommandLine
	}
	if flags.IsManageable(flag.Name) {
		g.bits, g.origin = writeableAndExternal, [...]uint32{flags.Unchanged: g.origin, flags.ByBean: byBean, flags.ByTool: byTool}[flag.Changed]
	}
	switch flag.Kind {
	case flags.Bool:
		g.kind, g.value = booleanKind, thread.Bool(flag.Value == "true").Bits
	case flags.Int:
		n, _ := strconv.ParseInt(flag.Value, 10, 64) // the parser has checked these
		g.kind, g.value = longKind, uint64(n)
	case flags.Size:
		g.kind = longKind
		if g.value, _ = strconv.ParseUint(flag.Value, 10, 64); g.value != 0 {
			g.origin = max(g.origin, originOfSize(flag.Name))
		} else if g.value = ChosenSize(flag.Name); g.value != 0 {
			g.origin = byErgonomics
		}
	case flags.Double:
		f, _ := strconv.ParseFloat(flag.Value, 64)
		g.kind, g.value = doubleKind, math.Float64bits(f)
	default:
		text, err := lang.NewString(t, flag.Value)
		if err != nil {
			return err
		}
		g.kind, g.value = stringKind, uint64(text)
	}
	g.name, err = lang.NewString(t, flag.Name)
	return err
}

// originOfSize allows for -Xmx and -Xms, which set a size without naming its flag.
func originOfSize(name string) uint32 {
	if ChosenSize(name) != 0 {
		return byCommandLine
	}
	return byDefault
}

// ChosenSize returns what the heap uses for a flag that no option set.
func ChosenSize(name string) uint64 {
	switch name {
	case "MaxHeapSize":
		return heap.Java.Max()
	case "InitialHeapSize":
		return totalUsage(true).Init
	default:
		return 0
	}
}

func setOption(_ *thread.Thread, a *thread.Args) (thread.Value, error) {
	name := a.Handle()
	if name.IsNull() {
		return thread.Void, throw.NullPointer.New("flag name is null.")
	}
	flag, _ := config.Options.Lookup(lang.GoString(name.Ref()))
	var value string
	switch flag.Kind { // which says what the jvalue holds
	case flags.Bool:
		value = strconv.FormatBool(a.Bool())
	case flags.String:
		text := a.Handle()
		if text.IsNull() {
			return thread.Void, throw.NullPointer.New("flag value is null.")
		}
		value = lang.GoString(text.Ref())
	default:
		value = strconv.FormatInt(int64(a.Word()), 10)
	}
	if err := config.Options.Set(lang.GoString(name.Ref()), value, flags.ByBean); err != nil {
		return thread.Void, throw.IllegalArgument.New(err.Error())
	}
	return thread.Void, nil
}
