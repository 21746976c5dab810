package filetype

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/regex"
)

// language is a kind of text. A %s in its description stands for the encoding.
type language struct {
	// sign is an interpreter's name for a script, and otherwise a regular expression.
	sign, description, mime string
}

const python = "Python script, %s text executable"

var interpreters = []language{
	{"/sh", "POSIX shell script, %s text executable", "text/x-shellscript"},
	{"bash", "Bourne-Again shell script, %s text executable", "text/x-shellscript"},
	{"zsh", "Paul Falstad's zsh script, %s text executable", "text/x-shellscript"},
	{"python", python, "text/x-script.python"},
	{"node", "Node.js script executable, %s text", "application/javascript"},
	{"ruby", "Ruby script, %s text executable", "text/x-ruby"},
	{"perl", "Perl script text executable", "text/x-perl"},
	{"/awk", "awk script, %s text executable", "text/x-awk"},
}

var languages = []language{
	{`\A(<\?xml[^>]*>\s*)?<svg`, "SVG Scalable Vector Graphics image", "image/svg+xml"},
	{`\A<\?xml version=.1\.0`, "XML 1.0 document, %s text", "text/xml"},
	{`\A<\?php`, "PHP script, %s text", "text/x-php"},
	{`(?i)<!doctype html|<(html|head|title|script|style|table)[ >]|<a href=`, "HTML document, %s text", "text/html"},
	{`^--- .*\n\+\+\+ .*\n@@`, "unified diff output, %s text", "text/x-diff"},
	{`\A"""|^from [\w.]+ import |^if __name__|^\s*def \w+ ?\([\w ,]*\):$|^class \w+(\(.*\))?:$`,
		python, "text/x-script.python"},
	{`^#include\s*<(iostream|vector|string)>`, "C++ source, %s text", "text/x-c++"},
	{`^#include\s*[<"]|^#ifn?def |^struct \w+ ?\{|\bmain\(\w* ?\w*(, char.*)?\)\s*\{`, "C source, %s text", "text/x-c"},
	{`^import [\w.]+;$`, "Java source, %s text", "text/x-java"},
	{`^(const|let|var) \w+ = require\(|^import .* from ["']|^["']use strict["']|^export (default|function|const) `,
		"JavaScript source, %s text", "application/javascript"},
	{`^(all:|\.PHONY:|CFLAGS|LDFLAGS)`, "makefile script, %s text", "text/x-makefile"},
}

func identifyText(head []byte, t text) Kind {
	found := findLanguage(head, t.content)
	if strings.Contains(found.description, "%s") {
		found.description = strings.Replace(found.description, "%s", t.encoding, 1) + t.remarks()
	}
	return Kind{Description: found.description, MIME: found.mime}
}

func findLanguage(head []byte, content string) language {
	if line, ok := strings.CutPrefix(content, "#!"); ok {
		line, _, _ = strings.Cut(line, "\n")
		return findInterpreter(strings.TrimSpace(line))
	}
	switch start := bytes.TrimSpace(head); {
	case len(start) == 0 || start[0] != '{' && start[0] != '[':
	case json.Valid(start):
		return language{description: "JSON text data", mime: "application/json"}
	case isJSONLines(start):
		return language{description: "New Line Delimited JSON text data", mime: "application/x-ndjson"}
	}
	if isCSV(content) {
		return language{description: "CSV text", mime: "text/csv"}
	}
	const searched = 8 << 10
	for _, known := range languages {
		sign, err := regex.Compile(known.sign, regex.Options{Syntax: regex.Perl, Multiline: true})
		if err == nil && sign.MatchString(content[:min(len(content), searched)]) {
			return known
		}
	}
	return language{description: "%s text", mime: "text/plain"}
}

func findInterpreter(line string) language {
	line = strings.TrimPrefix(line, "/usr/bin/env ")
	program, _, _ := strings.Cut(line, " ")
	for _, known := range interpreters {
		if strings.HasSuffix(strings.TrimRight(program, "0123456789."), known.sign) {
			return known
		}
	}
	return language{description: "a " + line + " script, %s text executable", mime: "text/plain"}
}

func isJSONLines(content []byte) bool {
	lines := bytes.SplitN(content, []byte("\n"), 3)
	return len(lines) > 1 && json.Valid(lines[0]) && json.Valid(lines[1])
}

// isCSV wants three lines or more, the first ten of them with the same number of commas.
func isCSV(content string) bool {
	lines, commas, want, quoted := 0, 0, 0, false
	for i := 0; i < len(content) && lines < 10; i++ {
		switch c := content[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ',':
			commas++
		case c == '\n':
			if want = cmp.Or(want, commas); commas == 0 || commas != want {
				return false
			}
			lines, commas = lines+1, 0
		}
	}
	return lines > 2
}
