package kopi_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/kopi-jvm/kopi"
)

// must keeps the examples short. They share a vm, which comes from Start.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleStart() {
	vm, err := kopi.Start(nil, kopi.ClassPath("classes", "lib/*"), "-Xmx256m")
	if err != nil {
		log.Fatal(err)
	}
	defer vm.Shutdown() //nolint:errcheck // Nothing is left to do about it.

	system := must(vm.Class("java.lang.System"))
	fmt.Println(system.Call("getProperty", "java.version"))
}

func Example() {
	bigInteger := must(vm.Class("java.math.BigInteger"))
	two := must(bigInteger.Get("TWO"))
	power := must(two.Call("pow", 100))
	bits := must(kopi.As[int](power.Call("bitLength")))
	fmt.Println(power, bits)
	// Output: 1267650600228229401496703205376 101
}

func ExampleAs() {
	sorted := must(must(vm.Class("java.util.TreeMap")).New(map[string][]int{"b": {2, 3}, "a": {1}}))
	fmt.Println(kopi.As[[]string](sorted.Call("keySet")))
	fmt.Println(kopi.As[map[string][]int](sorted.Call("tailMap", "b")))
	// Output:
	// [a b] <nil>
	// map[b:[2 3]] <nil>
}

func ExampleValue_Call_overloads() {
	builder := must(must(vm.Class("java.lang.StringBuilder")).New())
	must(builder.Call("append", 'x')) // a rune is an int32
	must(builder.Call("append(char)", 'x'))
	fmt.Println(builder)

	_, err := must(vm.Class("java.io.File")).New(nil, "name")
	fmt.Println(err)
	// Output:
	// 120x
	// kopi: java.io.File.new(null, java.lang.String) is ambiguous; use one of these as the name:
	// 	new(java.io.File, java.lang.String)
	// 	new(java.lang.String, java.lang.String)
}

func ExampleValue_Call_function() {
	list := must(must(vm.Class("java.util.ArrayList")).New([]string{"three", "to", "four"}))
	must(list.Call("sort", func(a, b string) int { return len(a) - len(b) }))
	fmt.Println(list)
	// Output: [to, four, three]
}

func ExampleValue_Call_streams() {
	properties := must(must(vm.Class("java.util.Properties")).New())
	must(properties.Call("load", strings.NewReader("answer = 42")))

	out := must(must(vm.Class("java.io.PrintStream")).New(os.Stdout, true))
	must(out.Call("printf", "%s, or %x%n", properties, 42))
	// Output: {answer=42}, or 2a
}

func ExampleMethods() {
	const word = "gopher"
	text := kopi.Methods{
		"length":      func() int { return len(word) },
		"charAt":      func(i int) uint16 { return uint16(word[i]) },
		"subSequence": func(start, end int) string { return word[start:end] },
	}
	fmt.Println(must(vm.Class("java.util.regex.Pattern")).Call("matches", "go.*", text))
	// Output: true <nil>
}

func ExampleMethod() {
	add := must(must(vm.Class("java.lang.Math")).Method("addExact"))
	sum := 0
	for i := range 1000 {
		sum = must(kopi.As[int](add.Call(sum, i)))
	}
	fmt.Println(sum)
	// Output: 499500
}

func ExampleException() {
	_, err := must(vm.Class("java.lang.Integer")).Call("parseInt", "seven")
	if e, ok := errors.AsType[*kopi.Exception](err); ok {
		fmt.Println(e.Class)
		fmt.Println(e.Message)
		fmt.Println(e.Stack[len(e.Stack)-1].Method, e.Object.InstanceOf("java.lang.IllegalArgumentException"))
	}
	// Output:
	// java.lang.NumberFormatException
	// For input string: "seven"
	// parseInt true
}

func ExampleValue_CallContext() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	queue := must(must(vm.Class("java.util.concurrent.LinkedBlockingQueue")).New())
	_, err := queue.CallContext(ctx, "take")
	fmt.Println(errors.Is(err, context.DeadlineExceeded))
	// Output: true
}

func ExampleVM_Do() {
	user := must(must(vm.Class("java.lang.ThreadLocal")).New())
	err := vm.Do(context.Background(), func() error {
		must(user.Call("set", "Ada"))
		fmt.Println(must(user.Call("get")))
		_, err := user.Call("remove")
		return err
	})
	fmt.Println(err)
	// Output:
	// Ada
	// <nil>
}

func ExampleVM_Share() {
	memory := make([]byte, 4)
	buffer := must(vm.Share(memory))
	must(buffer.Call("putInt", 0x01020304))
	fmt.Println(memory)
	// Output: [1 2 3 4]
}
