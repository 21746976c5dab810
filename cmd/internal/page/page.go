// Package page is the web page on which a person reviews a workspace: its files, which are embedded,
// and the JSON calls that it makes. Both programs serve it, and each checks the token itself.
//
// The page uses only relative URLs. Below any prefix that ends in a slash, a server passes "" and
// "NAME" to [ServeAsset], and "api/NAME" to [API.Serve]. A GET only reads, and no request waits for news.
//
// web/ has the page's source, and assets/ what "npm run build" makes of it.
package page

import (
	"embed"
	"io"
	"net/http"
	"path"
	"strings"
)

//go:embed assets
var assets embed.FS

// policy lets the page run its own script and ask its own server, and nothing else. With trusted types,
// the browser refuses to parse any string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types highlighter"

func protect(header http.Header, contentType string) {
	header.Set("Content-Type", contentType)
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}

// ServeAsset answers with one of the page's own files, or with the page itself if the name is empty.
// They hold nothing of any workspace, and so need no token.
func ServeAsset(w http.ResponseWriter, name string) {
	if name == "" {
		name = "index.html"
	}
	file, err := assets.Open("assets/" + name)
	if err != nil {
		sendRefusal(w, http.StatusNotFound, "the page has no such file")
		return
	}
	defer file.Close()
	protect(w.Header(), contentTypeOf(name))
	_, _ = io.Copy(w, file) // the browser may have left
}

// contentTypeOf does not ask package mime, whose answers depend on the host.
func contentTypeOf(name string) string {
	switch extension := strings.TrimPrefix(path.Ext(name), "."); extension {
	case "html", "css":
		return "text/" + extension + "; charset=utf-8"
	case "js":
		return "text/javascript; charset=utf-8"
	case "svg":
		return "image/svg+xml"
	}
	return "text/plain; charset=utf-8"
}
