package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func TestMCPKeepsASessionAndEndsItsJobsWithTheConnection(t *testing.T) {
	t.Parallel()
	for _, backend := range []string{"shell", "linux"} {
		t.Run(backend, func(t *testing.T) {
			if backend == "linux" {
				storetest.NeedNamespaces(t)
			}
			w := workspace{t: t, file: filepath.Join(t.TempDir(), "w.db")}
			w.run("exec", "mkdir site")
			server := exec.Command(binary, "-w", w.file, "mcp", "--backend", backend, "--cwd", "site", "--env", "V=given")
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
				Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()
			want := func(tool string, arguments map[string]any, want string) {
				t.Helper()
				result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
				if err != nil {
					t.Fatal(err)
				}
				if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) {
					t.Errorf("%v\ngot %q, want %q", arguments, text, want)
				}
			}
			want("bash", map[string]any{"command": "echo $PWD $V; cd ..; V=changed"}, "/workspace/site given\n")
			want("bash", map[string]any{
				"command": "{ until [ -e go ]; do sleep 0.01; done; echo $V | tee served; sleep 600; } &",
			}, "job 4")
			want("write", map[string]any{"path": "go", "content": ""}, "id 5")
			want("job", map[string]any{"id": 4, "wait": 50}, "changed\n[Job 4 is running")
			if err := session.Close(); err != nil {
				t.Fatal(err)
			}
			w.run("undo", "4")
			w.run("exec", "test -e go && ! test -e served")
			w.run("check")
		})
	}
}
