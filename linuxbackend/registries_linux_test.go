package linuxbackend_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"os/exec"
	"strings"
	"testing"
)

func zipOf(t *testing.T, files map[string]string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range files {
		file, err := archive.Create(name)
		must(t, err)
		fmt.Fprint(file, content)
	}
	must(t, archive.Close())
	return packed.String()
}

func tarballOf(t *testing.T, files map[string]string) string {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressed)
	for name, content := range files {
		must(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}))
		fmt.Fprint(archive, content)
	}
	must(t, archive.Close())
	must(t, compressed.Close())
	return packed.String()
}

// registries serves a package named greet for each package manager, a git repository, and /hello.
// If there is a password, every request needs it.
func registries(t *testing.T, password string) http.Handler {
	crate := tarballOf(t, map[string]string{
		"greet-1.0.0/Cargo.toml": "[package]\nname = \"greet\"\nversion = \"1.0.0\"\n", "greet-1.0.0/src/lib.rs": "// hello\n",
	})
	files := map[string]string{
		"/hello":         "hello\n",
		"/simple/greet/": `<!DOCTYPE html><a href="/greet-1.0-py3-none-any.whl">greet-1.0-py3-none-any.whl</a>`,
		"/greet-1.0-py3-none-any.whl": zipOf(t, map[string]string{
			"greet.py":                     "print('hello')\n",
			"greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
			"greet-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			"greet-1.0.dist-info/RECORD":   "",
		}),
		"/greet": `{"name": "greet", "dist-tags": {"latest": "1.0.0"}, "versions":
			{"1.0.0": {"name": "greet", "version": "1.0.0", "dist": {"tarball": "ORIGIN/greet.tgz"}}}}`,
		"/greet.tgz": tarballOf(t, map[string]string{
			"package/package.json": `{"name": "greet", "version": "1.0.0"}`, "package/index.js": "console.log('hello')",
		}),
		"/greet.test/greet/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
		"/greet.test/greet/@v/v1.0.0.mod":  "module greet.test/greet\n",
		"/greet.test/greet/@v/v1.0.0.zip":  zipOf(t, map[string]string{"greet.test/greet@v1.0.0/README": "hello\n"}),
		"/config.json":                     `{"dl": "ORIGIN/crates", "auth-required": true}`,
		"/gr/ee/greet": fmt.Sprintf(`{"name": "greet", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "%x"}`,
			sha256.Sum256([]byte(crate))),
		"/crates/greet/1.0.0/download": crate,
	}
	repositories := gitServer(t)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, given, _ := r.BasicAuth()
		if password != "" && given != password && !strings.HasSuffix(r.Header.Get("Authorization"), password) {
			w.Header().Set("WWW-Authenticate", `Basic realm="registry"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		origin := "http://" + r.Host
		if r.TLS != nil {
			origin = "https://" + r.Host
		}
		if content, found := files[r.URL.Path]; found {
			_, _ = io.WriteString(w, strings.ReplaceAll(content, "ORIGIN", origin))
			return
		}
		repositories.ServeHTTP(w, r)
	})
}

// gitServer has an empty /greet.git, which takes pushes.
func gitServer(t *testing.T) http.Handler {
	root := t.TempDir()
	git := exec.Command("git", "init", "-q", "--bare", "-b", "main", root+"/greet.git")
	must(t, git.Run())
	return &cgi.Handler{
		Path: git.Path, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=agent"},
	}
}
