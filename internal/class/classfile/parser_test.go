package classfile_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	cf "github.com/kopi-jvm/kopi/internal/class/classfile"
	"github.com/kopi-jvm/kopi/internal/class/classtest"
)

type (
	class = classtest.Class
	u2    = uint16
)

var returns = []byte{0xb1}

// sample has something in most attributes.
func sample() *class {
	c := classtest.New(cf.Java17, "p/T", cf.ObjectName)
	c.Interfaces = []u2{c.Class("p/I")}
	c.AddField(cf.Static, "big", "J", c.Attribute("ConstantValue", c.Constant(cf.TagLong, int64(-2))), c.Attribute("Synthetic"))
	c.AddField(cf.Private, "own", "I", c.Attribute("ConstantValue", u2(999)))
	c.AddMethod(cf.Public, "m", "(J)V",
		c.Code(1, 3, []byte{0, 0, 0, 0xb1}, []cf.Handler{{Start: 1, End: 2, Target: 3, CatchType: c.Class("p/E")}},
			c.Attribute("LineNumberTable", u2(1), u2(3), u2(12)),
			c.Attribute("LineNumberTable", u2(1), u2(1), u2(10)),
			c.Attribute("LocalVariableTable", u2(1), u2(0), u2(3), c.Utf8("x"), c.Utf8("J"), u2(1))),
		c.Attribute("Exceptions", u2(1), c.Class("p/E")),
		c.Attribute("MethodParameters", 1, c.Utf8("x"), cf.Final),
		c.Attribute("RuntimeVisibleAnnotations", u2(3),
			c.Utf8("LA;"), u2(1), c.Utf8("v"), "[", u2(2), "e", u2(1), u2(1), "@", c.Utf8("LNested;"), u2(0),
			c.Utf8("LB;"), u2(1), c.Utf8("v"), "?",
			c.Utf8("LAfterGarbage;"), u2(0)))
	c.AddMethod(cf.Public|cf.Static|cf.Final, "<clinit>", "()V", c.Code(0, 0, returns, nil))
	handle := c.Constant(cf.TagMethodHandle, cf.RefInvokeStatic, c.Methodref("p/T", "boot", "()V"))
	var bootstraps [][]byte
	for n := range 21 {
		bootstraps = append(bootstraps, classtest.Bytes(handle, u2(n), slices.Repeat([]u2{c.This}, n)))
	}
	c.Constant(cf.TagInvokeDynamic, u2(20), c.NameAndType("run", "()V"))
	c.Attributes = [][]byte{
		c.Attribute("BootstrapMethods", classtest.Table(bootstraps...)),
		c.Attribute("SourceFile", c.Utf8("T.java")),
		c.Attribute("NestMembers", u2(1), c.Class("p/T$1")),
		c.Attribute("PermittedSubclasses", u2(0)),
		c.Attribute("InnerClasses", u2(1), c.Class("p/T$1"), c.This, u2(0), cf.Static|cf.Native),
		c.Attribute("Record", u2(2),
			c.Utf8("a"), c.Utf8("I"), u2(1), c.Attribute("Signature", c.Utf8("TT;")),
			c.Utf8("b"), c.Utf8("J"), u2(0)),
	}
	return c
}

func TestAccessors(t *testing.T) {
	c := sample()
	for _, trusted := range []bool{false, true} {
		f, err := cf.Parse(c.Build(), cf.Options{Trusted: trusted})
		if err != nil {
			t.Fatal(err)
		}
		m := &f.Methods[0]
		components, _ := f.RecordComponents()
		parameters, _ := f.Parameters(m)
		_, sealed := f.PermittedSubclasses()
		for i, pair := range [][2]any{
			{f.Name() + " " + f.SuperName() + " " + f.ClassName(f.Interface(0)), "p/T java/lang/Object p/I"},
			{int64(f.Bits64(f.Fields[0].ConstantValue)), int64(-2)},
			{f.Tag(f.Fields[0].ConstantValue + 1), cf.Tag(0)},
			{f.Fields[0].Flags, cf.Static | cf.Synthetic},
			{f.Fields[1].ConstantValue, u2(0)},
			{f.Methods[1].Flags, cf.Static},
			{f.Slice(m.Code), []byte{0, 0, 0, 0xb1}},
			{f.Handler(m, f.HandlerCount(m)-1), cf.Handler{Start: 1, End: 2, Target: 3, CatchType: c.Class("p/E")}},
			{[]int{f.Line(m, 0), f.Line(m, 1), f.Line(m, 2), f.Line(m, 3)}, []int{-1, 10, 10, 12}},
			{[]string{f.LocalName(m, 1, 2), f.LocalName(m, 1, 3), f.LocalName(m, 0, 2)}, []string{"x", "", ""}},
			{f.Exceptions(m), []u2{c.Class("p/E")}},
			{parameters, []cf.Parameter{{Name: c.Utf8("x"), Flags: cf.Final}}},
			{slices.Collect(f.AnnotationTypes(m.Attributes)), []string{"LA;", "LB;"}},
			{f.SourceFile(), "T.java"},
			{f.NestMembers(), []u2{c.Class("p/T$1")}},
			{sealed, true},
			{f.InnerClasses(), []cf.InnerClass{{Inner: c.Class("p/T$1"), Outer: c.This, Flags: cf.Static}}},
			{f.Signature(components[0].Attributes) + f.Utf8(components[1].Name), "TT;b"},
		} {
			if diff := cmp.Diff(pair[1], pair[0]); diff != "" {
				t.Errorf("trusted %v, row %d: %s", trusted, i, diff)
			}
		}
		for n := range u2(21) {
			handle, arguments := f.Bootstrap(n)
			if kind, _ := f.MethodHandle(handle); kind != cf.RefInvokeStatic || len(arguments) != int(n) {
				t.Errorf("bootstrap method %d has kind %d and %d arguments", n, kind, len(arguments))
			}
		}
	}
}

