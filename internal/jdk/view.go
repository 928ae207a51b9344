package jdk

import "github.com/kopi-jvm/kopi/internal/memory/raw"

// IsView reports whether bytes from Class or Resource lie in the image's mapping, and so last as long as the process.
func (im *Image) IsView(bytes []byte) bool {
	return raw.AddressOfSlice(bytes)-raw.AddressOfSlice(im.resources) < raw.Address(len(im.resources))
}
