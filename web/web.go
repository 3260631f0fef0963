// Package web holds the web app's build, which is committed so that Go alone can build the product.
package web

import (
	"embed"
	"io/fs"
)

//go:embed dist
var build embed.FS

// Files is the build, with index.html at its root.
func Files() fs.FS {
	files, _ := fs.Sub(build, "dist") // it fails only for a malformed name
	return files
}
