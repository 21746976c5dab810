package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func TestTheGuidesSessionGivesWhatItShows(t *testing.T) {
	storetest.NeedPrograms(t, "bash", "curl", "jq", "tar")
	guide, err := os.ReadFile("../../docs/fleet.md")
	if err != nil {
		t.Fatal(err)
	}
	session := regexp.MustCompile("(?s)```console\n(.*?)```").FindSubmatch(guide)[1]
	p := start(t, nil)
	var script, want strings.Builder
	for line := range strings.Lines(string(session)) {
		if typed, isTyped := strings.CutPrefix(line, "$ "); isTyped {
			script.WriteString(strings.ReplaceAll(typed, "http://127.0.0.1:7420", p.url))
		} else {
			want.WriteString(line)
		}
	}
	bash := exec.Command("bash", "-e", "-c", script.String())
	bash.Dir = t.TempDir()
	bash.Env = []string{"PATH=" + os.Getenv("PATH"), "COMPUTERFS_TOKEN=" + token}
	got, err := bash.CombinedOutput()
	if err != nil || strings.ReplaceAll(string(got), "\n\n", "\n") != want.String() {
		t.Errorf("got %v:\n%s\nwant:\n%s", err, got, want.String())
	}
}
