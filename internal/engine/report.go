package engine

import (
	"fmt"
	"os"
	"path"
	"time"

	"github.com/kopi-jvm/kopi/internal/class/meta"
	"github.com/kopi-jvm/kopi/internal/config"
	"github.com/kopi-jvm/kopi/internal/engine/asm/amd64"
	"github.com/kopi-jvm/kopi/internal/engine/code"
	"github.com/kopi-jvm/kopi/internal/engine/stub"
)

func name(m *meta.Method) string { return m.Class.String() + "::" + m.Name() }

func matches(pattern string, m *meta.Method) bool {
	if pattern == "" {
		return false
	}
	matched, _ := path.Match(pattern, name(m))
	return matched
}

// note prints a line of -XX:+PrintCompilation.
func note(m *meta.Method, event string) {
	if config.Options.PrintCompilation {
		fmt.Printf("%7d  %s (%d bytes) %s\n", time.Since(config.Start).Milliseconds(), name(m), len(m.Code()), event)
	}
}

func report(c *code.Code, took time.Duration) {
	o, m := config.Options, c.Body.Method
	if o.PrintCompilation {
		tier := [...]string{code.Baseline: "baseline", code.Native: "native", code.Optimized: "optimized"}[c.Kind]
		if c.Kind == code.Optimized && c.Optimized.OSR != noOSR {
			tier += fmt.Sprintf(" from %d", c.Optimized.OSR)
		}
		if took == 0 {
			note(m, fmt.Sprintf("%s: %d bytes from the cache", tier, c.Size))
		} else {
			note(m, fmt.Sprintf("%s: %d bytes in %d us", tier, c.Size, took.Microseconds()))
		}
	}
	if !matches(o.PrintCode, m) {
		return
	}
	fmt.Printf("Code of %s:\n", m)
	notes := map[int]string{}
	for _, p := range c.Points {
		notes[int(p.PC)] = fmt.Sprintf("; bci %d", p.BCI)
	}
	if c.Kind == code.Optimized {
		for _, stop := range c.Optimized.Stops {
			place := c.Optimized.Places[stop.Place]
			notes[int(stop.PC)] = fmt.Sprintf("; %s:%d", name(place.Method.Get()), place.BCI)
		}
	}
	amd64.Disassemble(os.Stdout, c.Start, int(c.Size), func(end int) string { return notes[end] })
}

// WritePerfMap names all code for Linux's perf, in the file where that looks for it.
func WritePerfMap() error {
	tiers.Lock()
	defer tiers.Unlock()
	text := fmt.Appendf(nil, "%x %x interpreter\n", tiers.Start, tiers.Size)
	for start, s := range stub.All() {
		text = fmt.Appendf(text, "%x %x stub %s\n", start, s.Size, s.Name)
	}
	for _, all := range tiers.code {
		for _, c := range all {
			text = fmt.Appendf(text, "%x %x %s%s\n", c.Start, c.Size, name(c.Body.Method), [...]string{" [baseline]", " [native]", ""}[c.Kind])
		}
	}
	return os.WriteFile(fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()), text, 0o600)
}
