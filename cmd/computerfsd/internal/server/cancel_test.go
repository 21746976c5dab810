package server

import (
	"fmt"
	"strings"
	"testing"
)

// mcpClient returns the server as a new MCP client sees it.
func (s testServer) mcpClient() testServer {
	s.Helper()
	response, err := s.send(s.Context(), "POST a/mcp", strings.NewReader(`{"jsonrpc": "2.0", "id": 0, "method": "initialize",
		"params": {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}}`))
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	s.session = response.Header.Get(sessionHeader)
	if s.session == "" {
		s.Fatal("initialize gave no session")
	}
	return s
}

func bashCall(id, script string) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "id": %s, "method": "tools/call",
		"params": {"name": "bash", "arguments": {"command": %q}}}`, id, script)
}

func cancellation(id string) string {
	return `{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": ` + id + `}}`
}

// untilReleased makes a file, and runs until there is one named release.
func untilReleased(started string) string {
	return "echo > " + started + "; until [ -e release ]; do sleep 0.01; done; echo finished"
}

// begin sends calls, and returns once each of the files is there.
func (s testServer) begin(body string, files ...string) (answer <-chan string) {
	s.Helper()
	answered := make(chan string, 1)
	go func() {
		_, text := s.call("POST a/mcp", body)
		answered <- text
	}()
	for _, name := range files {
		s.await("GET a/stat/workspace/"+name, "", 200)
	}
	return answered
}

func wantAnswer(t *testing.T, answer <-chan string, part string) {
	t.Helper()
	if text := <-answer; !strings.Contains(text, part) {
		t.Errorf("got %s, want %s", text, part)
	}
}

func TestACancellationStopsItsOwnCallAndNoOther(t *testing.T) {
	t.Parallel()
	for _, id := range []string{"1", `"one"`} {
		s := start(t, nil)
		first := s.mcpClient()
		second := s.mcpClient()
		cancelled := first.begin(bashCall(id, untilReleased("cancelled")), "cancelled")
		others := []<-chan string{
			first.begin(bashCall(`"1"`, untilReleased("sibling")), "sibling"),
			second.begin(bashCall(id, untilReleased("second")), "second"),
			s.begin(bashCall(id, untilReleased("anonymous")), "anonymous"),
		}
		s.want("POST a/mcp", cancellation(id), 202, "")
		second.want("POST b/mcp", cancellation(id), 202, "")
		first.want("POST a/mcp", cancellation(id), 202, "")
		wantAnswer(t, cancelled, "cancel")
		s.want("PUT a/files/workspace/release", "", 200, "added")
		for _, answer := range others {
			wantAnswer(t, answer, "finished")
		}
	}
}

func TestACancellationThatOvertakesItsCallStillStopsIt(t *testing.T) {
	t.Parallel()
	client := start(t, nil).mcpClient()
	client.want("POST a/mcp", cancellation("1"), 202, "")
	client.want("POST a/mcp", bashCall("1", "echo > f"), 200, "cancelled before it began")
	client.want("GET a/stat/workspace/f", "", 404, "ENOENT")
}

func TestABatchStopsWhenAllItsCallsAreCancelled(t *testing.T) {
	t.Parallel()
	batch := "[" + bashCall("1", untilReleased("one")) + "," + bashCall("2", untilReleased("two")) + "]"
	client := start(t, nil).mcpClient()
	answer := client.begin(batch, "one", "two")
	client.want("POST a/mcp", "["+cancellation("1")+","+cancellation("2")+"]", 202, "")
	wantAnswer(t, answer, "cancel")

	client = start(t, nil).mcpClient()
	answer = client.begin(batch, "one", "two")
	client.want("POST a/mcp", cancellation("1"), 202, "")
	client.want("PUT a/files/workspace/release", "", 200, "added")
	wantAnswer(t, answer, "finished")
}

func TestAMalformedCancellationStopsNothing(t *testing.T) {
	t.Parallel()
	client := start(t, nil).mcpClient()
	answer := client.begin(bashCall("1", untilReleased("started")), "started")
	for _, body := range []string{cancellation("{}"), cancellation("[1]"), cancellation("null"), cancellation("1") + "x", "[]", ""} {
		if status, text := client.call("POST a/mcp", body); status != 202 && status != 400 {
			t.Errorf("%s: got %d %s", body, status, text)
		}
	}
	client.want("PUT a/files/workspace/release", "", 200, "added")
	wantAnswer(t, answer, "finished")
}
