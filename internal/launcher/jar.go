package launcher

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"os"

	"github.com/kopi-jvm/kopi/internal/jdk"
)

// checkJar finds a missing or damaged jar before the VM starts.
func checkJar(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("Error: Unable to access jarfile %s", path)
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !isLargeArchive(file, info.Size()) && !hasSoundManifest(file, info.Size()) {
		return fmt.Errorf("Error: Invalid or corrupt jarfile %s", path)
	}
	return nil
}

// isLargeArchive reports whether a file ends with the record of a zip file that has many entries. Listing
// those would slow every start, so the library, which lists them anyway, is left to find any other fault.
func isLargeArchive(file io.ReaderAt, size int64) bool {
	const manyEntries = 500
	entries, ok := endRecord(file, size)
	return ok && entries > manyEntries
}

// endRecord reads the count of entries from a zip file's last record, if that ends at the given offset.
func endRecord(file io.ReaderAt, offset int64) (entries uint16, ok bool) {
	var end [22]byte
	_, err := file.ReadAt(end[:], offset-int64(len(end)))
	return binary.LittleEndian.Uint16(end[10:]), err == nil && string(end[:4]) == "PK\x05\x06"
}

// hasSoundManifest reports whether a file is a zip file with a manifest whose main section is all headers.
func hasSoundManifest(file io.ReaderAt, size int64) bool {
	archive, _ := zip.NewReader(file, size) // an archive that comes with an error has only unusual names
	if archive == nil {
		return false
	}
	if _, ok := endRecord(file, size-int64(len(archive.Comment))); !ok {
		return false // java allows no padding
	}
	_, err := jdk.ReadManifest(archive)
	return err == nil
}
