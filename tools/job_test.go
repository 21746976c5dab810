package tools_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/computerfs/computerfs/tools"
)

const awaitGo = "until [ -e /tmp/go ]; do sleep 0.01; done; "

func connectInSession(t *testing.T) client {
	return connectTo(t, open(t, nil), tools.Options{Session: "s"})
}

// release lets a script past awaitGo, and waits for a job.
func (c client) release(id int64) {
	must(0, c.workspace.FS().WriteFile("/tmp/go", nil, 0o644))
	must(must(c.workspace.FindJob(id)).Wait(c.Context()))
}

func TestBashCarriesItsStateOnlyInASession(t *testing.T) {
	c := connectTo(t, connect(t, "mkdir d").workspace,
		tools.Options{Session: "s", Dir: "d", Env: map[string]string{"V": "given"}})
	c.want("bash", `{"command": "echo $PWD $V; cd /tmp; V=changed"}`, "/workspace/d given\n")
	c.want("bash", `{"command": "echo $PWD $V"}`, "/tmp changed\n")
	c = connectTo(t, c.workspace, tools.Options{Dir: "d", Env: map[string]string{"V": "given"}})
	for range 2 {
		c.want("bash", `{"command": "echo $PWD $V; cd /tmp; V=changed"}`, "/workspace/d given\n")
	}
	c.want("bash", `{"command": "sleep 600 &"}`, "…background jobs end with the script…")
	c.want("job", `{}`, "There are no jobs.")
}

func TestABackgroundJobIsFedReadAndUndone(t *testing.T) {
	c := connectInSession(t)
	c.want("bash", `{"command": "while read -r line; do echo got $line; done; touch f", "background": true}`,
		"[Started job 1. …")
	c.want("job", `{}`, `job 1 (running for …): "while read…`)
	c.want("job", `{"id": 1}`, "[no new output]\n[Job 1 is running…")
	c.want("job", `{"id": 1, "action": "input", "input": "a\n", "wait": 50}`, "got a\n[Job 1 is running…")
	// Over HTTP each call has tools of its own.
	connectTo(t, c.workspace, tools.Options{Session: "s"}).want("job", `{"id": 1}`, "[no new output]\n…")
	connectTo(t, c.workspace, tools.Options{Session: "other"}).want("job", `{"id": 1}`, "got a\n…")
	c.want("job", `{"id": 1, "input": "", "wait": 50}`,
		"[no new output]\n[Job 1 has ended: exit status 0.]\n[Files changed (id 1, for undo):\n  added /workspace/f]\n")
	c.want("job", `{"id": 1, "input": "late"}`, "!the job's input is closed…")
	c.want("undo", `{}`, "Undid 1.…")
}

func TestAServerLeftRunningIsPassedOverByUndoAndKilled(t *testing.T) {
	c := connectInSession(t)
	c.want("write", `{"path": "a", "content": "1"}`, "…(id 1, for undo).")
	c.want("bash", `{"command": "sleep 600 &"}`, "[no output]\n[What it left running is job 3. …")
	c.want("undo", `{}`, "Undid 1.…[Skipped job 3, which is still running.]\n…")
	c.want("job", `{"id": 3, "action": "kill"}`, "[no new output]\n[Job 3 has ended: killed, exit status 137.]\n")
	c.want("job", `{}`, "job 3 (ended, killed, exit status 137): left by \"sleep 600 &\"\n")
}

func TestASlowCallAnswersWithAJobThatUndoWaitsFor(t *testing.T) {
	c := connectInSession(t)
	c.want("write", `{"path": "a", "content": "1"}`, "…(id 1, for undo).")
	t.Run("hurried", func(t *testing.T) {
		tools.Hurry(t, 10*time.Millisecond)
		c.want("bash", `{"command": "sleep 0.1; echo waited", "timeout": 60}`, "waited\n")
		c.want("bash", `{"command": "`+awaitGo+`echo late; touch b; { sleep 0.3; touch c; } &"}`, "[Still running, as job 3…")
	})
	c.want("undo", `{}`, "!nothing was undone: your call is still running, as job 3…")
	c.release(3)
	c.want("job", `{"id": 3}`, "late\n[Job 3 has ended: exit status 0.]\n[What it left running is job 4…added /workspace/b]\n")
	c.release(4)
	for _, id := range []string{"4", "3", "1"} {
		c.want("undo", `{}`, "Undid "+id+".…")
	}
}

func TestAJobsLongOutputSaysWhatIsMissing(t *testing.T) {
	c := connectInSession(t)
	c.want("bash", `{"command": "seq 400000", "background": true}`, "[Started job 1. …")
	c.release(1)
	c.want("job", `{"id": 1}`, "[… bytes of earlier output were dropped.]\n…bytes cut…\n400000\n[The output was truncated…")
}

func TestJobRefusesBadArguments(t *testing.T) {
	c := connectInSession(t)
	c.want("job", `{"id": 7}`, "!no such job: 7. …")
	c.want("job", `{"action": "kill"}`, "!…needs an id…")
	c.want("job", `{"id": 1, "action": "stop"}`, `!there is no action "stop"…`)
	c.want("job", `{"id": 1, "action": "input"}`, "!…needs input…")
	c.want("job", `{"id": 1, "action": "kill", "input": "x"}`, "!…takes no input")
	c.want("job", `{"id": 1, "wait": -1}`, "!wait must be…")
}

func TestALongCallSendsProgress(t *testing.T) {
	tools.Hurry(t, time.Minute)
	workspace := open(t, nil)
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	served := must(tools.NewMCPServer(tools.New(workspace, tools.Options{})).Connect(t.Context(), serverEnd, nil))
	options := &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
			if request.Params.ProgressToken == "mine" && request.Params.Progress > 0 {
				_ = workspace.FS().WriteFile("/tmp/go", nil, 0o644) // a failure leaves the script waiting
			}
		},
	}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(t.Context(), clientEnd, nil))
	result := must(session.CallTool(t.Context(), &mcp.CallToolParams{
		Meta: mcp.Meta{"progressToken": "mine"},
		Name: "bash", Arguments: json.RawMessage(`{"command": "` + awaitGo + `echo told"}`),
	}))
	if text := result.Content[0].(*mcp.TextContent).Text; !strings.HasPrefix(text, "told") {
		t.Error(text)
	}
	_ = session.Close()
	_ = served.Wait()
}
