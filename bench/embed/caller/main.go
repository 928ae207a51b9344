// Caller is Kopi's program for bench/embed. It calls by name, or through a kopi.Method if its file's name has "method".
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kopi-jvm/kopi"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	vm := must(kopi.Start(nil))
	bound := strings.Contains(filepath.Base(os.Args[0]), "method")
	switch strings.Join(os.Args[1:], " ") {
	case "first":
		math := must(vm.Class("java.lang.Math"))
		fmt.Println(must(kopi.As[int](math.Call("max", 6, 7))))
	case "ints":
		math := must(vm.Class("java.lang.Math"))
		add := must(math.Method("addExact"))
		repeat(func(i int) bool {
			if bound {
				return must(kopi.As[int](add.Call(i, i))) == 2*i
			}
			return must(kopi.As[int](math.Call("addExact", i, i))) == 2*i
		})
	case "string":
		integer, texts := must(vm.Class("java.lang.Integer")), []string{"123456", "123457"}
		parse := must(integer.Method("parseInt"))
		repeat(func(i int) bool {
			if bound {
				return must(kopi.As[int](parse.Call(texts[i&1]))) == 123456+i&1
			}
			return must(kopi.As[int](integer.Call("parseInt", texts[i&1]))) == 123456+i&1
		})
	default:
		log.Fatal("usage: caller first|ints|string")
	}
	if err := vm.Shutdown(); err != nil {
		log.Fatal(err)
	}
}

// repeat prints the nanoseconds that a call takes, once it is warm.
func repeat(isRight func(i int) bool) {
	const warmUp, timed = 100_000, 300_000
	var start time.Time
	for i := range warmUp + timed {
		if i == warmUp {
			start = time.Now()
		}
		if !isRight(i) {
			log.Fatal("wrong result at ", i)
		}
	}
	fmt.Println(float64(time.Since(start)) / timed)
}
