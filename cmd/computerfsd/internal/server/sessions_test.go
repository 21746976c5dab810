package server

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
)

func toolCall(name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`,
		name, arguments)
}

func TestOnlyANamedSessionCarriesOver(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *Config) {
		c.Idle = time.Millisecond
		c.SessionIdle = time.Hour
	})
	s.want("POST a/exec", `{"script": "cd /tmp; export A=1", "session": "s"}`, 200, `"stderr":""`)
	s.letIdleTimePass()
	s.want("POST a/exec", `{"script": "echo $PWD $A", "session": "s"}`, 200, `"/tmp 1\n"`)
	s.want("POST a/mcp?session=s", toolCall("bash", `{"command": "echo $PWD $A"}`), 200, `"/tmp 1\n"`)
	s.want("POST a/exec", `{"script": "echo $PWD $A", "session": "t"}`, 200, `"/workspace\n"`)
	s.want("POST a/exec", `{"script": "echo $PWD $A"}`, 200, `"/workspace\n"`)
	s.want("POST a/mcp", toolCall("bash", `{"command": "echo $PWD $A"}`), 200, `"/workspace\n"`)
}

func TestASessionThatHasEndedSaysSoOnce(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *Config) {
		c.MaxOpen = 1
		c.SessionIdle = time.Hour
	})
	s.want("POST a/exec", `{"script": "cd /tmp", "session": "s"}`, 200, `"stderr":""`)
	s.want("POST a/mcp?session=m", toolCall("bash", `{"command": "cd /tmp; pwd"}`), 200, `"/tmp\n"`)
	s.await("POST b/exec", scriptBody(":"), 200)
	s.await("GET a/log", "", 200)
	s.want("POST a/exec", `{"script": "pwd", "session": "s"}`, 200, `"sessionLost":true`)
	s.want("POST a/exec", `{"script": "pwd", "session": "s"}`, 200, `"stdout":"/workspace\n","stderr":""`)
	s.want("POST a/mcp?session=m", toolCall("bash", `{"command": "pwd"}`), 200, "had ended")
}

func TestAWorkspaceWithASessionIsEvictedLast(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *Config) {
		c.MaxOpen = 3
		c.SessionIdle = time.Hour
	})
	s.want("POST a/exec", `{"script": "cd /tmp", "session": "s"}`, 200, "")
	for _, name := range []string{"b", "c", "d", "e"} {
		s.want("POST "+name+"/exec", scriptBody(":"), 200, "")
	}
	s.want("POST a/exec", `{"script": "pwd", "session": "s"}`, 200, `"/tmp\n"`)
}

func TestAnMCPCallThatAsksForProgressGetsItBeforeItsResult(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	call := toolCall("bash", `{"command": "until [ -e go ]; do sleep 0.05; done; echo went"}, "_meta": {"progressToken": 7}`)
	response, err := s.send(t.Context(), "POST a/mcp", strings.NewReader(call))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	events := bufio.NewReader(response.Body)
	if first, err := events.ReadString('}'); !strings.Contains(first, "notifications/progress") {
		t.Fatalf("got %q, %v", first, err)
	}
	s.want("PUT a/files/workspace/go", "", 200, "")
	if rest, err := io.ReadAll(events); !strings.Contains(string(rest), `went\n`) {
		t.Errorf("got %q, %v", rest, err)
	}
}
