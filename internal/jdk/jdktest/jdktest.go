// Package jdktest gives tests the JDKs of this machine. Only tests import it.
package jdktest

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/kopi-jvm/kopi/internal/jdk"
)

// Default gives the JDK that Kopi would run on. The test fails if there is none.
func Default(t testing.TB) *jdk.JDK {
	t.Helper()
	j, err := jdk.Find("")
	if err != nil {
		t.Fatal(err)
	}
	return j
}

// Each runs a subtest on one JDK of each feature version that is installed, the default one first.
func Each(t *testing.T, test func(*testing.T, *jdk.JDK)) {
	t.Helper()
	done := map[int]bool{}
	for _, home := range append([]string{Default(t).Home}, jdk.Installed()...) {
		if j, err := jdk.Find(home); err == nil && !done[j.Feature] {
			done[j.Feature] = true
			t.Run("jdk"+strconv.Itoa(j.Feature), func(t *testing.T) { test(t, j) })
		}
	}
}

// Tool gives the path of one of the JDK's own commands, such as java, and skips the test if the JDK lacks it.
func Tool(t testing.TB, j *jdk.JDK, name string) string {
	t.Helper()
	path := filepath.Join(j.Home, "bin", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the JDK has no %s: %v", name, err)
	}
	return path
}
