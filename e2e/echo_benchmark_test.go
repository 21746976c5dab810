package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// echoCalls is as many as one of bashkit's shells allows.
const echoCalls = 1000

// bashkitDriver makes a run of calls for each line that names a method, and prints the last one's output.
const bashkitDriver = `
import { createInterface } from 'node:readline';
import { Bash } from '@everruns/bashkit';
for await (const method of createInterface({ input: process.stdin })) {
  const bash = new Bash();
  let result;
  for (let i = 0; i < %d; i++) result = await bash[method]('echo hi');
  console.log(result.stdout.trim());
}`

// converse starts a program, and returns a function that sends it text and reads a line of its answer.
func converse(b *testing.B, peer *exec.Cmd) (ask func(text string) string) {
	input, inputErr := peer.StdinPipe()
	output, outputErr := peer.StdoutPipe()
	must(b, errors.Join(inputErr, outputErr, peer.Start()))
	b.Cleanup(func() { must(b, errors.Join(input.Close(), peer.Wait())) })
	answers := bufio.NewReader(output)
	return func(text string) string {
		_, err := io.WriteString(input, text+"\n")
		must(b, err)
		answer, err := answers.ReadString('\n')
		must(b, err)
		return strings.TrimSpace(answer)
	}
}

// BenchmarkEcho times a thousand calls of echo through a warm MCP server, and through bashkit, which runs
// inside its caller's process and stores nothing. It installs bashkit from npm.
func BenchmarkEcho(b *testing.B) {
	storetest.NeedPrograms(b, "node", "npm")
	dir := b.TempDir()
	output(b, exec.Command("npm", "install", "--prefix", dir, "--ignore-scripts", "@everruns/bashkit@0.18.2"))
	node := exec.Command("node", "--input-type=module", "--eval", fmt.Sprintf(bashkitDriver, echoCalls))
	node.Dir = dir
	bashkit := converse(b, node)

	server := converse(b, exec.Command(binary, "-w", newWorkspace(b).file, "mcp"))
	server(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
		`"capabilities":{},"clientInfo":{"name":"benchmark","version":"1"}}}`)
	repeat := func(request, want string) func() string {
		return func() string {
			for range echoCalls {
				if answer := server(request); !strings.Contains(answer, want) {
					b.Fatalf("the server answered %s", answer)
				}
			}
			return "hi"
		}
	}
	echo := repeat(`{"jsonrpc":"2.0","id":1,"method":"tools/call",`+
		`"params":{"name":"bash","arguments":{"command":"echo hi"}}}`, `"hi\n"`)
	ping := repeat(`{"jsonrpc":"2.0","id":1,"method":"ping"}`, `"result":{}`)

	c := compareWith(b, "bashkit")
	c.race("execute", 5, func() string { return bashkit("execute") }, echo)
	c.race("executeSync", 5, func() string { return bashkit("executeSync") }, echo)
	c.race("execute, against our ping", 5, func() string { return bashkit("execute") }, ping)
}
