package cmdline

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unwrap returns the script that a call comes down to, and the command in it that may be a call in turn.
// The script is "" if it cannot be told apart from the call's parameters.
//
// Each wrapper is known by a mark that only it has, so that no part of an ordinary script is dropped.
func unwrap(call shellCall) (script string, inner Line) {
	script = call.script
	has := func(mark string) bool { return strings.Contains(call.script, mark) }
	switch {
	case len(call.parameters) > 1 && has(`eval "$1"`): // Cursor
		script = call.parameters[1]
	case len(call.parameters) > 1:
		return "", nil
	case has("pwd -P >|") && has("eval "), has("/shell-snapshots/") && has("eval "): // Claude Code
		script = evaluated(script)
	case strings.HasPrefix(script, "socat ") && has("trap "): // its sandbox, which first relays the proxies
		if last := lastCommand(script); last.Program() != "eval" {
			return script, last
		}
		script = evaluated(script)
	case has("/shell_snapshots/"): // Codex
		if last := lastCommand(script); last.Program() == "exec" {
			return script, last[1:]
		}
	case has("__code=$?"): // Gemini CLI, and its forks
		script = braced(script)
	}
	return script, soleCommand(script)
}

func lastCommand(script string) Line {
	statements := parse(script)
	if len(statements) == 0 {
		return nil
	}
	return wordsOf(statements[len(statements)-1].Cmd)
}

// evaluated returns what a script gives to its last eval, or else the script.
func evaluated(script string) string {
	found := script
	for _, statement := range parse(script) {
		for node := range syntax.Preorder(statement) {
			words := wordsOf(node)
			if len(words) < 2 || words[0] != "eval" {
				continue
			}
			// The redirection of its input may be quoted, and so be two more arguments.
			if at := len(words) - 2; at > 1 && slices.Equal(words[at:], Line{"<", "/dev/null"}) {
				words = words[:at]
			}
			found = strings.Join(words[1:], " ")
		}
	}
	return found
}

// braced returns the inside of the braces or parentheses that a script opens with, after any shopt.
func braced(script string) string {
	for _, statement := range parse(script) {
		switch statement.Cmd.(type) {
		case *syntax.Block, *syntax.Subshell:
			inside := strings.TrimSpace(script[statement.Cmd.Pos().Offset()+1 : statement.Cmd.End().Offset()-1])
			return strings.TrimSuffix(inside, ";")
		}
		if wordsOf(statement.Cmd).Program() != "shopt" {
			break
		}
	}
	return script
}
