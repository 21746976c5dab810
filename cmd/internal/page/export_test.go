package page

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"slices"
	"testing"

	"github.com/computerfs/computerfs/transfer"
)

// checkout is a workspace whose /workspace has come from a directory of the host.
type checkout struct {
	fixture
	host string
}

func newCheckout(t *testing.T) checkout {
	c := checkout{newFixture(t), t.TempDir()}
	c.exec("echo a >a; echo b >b; git init -q; git add .; git -c user.name=n -c user.email=e commit -qm first")
	_, err := transfer.Export(t.Context(), c.local.API.Workspace.FS(), ".", c.host, transfer.Options{})
	ok(t, err)
	return c
}

// tick returns a request for the changes at some paths, as they are now.
func (c checkout) tick(paths ...text) exportRequest {
	c.Helper()
	pair := read[[]pendingPair](c.fixture, "GET pending")[0]
	request := exportRequest{Pair: pair.Key}
	for _, file := range pair.Files {
		if slices.Contains(paths, file.Path) {
			request.Files = append(request.Files, file.Key)
		}
	}
	if len(request.Files) != len(paths) {
		c.Fatalf("not all of %q are among %+v", paths, pair)
	}
	return request
}

func (c checkout) export(query string, request exportRequest) *httptest.ResponseRecorder {
	body, err := json.Marshal(request)
	ok(c.T, err)
	return c.send("POST export?"+query, string(body))
}

func (c checkout) wantOnHost(name, want string) {
	c.Helper()
	if got, _ := os.ReadFile(c.host + "/" + name); string(got) != want {
		c.Errorf("the host's %s has %q, not %q", name, got, want)
	}
}

func TestOnlyWhatIsTickedIsExported(t *testing.T) {
	c := newCheckout(t)
	c.exec("mv a moved; mkdir -p d/e; echo 1 >d/e/one; echo 2 >d/two; git branch topic")
	c.check(c.export("", c.tick("moved", "d/e/one")), 200, `"references":[]`)
	c.wantOnHost("a", "")
	c.wantOnHost("moved", "a\n")
	c.wantOnHost("d/e/one", "1\n")
	c.wantOnHost("d/two", "")
	c.check(c.export("", c.tick(".git")), 200, "topic")
	c.wantOnHost("d/two", "")
	c.check(c.export("", c.tick("d/two")), 200, "")
	c.want("GET pending", 200, `"files":[]`)
}

func TestAnExportIsOfTheVersionsThatWereShown(t *testing.T) {
	c := newCheckout(t)
	c.exec("echo reviewed >a")
	request := c.tick("a")
	c.exec("echo replaced >a")
	c.check(c.export("", request), 409, "changed since it was shown")
	c.wantOnHost("a", "a\n")

	request = c.tick("a")
	ok(t, os.WriteFile(c.host+"/a", []byte("mine\n"), 0o644))
	c.check(c.export("force=true", request), 409, "changed since it was shown")
	c.check(c.export("", c.tick("a")), 409, "is a conflict")
	c.wantOnHost("a", "mine\n")
	c.check(c.export("force=true", c.tick("a")), 200, "")
	c.wantOnHost("a", "replaced\n")
}

func TestATickCarriesNothingBelowItsPath(t *testing.T) {
	c := newCheckout(t)
	c.exec("rm a; mkdir a; echo unseen >a/inside")
	c.check(c.export("", c.tick("a")), 409, "would also export a/inside")
	c.wantOnHost("a", "a\n")
}

func TestAConflictThatForceCannotSettleHoldsNothingElseBack(t *testing.T) {
	c := newCheckout(t)
	c.exec("echo new >a; echo file >c")
	ok(t, os.MkdirAll(c.host+"/c/mine", 0o755))
	c.want("GET pending", 200, `"path":"c","kind":"blocked"`)
	c.check(c.export("force=true", c.tick("c")), 409, "in the way")
	c.check(c.export("", c.tick("a")), 200, "")
	c.wantOnHost("a", "new\n")
}

func TestTheBrowserCannotNameWhereToExport(t *testing.T) {
	c := newCheckout(t)
	c.exec("echo new >a")
	request := c.tick("a")
	c.check(c.export("", exportRequest{Pair: request.Pair}), 400, "no file is ticked")
	c.check(c.export("", exportRequest{Pair: request.Pair, Files: []string{"a"}}), 409, "nothing was exported")
	c.check(c.export("", exportRequest{Pair: t.TempDir(), Files: request.Files}), 404, "no base")
	c.check(c.send("POST export", `{"hostPath": "elsewhere"}`), 400, "hostPath")
	c.want("GET pending-diff?key=a", 404, "")
	c.wantOnHost("a", "a\n")
}

func TestADirectorysNewModeIsShownBesideItsFiles(t *testing.T) {
	c := newCheckout(t)
	c.exec("mkdir d; echo 1 >d/f")
	c.check(c.export("", c.tick("d/f")), 200, "")
	c.exec("chmod 700 d; echo 2 >d/f")
	c.want("GET pending-diff?key="+c.tick("d").Files[0], 200, `"after":{"type":"directory","mode":"700"`)
	c.check(c.export("", c.tick("d/f")), 200, "")
	if info, err := os.Stat(c.host + "/d"); err != nil || info.Mode().Perm() == 0o700 {
		t.Errorf("the mode went without a tick: %v", err)
	}
	c.check(c.export("", c.tick("d")), 200, "")
	c.want("GET pending", 200, `"files":[]`)
}

func TestEveryKindOfChangeIsExportedAsShown(t *testing.T) {
	c := newCheckout(t)
	c.exec("mkdir -p gone/deep; echo 1 >gone/deep/f; seq 9 >both")
	c.check(c.export("", c.tick("gone/deep/f", "both")), 200, "")
	ok(t, os.WriteFile(c.host+"/both", []byte("1\n2\n3\n4\n5\n6\n7\n8\nnine\n"), 0o644))
	c.exec("rm -r gone; sed -i s/1/one/ both; seq 400000 >large; ln large hard; ln -s a soft; chmod +x b; git init -q inner")
	pair := read[[]pendingPair](c.fixture, "GET pending")[0]
	request := exportRequest{Pair: pair.Key}
	for _, file := range pair.Files {
		request.Files = append(request.Files, file.Key)
	}
	c.check(c.export("", request), 200, "")
	c.wantOnHost("both", "one\n2\n3\n4\n5\n6\n7\n8\nnine\n")
	c.wantOnHost("soft", "a\n")
	c.want("GET pending", 200, `"files":[]`)
}
