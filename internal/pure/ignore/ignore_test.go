package ignore_test

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/pure/ignore"
)

func TestTheDecidingRuleIsGits(t *testing.T) {
	root := "\ufeff*.log\r\n# note\n!keep.log\nbuild/\n/top\ndoc/*.txt\n**/cache\nout/**\nspace\\  \n\\#hash  \n!build/a"
	var stack *ignore.Stack
	stack = stack.Push("", ignore.Parse([]byte(root), ".gitignore"))
	stack = stack.Push("sub", ignore.Parse([]byte("!a.log\n/only\n"), "sub/.gitignore"))
	for path, want := range map[string]string{
		"a.log": "*.log", "x/keep.log": "!keep.log", "sub/a.log": "!a.log", "subway/a.log": "*.log",
		"build/": "build/", "build": "", "build/a": "!build/a", "top": "/top", "x/top": "",
		"doc/a.txt": "doc/*.txt", "doc/x/a.txt": "", "cache": "**/cache", "a/b/cache": "**/cache",
		"out/": "", "out/a": "out/**", "space ": `space\ `, "#hash": `\#hash`, "# note": "",
		"sub/only": "/only", "sub/x/only": "",
	} {
		name, isDir := strings.CutSuffix(path, "/")
		got := ""
		if rule := stack.Match(name, isDir); rule != nil {
			got = rule.Text
		}
		if got != want {
			t.Errorf("%q: got rule %q, want %q", path, got, want)
		}
	}
	if rule := stack.Match("keep.log", false); rule.Source != ".gitignore" || rule.Line != 3 || rule.Ignores() {
		t.Errorf("got %+v", rule)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("*.o\n!/a/**/[b-\\\n", "a/b.o")
	f.Fuzz(func(t *testing.T, text, path string) {
		rule := ignore.Parse([]byte(text), "f").Match(path, true)
		if rule != nil && !strings.Contains(strings.Split(text, "\n")[rule.Line-1], rule.Text) {
			t.Errorf("line %d does not hold %q", rule.Line, rule.Text)
		}
	})
}
