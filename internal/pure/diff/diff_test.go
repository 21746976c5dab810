package diff_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// randomLines looks a little like code: some lines are rare, and some are everywhere.
func randomLines(random *rand.Rand, count, variety int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = strings.Repeat("\t", random.IntN(3)) + fmt.Sprintln("line", random.IntN(variety))
		if random.IntN(4) == 0 {
			lines[i] = []string{"\n", "\n", "}\n", "\t}\n"}[random.IntN(4)]
		}
	}
	return lines
}

func edited(random *rand.Rand, lines []string, variety int) []string {
	lines = slices.Clone(lines)
	for range 1 + random.IntN(2+len(lines)/12) {
		at := random.IntN(len(lines) + 1)
		end := min(at+random.IntN(1<<random.IntN(6)), len(lines))
		added := randomLines(random, random.IntN(1<<random.IntN(6)), variety)
		if random.IntN(3) == 0 {
			added, end = slices.Clone(lines[at:end]), at
		}
		lines = slices.Replace(lines, at, end, added...)
	}
	return lines
}

// versions returns a text and two edits of it, which are also the files 0, 1 and 2 in dir.
func versions(t *testing.T, dir string, seed int) (texts [3][]byte) {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	variety := []int{2, 10, 10000}[seed%3]
	base := randomLines(random, random.IntN([]int{8, 40, 40, 300, 3000}[seed%5]), variety)
	for i, lines := range [][]string{base, edited(random, base, variety), edited(random, base, variety)} {
		texts[i] = []byte(strings.Join(lines, ""))
		if random.IntN(8) == 0 {
			texts[i] = bytes.TrimSuffix(texts[i], []byte("\n"))
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), texts[i], 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return texts
}

func output(t *testing.T, dir, commandLine string) string {
	words := strings.Fields(commandLine)
	storetest.NeedPrograms(t, words[0])
	program := exec.Command(words[0], words[1:]...)
	program.Dir, program.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
	printed, err := program.Output()
	if program.ProcessState == nil {
		t.Fatal(err)
	}
	return string(printed)
}

func TestHunksAreTheRealTools(t *testing.T) {
	dir := t.TempDir()
	for commandLine, options := range map[string]diff.Options{
		"diff -U3":                            {Algorithm: diff.GNU, Context: 3},
		"diff -U0":                            {Algorithm: diff.GNU},
		"diff -U1 -d -w":                      {Algorithm: diff.GNU, Context: 1, Minimal: true, Ignore: diff.IgnoreAllSpace},
		"git diff --no-index":                 {Context: 3},
		"git diff --no-index -U0":             {},
		"git diff --no-index -U1 -b":          {Context: 1, Ignore: diff.IgnoreSpaceChange},
		"git diff --no-index -U1 --patience":  {Context: 1, Algorithm: diff.Patience},
		"git diff --no-index -U1 --histogram": {Context: 1, Algorithm: diff.Histogram},
	} {
		for seed := range 60 {
			texts := versions(t, dir, seed)
			script, err := diff.Compare(t.Context(), texts[0], texts[1], options)
			if err != nil {
				t.Fatal(err)
			}
			var got, want []string
			for _, hunk := range script.Hunks(diff.Layout{}) {
				got = append(got, string(hunk.AppendRanges(nil)))
				for sign, line := range script.Lines(hunk) {
					got = append(got, string(sign)+strings.TrimSuffix(string(line), "\n"))
				}
			}
			for line := range strings.Lines(output(t, dir, commandLine+" 0 1")) {
				if strings.HasPrefix(line, "@@") {
					want = append(want, line[:strings.LastIndex(line, "@@")+2])
				} else if want != nil && line[0] != '\\' {
					want = append(want, strings.TrimSuffix(line, "\n"))
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s differs for seed %d", commandLine, seed)
			}
		}
	}
}

func TestMergesAreGits(t *testing.T) {
	dir := t.TempDir()
	for flag, options := range map[string]diff.MergeOptions{
		"": {}, "--diff3": {Style: diff.StyleDiff3}, "--zdiff3": {Style: diff.StyleZealousDiff3},
		"--union": {Favor: diff.FavorUnion}, "--theirs": {Favor: diff.FavorTheirs},
	} {
		options.BaseLabel, options.OursLabel, options.TheirsLabel, options.JoinAcrossPunctuation = "0", "1", "2", true
		for seed := range 40 {
			texts := versions(t, dir, seed)
			merged, _, err := diff.Merge(t.Context(), texts[0], texts[1], texts[2], options)
			if err != nil || string(merged) != output(t, dir, "git merge-file -p "+flag+" 1 0 2") {
				t.Errorf("merge-file %s differs for seed %d (error: %v)", flag, seed, err)
			}
		}
	}
}

func TestUnifiedMarksAMissingNewline(t *testing.T) {
	got, err := diff.Unified(t.Context(), "a", "b", []byte("1\n2\n"), []byte("1\n2"))
	if want := "--- a\n+++ b\n@@ -1,2 +1,2 @@\n 1\n-2\n+2\n" + diff.NoNewline + "\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCompareStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := diff.Compare(ctx, []byte("a\n"), []byte("b\n"), diff.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
