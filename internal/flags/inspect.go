package flags

import (
	"fmt"
	"strconv"
	"strings"
)

// Inspector is what the --inspect options ask for.
type Inspector struct {
	On      bool
	Port    int // 0 lets the system choose
	Breaks  []Breakpoint
	Sources []string // folders and archives
}

// Breakpoint names the methods at whose start a thread stops. Class is in internal form.
type Breakpoint struct{ Class, Method string }

func (b Breakpoint) String() string { return strings.ReplaceAll(b.Class, "/", ".") + "." + b.Method }

func (p *parser) inspectOn(port string) error {
	n, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return fmt.Errorf("Invalid port in %s: it must be a number from 0 to 65535", p.argument)
	}
	p.Inspector.On, p.Inspector.Port = true, int(n)
	return nil
}

func (p *parser) inspectBreak(name string) error {
	dot := strings.LastIndexByte(name, '.')
	if dot <= 0 || dot == len(name)-1 || strings.ContainsAny(name, "(:") {
		return fmt.Errorf("Invalid method in %s: write it as CLASS.METHOD, such as com.example.Main.main", p.argument)
	}
	p.Inspector.On = true
	p.Inspector.Breaks = append(p.Inspector.Breaks, Breakpoint{strings.ReplaceAll(name[:dot], ".", "/"), name[dot+1:]})
	return nil
}

func (p *parser) inspectSource(path string) error {
	p.Inspector.Sources = append(p.Inspector.Sources, strings.Split(path, ":")...)
	return nil
}
