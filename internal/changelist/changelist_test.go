package changelist

import (
	"fmt"
	"testing"

	"github.com/computerfs/computerfs/sqlfs"
)

func TestWhatMattersStaysInSight(t *testing.T) {
	changes := []sqlfs.Change{
		{Path: "/w/.git/HEAD", Kind: sqlfs.Modified}, {Path: "/w/.git/objects/1", Kind: sqlfs.Added},
		{Path: "/w/lib", Kind: sqlfs.Added}, {Path: "/w/lib.txt", Kind: sqlfs.Deleted},
		{Path: "/w/lib/a", Kind: sqlfs.Added}, {Path: "/w/lib/a/b", Kind: sqlfs.Added},
		{Path: "/w/src/main.go", Kind: sqlfs.Modified},
	}
	const git = "modified /w/.git (and 2 inside), "
	for limit, want := range map[int]string{
		6: git + "added /w/lib, deleted /w/lib.txt, added /w/lib/a, added /w/lib/a/b, modified /w/src/main.go, 7",
		5: git + "added /w/lib (and 2 inside), deleted /w/lib.txt, modified /w/src/main.go, 7",
		2: git + "added /w/lib (and 2 inside), 5",
	} {
		lines, covered := Shorten(changes, limit)
		got := ""
		for _, line := range lines {
			got += fmt.Sprintf("%s %s%s, ", line.Kind, line.Path, line.Note())
		}
		if got += fmt.Sprint(covered); got != want {
			t.Errorf("in %d lines: %s", limit, got)
		}
	}
}
