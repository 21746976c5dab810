package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

const (
	programName = "computerfsd"
	token       = "secret"
)

// TestMain makes the test binary the program, when it is started under that name.
func TestMain(m *testing.M) {
	if os.Args[0] == programName {
		main()
		return
	}
	storetest.OverlapWaits()
	m.Run()
}

func program(t testing.TB, env []string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command(self, args...)
	command.Args[0], command.Env = programName, append([]string{"COMPUTERFS_TOKEN=" + token}, env...)
	return command
}

// process is a running server.
type process struct {
	testing.TB
	command      *exec.Cmd
	dir, address string
	url          string
	client       *http.Client
	// session, if it is set, names the MCP client that sends each request.
	session string
	// token, if it is set, is sent in place of the operator's.
	token string
	// workers has the ids of the children that it had when it was killed. Only Linux tells them.
	workers []string
}

// start starts a server on a new directory and a free port, unless the arguments say otherwise.
func start(t testing.TB, env []string, args ...string) *process {
	t.Helper()
	p := &process{TB: t, dir: filepath.Join(storetest.MemoryDir(t), "dir")}
	if err := os.Mkdir(p.dir, 0o755); err != nil {
		t.Fatal(err)
	}
	p.command = program(t, env, append([]string{"--dir", p.dir, "--listen", "127.0.0.1:0"}, args...)...)
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	p.command.Stderr = log
	stdout, _ := p.command.StdoutPipe()
	if err := p.command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.kill()
		p.awaitWorkers()
		text, _ := os.ReadFile(log.Name())
		for line := range strings.Lines(string(text)) {
			if t.Failed() && !strings.Contains(line, `"msg":"request"`) {
				t.Log(p.address, strings.TrimSpace(line))
			}
		}
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal("the server did not start")
	}
	p.address = strings.TrimSpace(line)
	transport := &http.Transport{MaxIdleConnsPerHost: 64}
	p.url, p.client = p.address, &http.Client{Transport: transport}
	if path, isSocket := strings.CutPrefix(p.address, "unix:"); isSocket {
		p.url = "http://localhost"
		transport.DialContext = func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", path) }
	}
	return p
}

// kill is kill -9. The workers then end by themselves, and the disk is wiped when they have.
func (p *process) kill() {
	if p.command.ProcessState == nil {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.command.Process.Pid))
		for _, list := range lists {
			children, _ := os.ReadFile(list) // the thread may have ended
			p.workers = append(p.workers, strings.Fields(string(children))...)
		}
	}
	_ = p.command.Process.Kill() // it may have ended
	_ = p.command.Wait()
	_ = os.Rename(p.dir, p.dir+".gone")
}

// awaitWorkers lets a killed server's workers close their workspaces, before the directory is removed.
func (p *process) awaitWorkers() {
	deadline := time.Now().Add(10 * time.Second)
	for _, id := range p.workers {
		for time.Now().Before(deadline) {
			stat, err := os.ReadFile("/proc/" + id + "/stat")
			if err != nil || strings.Contains(string(stat), ") Z ") {
				break
			}
			time.Sleep(5 * time.Millisecond)
		}
	}
}

// reply is an answer, whose status is 0 if none came whole.
type reply struct {
	status         int
	text           string
	ID             int64
	Stdout, Stderr string
	ExitCode       int
	Ran, Token     string
}

// send takes a method and a path, which is below /v1/workspaces/ unless it starts with a slash.
func (p *process) send(ctx context.Context, target string, body io.Reader) (*http.Response, error) {
	method, path, _ := strings.Cut(target, " ")
	if !strings.HasPrefix(path, "/") {
		path = "/v1/workspaces/" + path
	}
	request, _ := http.NewRequestWithContext(ctx, method, p.url+path, body)
	request.Header.Set("Authorization", "Bearer "+cmp.Or(p.token, token))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if p.session != "" {
		request.Header.Set("Mcp-Session-Id", p.session)
	}
	return p.client.Do(request)
}

func (p *process) call(target, body string) reply {
	response, err := p.send(p.Context(), target, strings.NewReader(body))
	if err != nil {
		return reply{text: err.Error()}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return reply{text: err.Error()}
	}
	answered := reply{status: response.StatusCode, text: string(text)}
	_ = json.Unmarshal(text, &answered) // a file is not JSON
	return answered
}

// as returns the server, for a caller that has a workspace's token.
func (p *process) as(token string) *process {
	other := *p
	other.token = token
	return &other
}

func (p *process) mint(name string) reply {
	return p.call("POST "+name+"/tokens", `{"access": "write"}`)
}

func scriptBody(script string) string {
	body, _ := json.Marshal(map[string]string{"script": script})
	return string(body)
}

func (p *process) exec(name, script string) reply {
	return p.call("POST "+name+"/exec", scriptBody(script))
}

func (p *process) want(got reply, status int, part string) {
	p.Helper()
	if got.status != status || !strings.Contains(got.text, part) {
		p.Errorf("got %d %.400s, want %d %.100s", got.status, got.text, status, part)
	}
}

// wantOutput runs a script, which must succeed.
func (p *process) wantOutput(name, script, stdout string) {
	p.Helper()
	if got := p.exec(name, script); got.status != http.StatusOK || got.ExitCode != 0 || got.Stdout != stdout {
		p.Errorf("%s: got %d %.400s, want %q", script, got.status, got.text, stdout)
	}
}

// stream starts a script that prints at once, and returns its events after the first.
func (p *process) stream(name, script string) *bufio.Reader {
	p.Helper()
	response, err := p.send(p.Context(), "POST "+name+"/exec/stream", strings.NewReader(scriptBody(script)))
	if err != nil {
		p.Fatal(err)
	}
	events := bufio.NewReader(response.Body)
	if line, _ := events.ReadString('\n'); !strings.HasPrefix(line, `{"stdout"`) {
		p.Fatalf("streamed %q", line)
	}
	return events
}

func rest(events io.Reader) reply {
	text, err := io.ReadAll(events)
	return reply{status: http.StatusOK, text: cmp.Or(string(text), fmt.Sprint(err))}
}
