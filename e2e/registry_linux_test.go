package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"
)

// startRegistry serves one package to npm, shout, and one to pip, adder. It returns its address.
func startRegistry(t *testing.T) string {
	const wheelName = "adder-1.0-py3-none-any.whl"
	tarball := packTarball(t, filesOf(map[string]string{
		"package/package.json": `{"name": "shout", "version": "1.0.0"}`,
		"package/index.js":     `module.exports = (text) => text.toUpperCase();`,
	}))
	wheel := packWheel(t, filesOf(map[string]string{
		"adder.py":                     "def add(a, b):\n    return a + b\n",
		"adder-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: adder\nVersion: 1.0\n",
		"adder-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"adder-1.0.dist-info/RECORD":   "adder.py,,\n",
	}))
	mux := http.NewServeMux()
	mux.HandleFunc("/npm/shout", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"name": "shout", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0":
			{"name": "shout", "version": "1.0.0", "dist": {"tarball": "http://%s/npm/shout.tgz"}}}}`, r.Host)
	})
	mux.HandleFunc("/npm/shout.tgz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(tarball) })
	mux.HandleFunc("/simple/adder/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!DOCTYPE html><a href="/%s">%[1]s</a>`, wheelName)
	})
	mux.HandleFunc("/"+wheelName, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(wheel) })
	registry := httptest.NewServer(mux)
	t.Cleanup(registry.Close)
	return registry.Listener.Addr().String()
}

func filesOf(texts map[string]string) fs.FS {
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	return files
}

func packTarball(t *testing.T, files fs.FS) []byte {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressed)
	must(t, archive.AddFS(files))
	must(t, archive.Close())
	must(t, compressed.Close())
	return packed.Bytes()
}

func packWheel(t *testing.T, files fs.FS) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	must(t, archive.AddFS(files))
	must(t, archive.Close())
	return packed.Bytes()
}
