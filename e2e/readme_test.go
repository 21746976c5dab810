package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheReadmesSessionGivesWhatItShows(t *testing.T) {
	needFUSE(t)
	readme, err := os.ReadFile("../README.md")
	must(t, err)
	sessions := regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(string(readme), -1)
	if len(sessions) == 0 {
		t.Fatal("the README has no session")
	}
	dir := t.TempDir()
	t.Cleanup(func() { removeMountsBelow(dir) })
	for _, session := range sessions {
		for _, exchange := range strings.Split("\n"+session[1], "\n$ ")[1:] {
			line, want, _ := strings.Cut(exchange, "\n")
			got := output(t, hostShell(t, dir, "PATH="+filepath.Dir(binary)+":$PATH; "+line))
			if strings.TrimSpace(got) != strings.TrimSpace(want) {
				t.Fatalf("%s\ngot:\n%s\nwant:\n%s", line, got, want)
			}
		}
	}
}
