package flags

import (
	"fmt"
	"slices"
	"sync"
)

// manageable lists the flags that a tool or a bean may change while the VM runs.
var manageable = []string{"HeapDumpOnOutOfMemoryError", "HeapDumpPath", "HeapDumpGzipLevel", "ShowCodeDetailsInExceptionMessages"}

// managing guards those flags against Lookup and HeapDump.
var managing sync.Mutex

// Origin says who has changed a manageable flag.
type Origin uint8

// The origins of a change.
const (
	Unchanged Origin = iota
	ByBean
	ByTool
)

// IsManageable reports whether Set takes a flag.
func IsManageable(name string) bool { return slices.Contains(manageable, name) }

// Set changes a manageable flag. It takes 1 and 0 for true and false.
func (o *Options) Set(name, text string, by Origin) error {
	managing.Lock()
	defer managing.Unlock()
	s, kind := o.find(name)
	if kind == "" || kind == removed {
		return fmt.Errorf("flag %s does not exist", name)
	} else if !IsManageable(name) {
		return fmt.Errorf("flag '%s' cannot be changed", name)
	}
	v, ok := parseValue(kind, text)
	if kind == Bool {
		v.text, ok = map[string]string{"1": "true", "true": "true", "0": "false", "false": "false"}[text]
	}
	if !ok || !s.write(new(Options), v) {
		return fmt.Errorf("'%s' is not a value of the flag %s", text, name)
	}
	s.write(o, v)
	if o.changed == nil {
		o.changed = map[string]Origin{}
	}
	o.changed[name] = by
	return nil
}

// HeapDump returns the flags that ask for a dump when memory runs out.
func (o *Options) HeapDump() (wanted bool, path string, gzipLevel int) {
	managing.Lock()
	defer managing.Unlock()
	return o.HeapDumpOnOutOfMemoryError, o.HeapDumpPath, o.HeapDumpGzipLevel
}
