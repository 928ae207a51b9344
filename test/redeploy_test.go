package test

import (
	"fmt"
	"testing"
)

// TestInvalidCodeIsFreed checks that an unloading frees the code that it invalidates, even if a virtual thread has yielded in it.
func TestInvalidCodeIsFreed(t *testing.T) {
	w := newWorkshop(t)
	executors := []string{"newCachedThreadPool"}
	if w.jdk.Feature >= 21 {
		executors = append(executors, "newVirtualThreadPerTaskExecutor")
	}
	for _, executor := range executors {
		var freed, sum int
		must(fmt.Sscan(string(must(w.command(t, "-Xshare:off", "-XX:-BackgroundCompilation", "Redeploy", executor).Output())(t)), &freed, &sum))(t)
		if freed < 2048 || sum != 49_999*25_000 {
			t.Errorf("%s: %d bytes of code are freed, and the waiting thread's sum is %d", executor, freed, sum)
		}
	}
}
