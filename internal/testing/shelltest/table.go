package shelltest

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

var (
	record  = flag.Bool("record", false, "record the cases that have no answer, from real bash")
	confirm = flag.Bool("confirm", os.Getenv("COMPUTERFS_CONFIRM") != "",
		"also run each case through real bash, which must be the recorded version")
)

// With -short, as under the race detector, one case in shortStride runs.
const shortStride = 6

// RunTables runs each table in testdata, with the given commands beside the standard ones.
func RunTables(t *testing.T, commands ...command.Command) {
	t.Helper()
	runTables(t, reference{available: true, newDir: testing.TB.TempDir}, commands)
}

// RunTablesInMemory is RunTables for cases that make many files, as git's do, and whose answers do not
// depend on the kind of filesystem. Real bash runs them in a [storetest.MemoryDir].
func RunTablesInMemory(t *testing.T, commands ...command.Command) {
	t.Helper()
	runTables(t, reference{available: true, newDir: storetest.MemoryDir}, commands)
}

// RunTablesAgainst is RunTables for answers that come from programs which Debian does not have. Real bash
// looks for them first in the directory programs. If that is empty, nothing is recorded or confirmed.
func RunTablesAgainst(t *testing.T, programs string, commands ...command.Command) {
	t.Helper()
	runTables(t, reference{programs != "", "PATH='" + programs + "':$PATH; ", testing.TB.TempDir}, commands)
}

// reference is how real bash runs a case.
type reference struct {
	available bool
	prefix    string
	newDir    func(testing.TB) string
}

func runTables(t *testing.T, real reference, commands []command.Command) {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.cases")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no tables in testdata: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".cases"), func(t *testing.T) {
			t.Parallel()
			runTable(t, path, real, commands)
		})
	}
}

func runTable(t *testing.T, path string, real reference, commands []command.Command) {
	cases, err := readCases(path)
	if err != nil {
		t.Fatal(err)
	}
	if *record && real.available && slices.ContainsFunc(cases, func(c *testCase) bool { return c.want == nil }) {
		recordTable(t, path, real, cases)
	}
	for i, c := range cases {
		if testing.Short() && i%shortStride != 0 {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if c.want == nil {
				t.Fatal("the case has no answer: run with -record")
			}
			got, stderr := Run(t, storetest.New(t), c.script, commands...)
			compare(t, "computerfs", c.script, got, *c.want, stderr)
			if *confirm && real.available && !c.oursAlone() {
				got, stderr := Bash(t, real.newDir(t), real.prefix+c.script)
				compare(t, "real bash", c.script, got, *c.want, stderr)
			}
		})
	}
}

func recordTable(t *testing.T, path string, real reference, cases []*testCase) {
	for _, c := range cases {
		if c.want == nil {
			answer, _ := Bash(t, real.newDir(t), real.prefix+c.script)
			c.want = &answer
		}
	}
	if err := writeCases(path, cases); err != nil {
		t.Fatal(err)
	}
}

// Agree runs a script through our shell and real bash, and fails the test if they differ.
func Agree(t testing.TB, script string, commands ...command.Command) {
	t.Helper()
	want, _ := Bash(t, t.TempDir(), script)
	got, stderr := Run(t, storetest.New(t), script, commands...)
	compare(t, "computerfs", script, got, want, stderr)
}

func compare(t testing.TB, who, script string, got, want Answer, stderr string) {
	t.Helper()
	if got == want {
		return
	}
	gotLines, wantLines := strings.SplitAfter(got.Stdout, "\n"), strings.SplitAfter(want.Stdout, "\n")
	same := 0
	for same < min(len(gotLines), len(wantLines)) && gotLines[same] == wantLines[same] {
		same++
	}
	excerpt := func(lines []string) []string { return lines[same:min(len(lines), same+6)] }
	t.Errorf("%.2000s\n%s gave status %d, want %d; from line %d:\n got %q\nwant %q\nstderr: %.500s",
		script, who, got.Status, want.Status, same+1, excerpt(gotLines), excerpt(wantLines), stderr)
}
