package tools

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// questions are the commands whose status 1 means "no": no match, a difference, or a false test.
var questions = []string{
	"grep", "egrep", "fgrep", "zgrep", "rg", "diff", "cmp", "test", "[", "pgrep", "which", "command", "type",
	"git grep", "git diff", "git check-ignore", "git merge-base",
}

// endsWithQuestion reports whether a script's last command is one of those.
func endsWithQuestion(script string) bool {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || len(parsed.Stmts) == 0 {
		return false
	}
	last := parsed.Stmts[len(parsed.Stmts)-1].Cmd
	for {
		switch command := last.(type) {
		case *syntax.BinaryCmd:
			last = command.Y.Cmd
		case *syntax.TestClause:
			return true
		case *syntax.CallExpr:
			return isQuestion(command.Args)
		default:
			return false
		}
	}
}

func isQuestion(words []*syntax.Word) bool {
	if len(words) == 0 {
		return false
	}
	name := path.Base(words[0].Lit())
	if name == "git" {
		for len(words) > 3 && (words[1].Lit() == "-C" || words[1].Lit() == "-c") {
			words = words[2:]
		}
		if len(words) > 1 {
			name += " " + words[1].Lit()
		}
	}
	if name == "command" && (len(words) < 2 || words[1].Lit() != "-v") {
		return false
	}
	return slices.Contains(questions, name)
}
