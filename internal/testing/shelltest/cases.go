// Package shelltest runs tables of scripts whose answers were recorded from real bash.
//
// A table is a file named *.cases. Each case is a name, a script, and what the script gave:
//
//	#### head stops its writer
//	yes | head -1
//	---- status 0
//	y
//
// Only the standard output and the status are compared, so a case about a message uses 2>&1.
// Output that is not plain lines of text is a quoted Go string, after "---- status 0 quoted".
// A name that ends in "(ours)" marks a known difference, which real bash is not asked about.
//
// To add a case, write its name and script, and run the table's test with -record.
package shelltest

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	nameMark   = "#### "
	answerMark = "---- status "
)

// Answer is what a script gave.
type Answer struct {
	Stdout string
	Status int
}

type testCase struct {
	name, script string
	want         *Answer // nil until it is recorded
}

func (c *testCase) oursAlone() bool { return strings.HasSuffix(c.name, "(ours)") }

func readCases(path string) ([]*testCase, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var cases []*testCase
	for _, block := range strings.Split("\n"+string(text)+nameMark, "\n"+nameMark)[1:] {
		if block == "" {
			continue
		}
		name, body, _ := strings.Cut(block+"\n", "\n")
		script, answer, recorded := strings.Cut(body, "\n"+answerMark)
		current := &testCase{name: name, script: strings.TrimRight(script, "\n") + "\n"}
		if recorded {
			if current.want, err = parseAnswer(answer); err != nil {
				return nil, fmt.Errorf("%s: %s: %w", path, name, err)
			}
		}
		cases = append(cases, current)
	}
	return cases, nil
}

func parseAnswer(text string) (*Answer, error) {
	header, stdout, _ := strings.Cut(text, "\n")
	header, quoted := strings.CutSuffix(header, " quoted")
	status, err := strconv.Atoi(header)
	if err == nil && quoted {
		stdout, err = strconv.Unquote(strings.TrimSpace(stdout))
	}
	return &Answer{Stdout: stdout, Status: status}, err
}

func writeCases(path string, cases []*testCase) error {
	var text strings.Builder
	for _, c := range cases {
		fmt.Fprintf(&text, "%s%s\n%s%s%d", nameMark, c.name, c.script, answerMark, c.want.Status)
		if plainLines(c.want.Stdout) {
			text.WriteString("\n" + c.want.Stdout)
		} else {
			fmt.Fprintf(&text, " quoted\n%q\n", c.want.Stdout)
		}
	}
	return os.WriteFile(path, []byte(text.String()), 0o644)
}

func plainLines(text string) bool {
	control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	return (text == "" || strings.HasSuffix(text, "\n")) && utf8.ValidString(text) &&
		!strings.ContainsFunc(text, control) && !strings.Contains("\n"+text, "\n"+nameMark)
}
