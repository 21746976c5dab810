package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// door is a way in to one workspace's machine. Each method fails the test unless it succeeds.
type door interface {
	// bash returns a script's stdout, and the job that it left.
	bash(script string) (stdout string, job int)
	write(path, content string) (id int)
	kill(job int)
	undo(id int)
	// fetch asks port 3000 from outside. It returns "" if that gives no page.
	fetch() string
}

// machineFlags give a machine the registry, and the node that is on PATH.
func machineFlags(t *testing.T, registry string) []string {
	storetest.NeedNamespaces(t)
	storetest.NeedPrograms(t, "node", "npm", "/usr/bin/pip3")
	node, _ := exec.LookPath("node")
	node, err := filepath.EvalSymlinks(node)
	must(t, err)
	return []string{
		"--backend", "linux", "--allow-host", registry, "--ro-bind", filepath.Dir(filepath.Dir(node)) + ":/opt/node",
	}
}

// developASite is a coding agent's ordinary task.
func developASite(t *testing.T, d door, registry string) {
	want := func(script, part string) {
		t.Helper()
		if stdout, _ := d.bash(script); !strings.Contains(stdout, part) {
			t.Fatalf("%s: got %q, want %q", script, stdout, part)
		}
	}
	d.write("site/package.json", `{"private": true}`)
	d.write("site/page.txt", "first")
	d.write("site/shout.test.js", `require('node:test')('shouts', () => require('assert').equal(require('shout')('a'), 'A'));`)
	d.write("site/test_adder.py", "import adder, unittest\nclass Adder(unittest.TestCase):\n"+
		"    def test_adds(self): self.assertEqual(adder.add(2, 3), 5)\n")
	d.write("site/server.js", `const fs = require('fs');
		require('http').createServer((_, response) => {
			const page = require('shout')(fs.readFileSync('page.txt', 'utf8'));
			fs.appendFileSync('served.log', page + ' ');
			response.end(page);
		}).listen(3000);`)

	d.bash("cd site; PATH=/opt/node/bin:$PATH; /usr/bin/python3 -m venv --without-pip --system-site-packages .venv")
	d.bash(". .venv/bin/activate")
	want("npm install --no-audit --no-fund --no-update-notifier --registry http://"+registry+"/npm/ shout", "added 1 package")
	want("python -m pip install --disable-pip-version-check --index-url http://"+registry+"/simple/ adder", "installed adder")
	want("node --test --test-reporter=tap && python -m unittest 2>&1", "Ran 1 test")

	_, server := d.bash("node server.js &")
	want("until curl -s localhost:3000; do sleep 0.05; done", "FIRST")
	edit := d.write("site/page.txt", "second")
	want("curl -s localhost:3000", "SECOND")
	if page := d.fetch(); page != "SECOND" {
		t.Fatalf("from outside, the page is %q", page)
	}
	d.kill(server)
	want("curl -s localhost:3000; echo status $?", "status 7")
	if page := d.fetch(); page != "" {
		t.Fatalf("after the kill, the page is %q", page)
	}
	d.undo(edit)
	want("cat page.txt; echo; cat served.log; ls node_modules", "first\nFIRST SECOND SECOND shout\n")
}

func pageOf(response *http.Response, err error) string {
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return ""
	}
	return string(page)
}

func TestASiteIsDevelopedThroughMCP(t *testing.T) {
	t.Parallel()
	registry := startRegistry(t)
	server := newWorkspace(t).command(append([]string{"mcp", "--publish", "0:3000"}, machineFlags(t, registry)...)...)
	stderr, err := server.StderrPipe()
	must(t, err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	must(t, err)
	defer session.Close()
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	_, address, published := strings.Cut(strings.TrimSpace(line), "is published at ")
	if !published {
		t.Fatalf("it said %q", line)
	}
	developASite(t, mcpDoor{t, session, address}, registry)
}

type mcpDoor struct {
	t       *testing.T
	session *mcp.ClientSession
	address string
}

func (d mcpDoor) call(tool string, arguments map[string]any) string {
	d.t.Helper()
	result, err := d.session.CallTool(d.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	must(d.t, err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		d.t.Fatalf("%v: %s", arguments, text)
	}
	return text
}

// numberAfter returns 0 if there is none.
func numberAfter(word, text string) int {
	found := regexp.MustCompile(`\b` + word + ` \d+`).FindString(text)
	number, _ := strconv.Atoi(strings.TrimPrefix(found, word+" "))
	return number
}

func (d mcpDoor) bash(script string) (string, int) {
	text := d.call("bash", map[string]any{"command": script, "timeout": patience().Seconds()})
	return text, numberAfter("job", text)
}

func (d mcpDoor) write(path, content string) int {
	return numberAfter("id", d.call("write", map[string]any{"path": path, "content": content}))
}

func (d mcpDoor) kill(job int) { d.call("job", map[string]any{"id": job, "action": "kill"}) }

func (d mcpDoor) undo(id int) { d.call("undo", map[string]any{"id": id}) }

func (d mcpDoor) fetch() string { return pageOf(http.Get("http://" + d.address)) }

func TestASiteIsDevelopedThroughTheServer(t *testing.T) {
	t.Parallel()
	registry := startRegistry(t)
	flags := machineFlags(t, registry)
	must(t, buildServer())
	daemon := filepath.Join(filepath.Dir(binary), "computerfsd")
	w := newWorkspace(t)
	server := exec.Command(daemon, append(flags, "--dir", filepath.Dir(w.file), "--listen", "127.0.0.1:0", "--drain", "1s")...)
	server.Env = append(os.Environ(), "COMPUTERFS_TOKEN=secret")
	address, err := bufio.NewReader(startAndAwaitOutput(t, server)).ReadString('\n')
	must(t, err)
	defer func() {
		must(t, server.Process.Signal(syscall.SIGTERM))
		must(t, server.Wait())
	}()
	developASite(t, serverDoor{t, strings.TrimSpace(address) + "/v1/workspaces/workspace/"}, registry)
}

type serverDoor struct {
	t   *testing.T
	url string
}

type serverAnswer struct {
	ID, Job, ExitCode     int
	Stdout, Stderr, Error string
}

func (d serverDoor) send(method, path, body string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(d.t.Context(), method, d.url+path, strings.NewReader(body))
	must(d.t, err)
	request.Header.Set("Authorization", "Bearer secret")
	return http.DefaultClient.Do(request)
}

func (d serverDoor) call(method, path, body string) (answer serverAnswer) {
	d.t.Helper()
	response, err := d.send(method, path, body)
	must(d.t, err)
	defer response.Body.Close()
	must(d.t, json.NewDecoder(response.Body).Decode(&answer))
	if answer.Error != "" {
		d.t.Fatalf("%s %s: %s", method, path, answer.Error)
	}
	return answer
}

func (d serverDoor) bash(script string) (string, int) {
	body, err := json.Marshal(map[string]string{"script": script, "session": "agent"})
	must(d.t, err)
	answer := d.call("POST", "exec", string(body))
	if answer.ExitCode != 0 {
		d.t.Fatalf("%s: %+v", script, answer)
	}
	return answer.Stdout, answer.Job
}

func (d serverDoor) write(path, content string) int {
	return d.call("PUT", "files/workspace/"+path, content).ID
}

func (d serverDoor) kill(job int) { d.call("DELETE", fmt.Sprint("jobs/", job), "") }

func (d serverDoor) undo(id int) { d.call("POST", "undo", fmt.Sprintf(`{"id": %d}`, id)) }

func (d serverDoor) fetch() string { return pageOf(d.send("GET", "ports/3000/", "")) }
