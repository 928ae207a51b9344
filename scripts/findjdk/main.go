// Findjdk prints the home of the JDK that Kopi would use, and fails if there is none or it lacks the compiler.
package main

import (
	"fmt"
	"log"

	"github.com/kopi-jvm/kopi/internal/jdk"
)

func main() {
	log.SetFlags(0)
	j, err := jdk.Find("")
	if err != nil {
		log.Fatal(err)
	}
	if j.Image.ModuleOf("com/sun/tools/javac") == "" {
		log.Fatalf("%s has no jdk.compiler module", j.Home)
	}
	fmt.Println(j.Home)
}
