package warm

import "testing"

func TestFolderStaysPut(t *testing.T) {
	first, _ := Folder()
	t.Setenv("KOPI_CACHE", t.TempDir())
	if later, _ := Folder(); later != first {
		t.Errorf("the cache has moved from %s to %s", first, later)
	}
}
