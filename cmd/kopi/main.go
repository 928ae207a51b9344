//go:build linux && amd64

// Kopi runs Java programs, and takes the command line of java.
package main

import (
	"os"

	"github.com/kopi-jvm/kopi/internal/launcher"
)

func main() { launcher.Main(os.Args[1:]) }
