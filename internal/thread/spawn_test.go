package thread

import "testing"

func TestSpawnReportsARefusal(t *testing.T) {
	self, err := New(0)
	if err != nil {
		t.Fatal(err)
	}
	const beyondAddressSpace = 1 << 60
	if newSpawner(beyondAddressSpace).spawn(self, func() { t.Error("it ran") }) == nil {
		t.Error("no error for a stack that can't be mapped")
	}
	current := make(chan *Thread)
	err = self.Spawn(func() {
		self.Attach()
		found := Current()
		self.Detach()
		current <- found
	})
	if err != nil || <-current != self {
		t.Errorf("the thread didn't run as itself: %v", err)
	}
}
