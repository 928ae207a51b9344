package jdk

// IsView reports whether bytes from Class or Resource lie in the image's mapping or its copies, and so last as long as the process.
func (im *Image) IsView(bytes []byte) bool {
	return within(bytes, im.resources) || within(bytes, im.copies.room)
}

// Mapping gives the image's file name, and all of its bytes, which are read-only.
func (im *Image) Mapping() (path string, data []byte) { return im.path, im.data }