func TestIgnoredAttributes(t *testing.T) {
	c := classtest.New(cf.Java8, "A", cf.ObjectName)
	c.Attributes = [][]byte{
		c.Attribute("NestHost", c.Class("TooNew")),
		c.Attribute("Record", 0xff),
		c.Attribute("InnerClasses", u2(2), c.This, c.Class("B"), u2(0), u2(0), c.Class("B"), c.This, u2(0), u2(0)),
	}
	f := c.Parse(t)
	if _, record := f.RecordComponents(); record || f.NestHost() != 0 || f.InnerClasses() != nil {
		t.Errorf("record %v, nest host %d, inner classes %v", record, f.NestHost(), f.InnerClasses())
	}
}

func TestOldInterfaceIsAbstract(t *testing.T) {
	c := classtest.New(cf.Java1, "I", cf.ObjectName)
	c.Flags = cf.Interface | cf.Module
	if got := c.Parse(t).Flags; got != cf.Interface|cf.Abstract {
		t.Errorf("flags are %#x", got)
	}
}

func TestRefusals(t *testing.T) {
	method := func(flags cf.Flags, name, descriptor string) func(*class) {
		return func(c *class) { c.AddMethod(flags, name, descriptor, c.Code(0, 1, returns, nil)) }
	}
	attributes := func(name string, body ...any) func(*class) {
		return func(c *class) { c.Attributes = append(c.Attributes, c.Attribute(name, body...)) }
	}
	for want, change := range map[string]func(*class){
		"UnsupportedClassVersionError: T has been compiled by a more recent version":   func(c *class) { c.Major++ },
		"Preview features are not enabled for T (class file version 61.65535)":         func(c *class) { c.Minor = cf.PreviewMinor },
		"T (class file version 61.1) was compiled with an invalid non-zero minor":      func(c *class) { c.Minor = 1 },
		"NoClassDefFoundError: T is not a class because access_flag ACC_MODULE is set": func(c *class) { c.Flags = cf.Module; c.Constant(cf.TagModule, u2(1)) },
		"ClassFormatError: Unknown constant tag 19 in class file T":                    func(c *class) { c.Constant(cf.TagModule, u2(1)) },
		"Class file version does not support constant tag 16":                          func(c *class) { c.Major = cf.Java6; c.Constant(cf.TagMethodType, u2(1)) },
		"Illegal UTF8 string in constant pool":                                         func(c *class) { c.Utf8("overlong \xc1\x81") },
		"Invalid constant pool index 2 in":                                             func(c *class) { c.Constant(cf.TagString, c.This) },
		"Invalid constant pool index 2 in class file T (not a field)":                  func(c *class) { c.Constant(cf.TagMethodHandle, cf.RefGetField, c.This) },
		`Illegal class name "a//b"`:                                                    func(c *class) { c.Class("a//b") },
		"Array type descriptor has more than 255 dimensions":                           func(c *class) { c.Class(strings.Repeat("[", 256) + "I") },
		`Method "<init>" in class T has illegal signature "()I"`:                       func(c *class) { c.Methodref("T", "<init>", "()I") },
		"Missing BootstrapMethods attribute":                                           func(c *class) { c.Constant(cf.TagDynamic, u2(0), c.NameAndType("x", "I")) },
		"Illegal class modifiers in class T: 0x410":                                    func(c *class) { c.Flags = cf.Abstract | cf.Final },
		"Invalid superclass index 0":                                                   func(c *class) { c.Super = 0 },
		`Duplicate interface name "T"`:                                                 func(c *class) { c.Interfaces = []u2{c.This, c.This} },
		`Duplicate field name "f" with signature "La.B;"`:                              func(c *class) { c.AddField(0, "f", "La/B;"); c.AddField(0, "f", "La/B;") },
		"Inconsistent constant value type":                                             func(c *class) { c.AddField(cf.Static, "f", "I", c.Attribute("ConstantValue", c.String("s"))) },
		"Absent Code attribute":                                                        func(c *class) { c.AddMethod(0, "m", "()V") },
		"Invalid method Code length 0":                                                 func(c *class) { c.AddMethod(0, "m", "()V", c.Code(0, 1, nil, nil)) },
		"Illegal exception table range":                                                func(c *class) { c.AddMethod(0, "m", "()V", c.Code(0, 1, returns, []cf.Handler{{End: 7}})) },
		"Method m in class T has illegal modifiers: 0x3":                               method(cf.Public|cf.Private, "m", "()V"),
		`Illegal method name "<m>"`:                                                    method(0, "<m>", "()V"),
		`Method "m" in class T has illegal signature "(Q)V"`:                           method(0, "m", "(Q)V"),
		"Method <clinit> is not static":                                                method(0, "<clinit>", "()V"),
		"Arguments can't fit into locals":                                              method(0, "m", "(I)V"),
		"Too many arguments in method signature":                                       method(0, "m", "("+strings.Repeat("I", 255)+")V"),
		"Code attribute in native or abstract methods":                                 method(cf.Native, "m", "()V"),
		"Wrong SourceFile attribute length":                                            attributes("SourceFile", u2(1), 0),
		"Invalid Synthetic classfile attribute length 1":                               attributes("Synthetic", 0),
		"Nest-host class_info_index 1 has bad constant type":                           attributes("NestHost", u2(1)),
		"Wrong NestHost attribute length":                                              attributes("NestHost", u2(1), u2(1)),
		"Multiple SourceFile attributes":                                               func(c *class) { attributes("SourceFile", u2(1))(c); attributes("SourceFile", u2(1))(c) },
	} {
		c := classtest.New(cf.Java17, "T", cf.ObjectName)
		change(c)
		if _, err := cf.Parse(c.Build(), cf.Options{Name: "T", MaxMajor: cf.Java17}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEveryTruncation(t *testing.T) {
	whole := sample().Build()
	var p cf.Parser
	for n := range whole {
		for _, trusted := range []bool{false, true} {
			var e *cf.Error
			if _, err := p.Parse(whole[:n:n], cf.Options{Trusted: trusted}); !errors.As(err, &e) || e.Message != "Truncated class file" {
				t.Fatalf("%d bytes, trusted %v: %v", n, trusted, err)
			}
		}
	}
	if _, err := p.Parse(append(whole, 0), cf.Options{}); err == nil || !strings.Contains(err.Error(), "Extra bytes") {
		t.Errorf("one byte more: %v", err)
	}
}

// readAll calls each accessor, none of which may panic.
func readAll(f *cf.File) {
	for i := range u2(min(len(f.Pool)+1, 0xffff)) {
		f.ClassName(i)
		f.StringAt(i)
		f.Bits32(i)
		f.Bits64(i)
		f.Member(i)
		f.MethodHandle(i)
		f.MethodType(i)
		n, _, _ := f.Dynamic(i)
		f.Bootstrap(n)
	}
	tables := []cf.Attributes{f.Attributes}
	for i := range f.Methods {
		m := &f.Methods[i]
		f.Slice(m.Code)
		f.Line(m, 1)
		f.LocalName(m, 0, 1)
		f.Exceptions(m)
		f.Parameters(m)
		for j := range f.HandlerCount(m) {
			f.Handler(m, j)
		}
		tables = append(tables, m.Attributes, f.CodeAttributes(m))
	}
	components, _ := f.RecordComponents()
	for _, c := range components {
		tables = append(tables, c.Attributes)
	}
	for _, a := range tables {
		f.Signature(a)
		for descriptor := range f.AnnotationTypes(a) {
			cf.TypeName(descriptor)
		}
	}
	f.SourceFile()
	f.NestHost()
	f.NestMembers()
	f.PermittedSubclasses()
	f.InnerClasses()
	f.EnclosingMethod()
}

// checkParse makes sure that any bytes give an Error or a safe File, and that trust only relaxes.
func checkParse(t interface{ Fatalf(string, ...any) }, data []byte) {
	wellFormed := false
	for _, trusted := range []bool{false, true} {
		f, err := cf.Parse(slices.Clip(data), cf.Options{Trusted: trusted})
		var e *cf.Error
		if err == nil {
			readAll(&f)
		} else if wellFormed || !errors.As(err, &e) {
			t.Fatalf("trusted %v: %v", trusted, err)
		}
		wellFormed = err == nil
	}
}

func TestDamagedFiles(t *testing.T) {
	whole := sample().Build()
	rapid.Check(t, func(t *rapid.T) {
		data := slices.Clone(whole)
		for range rapid.IntRange(1, 8).Draw(t, "changes") {
			data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
			checkParse(t, data)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(sample().Build())
	f.Fuzz(func(t *testing.T, data []byte) { checkParse(t, data) })
}
