package test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/kopi-jvm/kopi/internal/jdk/jdktest"
)

// The module system retries for ever if it can't load one of its classes, so it must never meet the limit.
func TestSmallMetaspaceEndsTheStart(t *testing.T) {
	const refusal = "Error occurred during initialization of VM\njava.lang.OutOfMemoryError: Metaspace\n"
	kopi, home := buildKopi(t), jdktest.Default(t).Home
	for size := 256; size <= 2560; size += 64 {
		c := limited(t, kopi, fmt.Sprintf("-XX:MaxMetaspaceSize=%dk", size), "-version")
		c.Env = append(os.Environ(), "JAVA_HOME="+home)
		output, _ := c.CombinedOutput()
		if text := string(output); strings.Contains(text, "boot layer") || c.ProcessState.ExitCode()&^1 != 0 || size == 256 && text != refusal {
			t.Errorf("%dk: %v\n%s", size, c.ProcessState, text)
		}
	}
}
