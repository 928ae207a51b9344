package jdk

import "github.com/kopi-jvm/kopi/internal/memory/raw"

// IsView reports whether bytes from Class or Resource lie in the image's mapping, and so last as long as the process.
func (im *Image) IsView(bytes []byte) bool {
	return raw.AddressOfSlice(bytes)-raw.AddressOfSlice(im.resources) < raw.Address(len(im.resources))
}

// Mapping gives the image's file name, and all of its bytes, which are read-only.
func (im *Image) Mapping() (path string, data []byte) { return im.path, im.data }
