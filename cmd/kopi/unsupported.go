//go:build !(linux && amd64)

package main

import (
	"fmt"
	"os"

	"github.com/kopi-jvm/kopi"
)

func main() {
	_, err := kopi.Start(nil)
	fmt.Fprintln(os.Stderr, "Error:", err)
	os.Exit(1)
}
