package server

import (
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/klauspost/compress/gzhttp"
)

// contentPolicy lets the app load and run only its own files.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; " +
	"connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// notTheApp lists the first parts of the paths that are never pages.
var notTheApp = []string{"api", "hooks", "metrics", "readyz", strings.TrimPrefix(TemporalWebPath, "/")}

// serveApp answers every other GET with a file of the app, or else with its page, which does its own routing.
// The files hold no data, so they need no sign-in.
func serveApp(files fs.FS) gin.HandlerFunc {
	return func(c *gin.Context) {
		c.Header("Content-Security-Policy", contentPolicy)
		c.Header("Referrer-Policy", "same-origin")
		name := strings.TrimPrefix(c.Request.URL.Path, "/")
		first, _, _ := strings.Cut(name, "/")
		if slices.Contains(notTheApp, first) || c.Request.Method != http.MethodGet && c.Request.Method != http.MethodHead {
			return
		}
		c.Header("Cache-Control", "no-cache")
		info, err := fs.Stat(files, name)
		switch isFile := err == nil && !info.IsDir(); {
		case first == "assets" && isFile: // named by its content
			c.Header("Cache-Control", "public, max-age=31536000, immutable")
		case first == "assets":
			abort(c, refuse(http.StatusNotFound, "this server has no such file; reload the page"))
			return
		case !isFile:
			name = "index.html"
		}
		gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			http.ServeFileFS(w, r, files, name)
		}))(c.Writer, c.Request)
		c.Abort()
	}
}
