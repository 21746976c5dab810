package python_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/pythontest"
)

// wheel makes one whose module has its version, and a command that prints that.
func wheel(t *testing.T, name, version string, metadata ...string) []byte {
	description := name + "-" + version + ".dist-info/"
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for file, content := range map[string]string{
		name + "/__init__.py":            fmt.Sprintf("def main():\n    print(%q, %q)\n", name, version),
		description + "METADATA":         fmt.Sprintf("Name: %s\nVersion: %s\n%s\n", name, version, strings.Join(metadata, "\n")),
		description + "entry_points.txt": fmt.Sprintf("[console_scripts]\n%s = %[1]s:main\n", name),
	} {
		writer, err := archive.Create(file)
		if err == nil {
			_, err = io.WriteString(writer, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func serveIndex(t *testing.T) *httptest.Server {
	files := map[string][]byte{
		"app-2.0-py3-none-any.whl": wheel(t, "app", "2.0", "Requires-Dist: base>=2"),
		"app-1.0-py2.py3-none-any.whl": wheel(t, "app", "1.0", "Requires-Dist: base (~=1.2)",
			`Requires-Dist: absent; sys_platform == "win32" or python_version < "3.9"`, `Requires-Dist: more; extra == "all"`),
		"base-1.9-py3-none-any.whl":                      wheel(t, "base", "1.9"),
		"base-1.10-py3-none-any.whl":                     wheel(t, "base", "1.10"),
		"base-2.0-py3-none-any.whl":                      wheel(t, "base", "2.0"),
		"base-3.0rc1-py3-none-any.whl":                   wheel(t, "base", "3.0rc1"),
		"base-4.0-py3-none-any.whl":                      wheel(t, "base", "4.0", "Requires-Python: >=3.99"),
		"more-1.0-py3-none-any.whl":                      wheel(t, "more", "1.0"),
		"forged-1.0-py3-none-any.whl":                    wheel(t, "forged", "1.0"),
		"fast-1.0-cp314-cp314-manylinux_2_28_x86_64.whl": nil,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		wanted := path.Base(r.URL.Path)
		if wanted == "forged-1.0-py3-none-any.whl" {
			_, _ = w.Write(files["more-1.0-py3-none-any.whl"])
			return
		}
		page := files[wanted]
		for name, content := range files {
			if strings.HasPrefix(name, wanted+"-") {
				page = fmt.Appendf(page, `<a href="../../files/%s#sha256=%x">x</a>`, name, sha256.Sum256(content))
			}
		}
		if page == nil {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write(page)
	}))
	t.Cleanup(server.Close)
	return server
}

func TestPipInstallsPureWheelsFromAGrantedIndex(t *testing.T) {
	if testing.Short() {
		t.Skip("each pip takes a while to import")
	}
	pythontest.Need(t)
	server := serveIndex(t)
	index := "export PIP_INDEX_URL=" + server.URL + "/simple; "
	expect(t, open(t, computerfs.Options{}), index+"pip install app 2>&1 | grep -c -e --allow-host", "1\n")

	w := open(t, computerfs.Options{AllowHosts: []string{server.Listener.Addr().String()}})
	for _, step := range [][2]string{
		{"printf 'app[all]  # the best that fits\\nbase<2\\n' > r.txt; pip install -r r.txt; app; base", "Successfully installed app-1.0 base-1.10 more-1.0\napp 1.0\nbase 1.10\n"},
		{"python3 -m pip install -qU app; pip freeze", "app==2.0\nbase==2.0\nmore==1.0\n"},
		{"pip uninstall -qy app more; type -t app; ls ~/.local/lib/python3.14/site-packages", "base\nbase-2.0.dist-info\n"},
		{"pip install nothing 2>&1; echo $?", "ERROR: No matching distribution found for nothing\n1\n"},
		{"pip install fast 2>&1 | grep -c -e '--backend linux'", "1\n"},
		{"pip install forged 2>&1 | grep -c 'expected hash'", "1\n"},
		{"curl -sO " + server.URL + "/files/more-1.0-py3-none-any.whl; python3 -m venv v; v/bin/pip install -q --no-index ./more*.whl; v/bin/more; v/bin/pip freeze", "more 1.0\nmore==1.0\n"},
	} {
		expect(t, w, index+step[0], step[1])
	}
}
