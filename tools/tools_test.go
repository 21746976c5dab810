package tools_test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/tools"
)

// client calls the tools as a model would, through MCP.
type client struct {
	*testing.T
	workspace *computerfs.Workspace
	session   *mcp.ClientSession
	// outputSchemas holds every answer to its tool's schema, with no field that this leaves out.
	outputSchemas map[string]*jsonschema.Resolved
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, options *computerfs.Options) *computerfs.Workspace {
	workspace := must(computerfs.Open(filepath.Join(t.TempDir(), "w.db"), options))
	t.Cleanup(func() {
		storetest.Check(t, workspace)
		_ = workspace.Close()
	})
	return workspace
}

// connect returns the client of a new workspace, in which the setup script has run.
func connect(t *testing.T, setup string) client {
	workspace := open(t, nil)
	must(workspace.Exec(t.Context(), computerfs.Request{Script: setup}))
	return connectTo(t, workspace, tools.Options{})
}

func connectTo(t *testing.T, workspace *computerfs.Workspace, options tools.Options) client {
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	served := must(tools.NewMCPServer(tools.New(workspace, options)).Connect(context.Background(), serverEnd, nil))
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(context.Background(), clientEnd, nil))
	t.Cleanup(func() {
		_ = session.Close()
		_ = served.Wait()
	})
	c := client{t, workspace, session, map[string]*jsonschema.Resolved{}}
	for _, tool := range must(session.ListTools(t.Context(), nil)).Tools {
		if tool.OutputSchema != nil {
			var schema jsonschema.Schema
			must(0, json.Unmarshal(must(json.Marshal(tool.OutputSchema)), &schema))
			schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
			c.outputSchemas[tool.Name] = must(schema.Resolve(nil))
		}
	}
	return c
}

func (c client) call(tool, arguments string) *mcp.CallToolResult {
	c.Helper()
	result := must(c.session.CallTool(c.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}))
	if schema := c.outputSchemas[tool]; schema != nil {
		if err := schema.Validate(result.StructuredContent); err != nil {
			c.Errorf("%s %.100s: %v", tool, arguments, err)
		}
	}
	if encoded := string(must(json.Marshal(result))); strings.Contains(encoded, `\u0000`) || strings.Contains(encoded, `\u001b`) {
		c.Errorf("%s %.100s gave a NUL or an escape: %.300s", tool, arguments, encoded)
	}
	return result
}

// want checks a call's text, in which "…" stands for anything, and "!" at the start for an error.
func (c client) want(tool, arguments, want string) {
	c.Helper()
	result := c.call(tool, arguments)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		text = "!" + text
	}
	parts := strings.Split(want, "…")
	rest, matches := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1:] {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if part == "" {
			rest = ""
		}
		matches = matches && found
	}
	if !matches || rest != "" || len(text) > 50_000 {
		c.Errorf("%s %s\ngot %d bytes: %.300q…%q\nwant %q", tool, arguments, len(text), text, text[max(0, len(text)-200):],
			want)
	}
}

func TestBashTellsOutputStatusAndChanges(t *testing.T) {
	c := connect(t, "")
	c.want("bash", `{"command": "echo a; echo b >&2; touch f"}`,
		"a\nb\n[Files changed (id 2, for undo):\n  added /workspace/f]\n")
	c.want("bash", `{"command": "exit 3"}`, "![exit status 3]\n")
	c.want("bash", `{"command": "seq 100000"}`, "1\n2\n…bytes cut…\n100000\n[The output was truncated…")
	c.want("bash", `{"command": "echo early; sleep 60", "timeout": 0.5}`, "!early\n…timed out…")
	c.want("bash", `{"command": "touch {1..300}"}`, "…of 300 changes in all]\n")
	c.want("bash", `{"command": "timeout 0.01 sleep 9"}`, "![exit status 124]\n")
	c.want("bash", `{"command": "git init -q; mkdir lib; touch lib/{1..99} main.go"}`,
		"…:\n  added /workspace/.git (and … inside)\n  added /workspace/lib (and 99 inside)\n  added /workspace/main.go]\n")
	c.want("bash", `{"script": "ls"}`,
		"!Invalid arguments: command is missing. Call bash(command: string, timeout?: number, background?: boolean).")
}

func TestReadPagesAndDescribes(t *testing.T) {
	c := connect(t, `seq 5000 > n; printf 'a\r\nb' > crlf; : > empty; printf 'x\0y' > bin
		{ head -c 200000 /dev/zero | tr '\0' x; echo; echo next; } > long; yes $(seq 100) | head -1000 > wide`)
	c.want("read", `{"path": "n"}`, "1\n2\n…\n2000\n[These are lines 1 to 2000. To continue, use offset=2001.]\n")
	c.want("read", `{"path": "n", "offset": 4999, "limit": 2}`, "4999\n5000\n")
	c.want("read", `{"path": "n", "offset": 5001}`, "!offset 5001 is past the end: the file has 5000 lines")
	c.want("read", `{"path": "wide"}`, "…To continue, use offset=168.]\n")
	c.want("read", `{"path": "long"}`, "xxx…use offset=2.]\n")
	c.want("read", `{"path": "long", "offset": 2}`, "next\n")
	c.want("read", `{"path": "/workspace/crlf"}`, "a\r\nb")
	c.want("read", `{"path": "empty"}`, "[The file is empty.]\n")
	c.want("read", `{"path": "bin"}`, "[bin is a binary file…3 bytes…")
	c.want("read", `{"path": "absent"}`, "!absent: No such file or directory. …glob…")
	c.want("read", `{"path": "."}`, "!.: Is a directory…")
}

