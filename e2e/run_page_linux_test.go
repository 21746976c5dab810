package e2e

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// servePage starts computerfs ui, and returns a way to make the page's calls.
func servePage(t *testing.T, cmd *exec.Cmd) (get func(call string) string) {
	stdout := startAndAwaitOutput(t, cmd)
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // the end of the test's context may have killed it
		_ = cmd.Wait()
	})
	url, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	address, token, _ := strings.Cut(strings.TrimSpace(url), "#token=")
	return func(call string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+"api/"+call, nil)
		must(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		must(t, err)
		return string(body)
	}
}

func TestThePageSaysThatAnIgnoredFilesContentWasNeverStored(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.do("echo KEY=1 | tee .env > src/.env; computerfs run -- true; computerfs snapshot create s")
	p.do("computerfs run -- rm src/.env; computerfs run -- truncate -s 0 .env")
	get := servePage(t, p.shell("exec computerfs ui"))
	id := strings.Trim(get("log?changed=true&text=truncate"), "[]\n")
	mustHave(t, get("command-diff?id="+id+"&before=/workspace/.env&after=/workspace/.env"),
		`"before":{"type":"unstored"`, `"size":6}`, `"same":false`)
	mustHave(t, get("snapshot-diff?from=s&before=/workspace/src/.env"), `"before":null,"after":null`)
}

func TestThePageExportsNothingOntoTheWorkspacesOwnMount(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	mustHave(t, p.do("! computerfs run -- computerfs ui 2>&1"), "inside a run")

	w, dir := newWorkspace(t), t.TempDir()
	w.exec("echo 1 > f")
	w.run("export", "/workspace", dir)
	must(t, os.Remove(dir+"/f"))
	w.exec("echo 2 > f")
	w.mountAt(dir)
	mustHave(t, servePage(t, w.command("ui"))("pending"), "is the workspace itself", `"files":[]`)
}
