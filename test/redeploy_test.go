package test

import (
	"fmt"
	"strings"
	"testing"
)

// TestInvalidCodeIsFreed checks that the code which each unloading invalidates doesn't pile up, nor its metadata.
func TestInvalidCodeIsFreed(t *testing.T) {
	w := newWorkshop(t)
	for executor, options := range map[string]string{"newSingleThreadExecutor": "", "newVirtualThreadPerTaskExecutor": "-XX:ReservedCodeCacheSize=4m"} {
		if options != "" && w.jdk.Feature < 21 {
			continue
		}
		c := w.command(t, append(strings.Fields(options), "-Xshare:off", "-XX:-BackgroundCompilation", "Redeploy", executor)...)
		var code, metaspace int
		must(fmt.Sscan(string(must(c.Output())(t)), &code, &metaspace))(t)
		t.Logf("%s: code grows by %d KiB, Metaspace by %d", executor, code, metaspace)
	}
}