func TestEditKeepsEveryOtherByte(t *testing.T) {
	for _, c := range []struct{ before, arguments, after string }{
		{"a\nb\n", `"oldText": "b", "newText": "c\nd"`, "a\nc\nd\n"},
		{"\ufeffa\r\nb\r\nc", `"oldText": "a\nb", "newText": "x\ny\nz"`, "\ufeffx\r\ny\r\nz\r\nc"},
		{"a\r\nb", `"oldText": "b", "newText": "b\nc"`, "a\r\nb\r\nc"},
		{"a\nb\r\nc\r\n", `"oldText": "\nc\n", "newText": "\n"`, "a\nb\r\n"},
		{"a\r\nb\r\n", `"oldText": "\r\n", "newText": "\n", "replaceAll": true`, "a\nb\n"},
		{"caf\xe9 x x", `"oldText": "x", "newText": "$0", "replaceAll": true`, "caf\xe9 $0 $0"},
		{"aaa", `"oldText": "aa", "newText": "b"`, "aaa"},
		{"abc", `"oldText": "x", "newText": "b"`, "abc"},
	} {
		client := connect(t, "")
		files := client.workspace.FS()
		must(0, files.WriteFile("f", []byte(c.before), 0o751))
		result := client.call("edit", `{"path": "f", `+c.arguments+"}")
		if after := string(must(files.ReadFile("f"))); after != c.after || result.IsError != (after == c.before) ||
			must(files.Stat("f")).Mode.Perm() != 0o751 {
			t.Errorf("%q with %s: %q, %v", c.before, c.arguments, after, result.Content[0])
		}
	}
}

func TestWriteAndEditCanBeUndone(t *testing.T) {
	c := connect(t, "")
	c.want("write", `{"path": "a/b/c", "content": "one\n"}`, "Wrote 4 bytes to a/b/c…")
	c.want("edit", `{"path": "a/b/c", "oldText": "one", "newText": "two"}`, "Edited…-one\n+two\n")
	c.want("undo", `{"id": 2}`, "!cannot undo…/workspace/a/b/c…")
	c.want("undo", `{}`, "Undid 3.…modified /workspace/a/b/c]\n")
	c.want("undo", `{}`, "Undid 2.…deleted /workspace/a\n…")
	c.want("undo", `{}`, "!there is nothing to undo…")
}

func TestGrepAndGlobAreBounded(t *testing.T) {
	c := connect(t, `mkdir -p src/deep .git many; echo "it's f(x)" | tee a.go src/b.go src/deep/c.ts .git/config
		seq 1000 > n; touch many/{1..1100}`)
	c.want("grep", `{"pattern": "it's f(x", "literal": true}`,
		"a.go:1:it's f(x)\nsrc/b.go:1:it's f(x)\nsrc/deep/c.ts:1:it's f(x)\n")
	c.want("grep", `{"pattern": "f\\(.", "path": "/workspace/src", "include": "*.ts"}`,
		"/workspace/src/deep/c.ts:1:it's f(x)\n")
	c.want("grep", `{"pattern": "f("}`, "!…set literal.")
	c.want("grep", `{"pattern": "-z", "include": "*.none"}`, "No matches.")
	c.want("grep", `{"pattern": "\\d", "path": "n"}`, "n:1:1\n…n:200:200\n[Truncated…")
	c.want("glob", `{"pattern": "*.go"}`, "a.go\nsrc/b.go\n")
	c.want("glob", `{"pattern": "**/*.{ts,go}", "path": "src"}`, "src/b.go\nsrc/deep/c.ts\n")
	c.want("glob", `{"pattern": "/workspace/src/*.go"}`, "/workspace/src/b.go\n")
	c.want("glob", `{"pattern": "many/*"}`, "many/1\n…the first 1000…")
	c.want("glob", `{"pattern": "*", "path": "absent"}`, "!absent: No such file…")
}

func TestHintsSayWhichToolsChangeFiles(t *testing.T) {
	for _, tool := range must(connect(t, "").session.ListTools(t.Context(), nil)).Tools {
		readOnly := strings.Contains("read grep glob", tool.Name)
		if tool.Annotations.ReadOnlyHint != readOnly || *tool.Annotations.DestructiveHint == readOnly {
			t.Errorf("%s: %+v", tool.Name, tool.Annotations)
		}
	}
}

func TestNoAnswerIsPastTheLimit(t *testing.T) {
	c := connect(t, `for i in {1..1000}; do printf 'a\xe9%.0s' {1..40}; echo; done > latin`)
	for tool, arguments := range map[string]string{
		"read": `{"path": "latin"}`, "bash": `{"command": "cat latin"}`,
		"write": `{"content": "", "path": "` + strings.Repeat("x", 60000) + `"}`,
	} {
		if length := len(c.call(tool, arguments).Content[0].(*mcp.TextContent).Text); length > 50000 {
			t.Errorf("%s gave %d bytes", tool, length)
		}
	}
	c.want("read", `{"path": "latin"}`, "…[These are lines 1 to 304. To continue, use offset=305.]\n…not UTF-8…")
	c.want("undo", `{"id": 99}`, "!there is no command 99 in the log. Give the id…")
}
