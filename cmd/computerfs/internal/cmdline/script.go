package cmdline

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parse returns no statement for a script that is not bash.
func parse(script string) []*syntax.Stmt {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	return file.Stmts
}

// soleCommand returns the words of a script that is one simple command with nothing to expand, or nil.
func soleCommand(script string) Line {
	statements := parse(script)
	if len(statements) != 1 || statements[0].Background || len(statements[0].Redirs) > 0 {
		return nil
	}
	if call, isSimple := statements[0].Cmd.(*syntax.CallExpr); !isSimple || len(call.Assigns) > 0 {
		return nil
	}
	words := wordsOf(statements[0].Cmd)
	if words.Program() == "exec" {
		return words[1:]
	}
	return words
}

// wordsOf returns the words of a simple command with nothing to expand, or nil.
func wordsOf(node syntax.Node) (words Line) {
	call, isSimple := node.(*syntax.CallExpr)
	if !isSimple {
		return nil
	}
	for _, argument := range call.Args {
		word, isPlain := unquote(argument.Parts, false)
		if !isPlain {
			return nil
		}
		words = append(words, word)
	}
	return words
}

func unquote(parts []syntax.WordPart, inDoubleQuotes bool) (text string, isPlain bool) {
	var all strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text, isPlain = withoutBackslashes(part.Value, inDoubleQuotes), true
		case *syntax.SglQuoted:
			text, isPlain = part.Value, !part.Dollar
		case *syntax.DblQuoted:
			text, isPlain = unquote(part.Parts, true)
		default:
			isPlain = false
		}
		if !isPlain {
			return "", false
		}
		all.WriteString(text)
	}
	return all.String(), true
}

func withoutBackslashes(text string, inDoubleQuotes bool) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!inDoubleQuotes || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// evaluatesInput reports whether a script ends in a loop that reads lines and evaluates them.
func evaluatesInput(script string) (found bool) {
	statements := parse(script)
	if len(statements) == 0 {
		return false
	}
	last := statements[len(statements)-1]
	loop, isLoop := last.Cmd.(*syntax.WhileClause)
	return isLoop && len(last.Redirs) == 0 && calls(loop, "read") && calls(loop, "eval")
}

func calls(within syntax.Node, builtin string) bool {
	for node := range syntax.Preorder(within) {
		if call, isCall := node.(*syntax.CallExpr); isCall && len(call.Args) > 0 && call.Args[0].Lit() == builtin {
			return true
		}
	}
	return false
}
