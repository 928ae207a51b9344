package generate

import (
	"regexp"
	"testing"
)

func TestSeedsGiveCompleteAndRepeatablePrograms(t *testing.T) {
	unfilled := regexp.MustCompile(`.*(\$|%[A-Za-z]).*`)
	for seed := range uint64(100) {
		source := Program(seed)
		if source != Program(seed) {
			t.Errorf("seed %d gives two programs", seed)
		}
		if line := unfilled.FindString(source); line != "" {
			t.Errorf("seed %d leaves a hole: %s", seed, line)
		}
	}
}
