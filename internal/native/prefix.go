package native

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/kopi-jvm/kopi/internal/class/link"
	"github.com/kopi-jvm/kopi/internal/class/meta"
)

// An agent wraps a native method by giving it a prefix, and adding a Java method under the old name. C knows only that name.
var prefixes atomic.Pointer[[]string]

// SetPrefixes sets the prefixes that agents give native methods, in the order in which they are applied.
func SetPrefixes(list []string) { prefixes.Store(&list) }

func currentPrefixes() []string {
	if list := prefixes.Load(); list != nil {
		return *list
	}
	return nil
}

// wrapperOf returns the Java method that has a native method's name without its prefixes, or nil.
func wrapperOf(m *meta.Method) *meta.Method {
	name := m.Name()
	for _, prefix := range slices.Backward(currentPrefixes()) {
		name = strings.TrimPrefix(name, prefix)
	}
	if wrapper := link.LookupMethod(m.Class, name, m.Descriptor()); wrapper != nil && !wrapper.IsNative() {
		return wrapper
	}
	return nil
}

// Unwrap returns the native method that agents have wrapped in m. If there is none, or m is nil, it returns m.
func Unwrap(m *meta.Method) *meta.Method {
	inner := m
	for _, prefix := range currentPrefixes() {
		if inner == nil || inner.IsNative() {
			break
		}
		if next := link.LookupMethod(m.Class, prefix+inner.Name(), m.Descriptor()); next != nil {
			inner = next
		}
	}
	return inner
}
