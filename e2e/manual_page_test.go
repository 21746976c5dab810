package e2e

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

// A pageStep is one thing that the reader of a page does. It has one of needs, saveAs and typed.
type pageStep struct {
	line int
	// needs names programs, or "fuse", without which the rest of the page is skipped.
	needs []string
	// saveAs names a file to write text to.
	saveAs string
	// typed is an input for bash, and text is then what it prints.
	typed string
	text  string
}

var pageMark = regexp.MustCompile(`^<!-- (needs|save as|not run:) (\S.*) -->$`)

// stepsOf reads the examples of a Markdown page, which CONTRIBUTING.md says how to mark. In a guide,
// a block that would not be used is an error unless it is marked with the reason.
func stepsOf(page string, isGuide bool) ([]pageStep, error) {
	var steps []pageStep
	lines := strings.Split(page, "\n")
	for i := 0; i < len(lines); i++ {
		mark, argument := markOf(lines[i])
		if mark == "needs" {
			steps = append(steps, pageStep{line: i + 1, needs: strings.Fields(argument)})
		}
		language, opens := strings.CutPrefix(strings.TrimSpace(lines[i]), "```")
		if !opens {
			continue
		}
		mark, argument = markOf(lines[max(i-1, 0)])
		first := i + 1
		for i = first; i < len(lines) && strings.TrimSpace(lines[i]) != "```"; {
			i++
		}
		block := lines[first:i]
		switch {
		case mark == "not run:":
		case mark == "save as":
			steps = append(steps, pageStep{line: first, saveAs: argument, text: strings.Join(block, "\n") + "\n"})
		case language == "console" && len(block) > 0 && strings.HasPrefix(block[0], "$ "):
			steps = append(steps, typedSteps(block, first+1)...)
		case language == "console" || isGuide:
			return nil, fmt.Errorf("line %d: this block cannot be run, and is not marked with a reason", first)
		}
	}
	return steps, nil
}

func markOf(line string) (mark, argument string) {
	if found := pageMark.FindStringSubmatch(line); found != nil {
		return found[1], found[2]
	}
	return "", ""
}

// typedSteps splits a console block, which starts with a prompt, into its inputs.
func typedSteps(block []string, firstLine int) []pageStep {
	var steps []pageStep
	for i, line := range block {
		if typed, isTyped := strings.CutPrefix(line, "$ "); isTyped {
			steps = append(steps, pageStep{line: firstLine + i, typed: typed})
			continue
		}
		last := &steps[len(steps)-1]
		if more, continues := strings.CutPrefix(line, "> "); continues && last.text == "" {
			last.typed += "\n" + more
		} else {
			last.text += line + "\n"
		}
	}
	return steps
}

// varying matches what differs from run to run: a time, a command's duration and a commit's name.
var varying = regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d|, \d[\d.µmh]*s\)|\([0-9a-f]{7}\)`)

// shows reports whether the text of a page stands for what was printed.
func shows(text, printed string) bool {
	steady := func(s string) string { return strings.TrimRight(varying.ReplaceAllString(s, "\x00"), "\n") }
	pattern := strings.ReplaceAll(regexp.QuoteMeta(steady(text)), "…", ".+")
	return regexp.MustCompile("^" + pattern + "$").MatchString(steady(printed))
}

func TestAPageIsReadAsItsMarksSay(t *testing.T) {
	page := strings.ReplaceAll(`<!-- needs fuse jq -->
~~~console
$ echo a \
> b
a b
$ true
~~~
<!-- save as ~/f -->
~~~go
x
~~~
<!-- not run: a reason -->
~~~console
$ false
~~~`, "~~~", "```")
	want := []pageStep{
		{line: 1, needs: []string{"fuse", "jq"}},
		{line: 3, typed: "echo a \\\nb", text: "a b\n"},
		{line: 6, typed: "true"},
		{line: 9, saveAs: "~/f", text: "x\n"},
	}
	if got, err := stepsOf(page, true); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, unexplained := range []string{"```sh\nls\n```", "<!-- not run: -->\n```sh\nls\n```", "```console\nls\n```"} {
		if _, err := stepsOf(unexplained, true); err == nil {
			t.Errorf("%q was accepted", unexplained)
		}
	}
}

func TestShownOutputDiffersOnlyWhereItMay(t *testing.T) {
	for _, row := range []struct {
		text, printed string
		want          bool
	}{
		{"1  2026-03-01 09:15:02  ls  (exit 0, 2ms)\n", "1  2027-01-02 03:04:05  ls  (exit 0, 1.5s)\n", true},
		{"ls  (exit 0, 2ms)\n", "ls  (exit 1, 2ms)\n", false},
		{"version …\n", "version 1.2\n", true},
		{"version …\n", "version 1.2\nwarning\n", false},
		{"a.c\n", "abc\n", false},
		{"", "warning\n", false},
	} {
		if shows(row.text, row.printed) != row.want {
			t.Errorf("shows(%q, %q) is not %v", row.text, row.printed, row.want)
		}
	}
}
