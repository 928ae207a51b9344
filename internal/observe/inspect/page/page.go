// Package page holds the files that the browser runs. It imports nothing of Kopi.
//
// The scripts are modules with JSDoc types, served as they are written. They build elements only through dom.js, which
// treats every string as text.
package page

import (
	"cmp"
	"embed"
	"path"
)

//go:embed *.html *.css *.js *.svg
var files embed.FS

// File returns a file and its media type. The empty name stands for the page itself.
func File(name string) (content []byte, mediaType string, err error) {
	name = cmp.Or(name, "index.html")
	content, err = files.ReadFile(name)
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
	return content, types[path.Ext(name)] + "; charset=utf-8", err
}
