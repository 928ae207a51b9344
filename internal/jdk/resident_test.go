package jdk

import (
	"bytes"
	"testing"

	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

func TestClassesAreCopiedOnce(t *testing.T) {
	j, err := Find("")
	if err != nil {
		t.Skip(err)
	}
	im := j.Image
	view, err := im.lookup([]byte("/java.base/java/lang/String.class"))
	if err != nil || !within(view, im.resources) {
		t.Skip("the image is compressed: ", err)
	}
	first, second := im.Compact(view), im.Compact(view)
	im.Trim()
	if !bytes.Equal(first, view) || within(first, im.resources) || !im.IsView(first) {
		t.Error("the copy is not a lasting one of the same bytes")
	}
	if raw.AddressOfSlice(first) != raw.AddressOfSlice(second) {
		t.Error("the class was copied twice")
	}
	for name, other := range map[string][]byte{"not a class": view[1:], "not in the image": bytes.Clone(view)} {
		if raw.AddressOfSlice(im.Compact(other)) != raw.AddressOfSlice(other) {
			t.Errorf("bytes that are %s were copied", name)
		}
	}
}
