// Manpage prints kopi(1), whose options come from the launcher's tables. Its arguments are the page's version and date.
package main

import (
	_ "embed"
	"fmt"
	"log"
	"os"

	"github.com/kopi-jvm/kopi/internal/launcher"
)

//go:embed kopi.1.in
var page string

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("Usage: manpage VERSION DATE")
	}
	if _, err := fmt.Printf(page, os.Args[2], os.Args[1], launcher.Manual()); err != nil {
		log.Fatal(err)
	}
}
