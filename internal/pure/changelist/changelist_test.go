package changelist

import (
	"fmt"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/sqlfs"
)

// shorten takes changes as paths after +, - or ~, and gives the lines joined by semicolons.
func shorten(list string, unlisted, limit int) string {
	kinds := map[byte]sqlfs.ChangeKind{'+': sqlfs.Added, '-': sqlfs.Deleted, '~': sqlfs.Modified}
	var changes []sqlfs.Change
	for word := range strings.FieldsSeq(list) {
		changes = append(changes, sqlfs.Change{Path: word[1:], Kind: kinds[word[0]]})
	}
	lines, rest := Shorten(changes, len(changes)+unlisted, limit)
	var text []string
	for _, line := range lines {
		text = append(text, fmt.Sprintf("%s %s%s", line.Kind, line.Path, line.Note()))
	}
	if rest != "" {
		text = append(text, rest)
	}
	return strings.Join(text, "; ")
}

func TestWhatMattersStaysInSight(t *testing.T) {
	const mixed = "~/.git/HEAD +/.git/objects/1 +/lib -/lib.txt +/lib/a +/lib/a/b ~/src/main.go"
	const git = "modified /.git (and 2 inside); "
	for _, c := range []struct {
		list            string
		unlisted, limit int
		want            string
	}{
		{mixed, 0, 6, git + "added /lib; deleted /lib.txt; added /lib/a; added /lib/a/b; modified /src/main.go"},
		{mixed, 0, 5, git + "added /lib (and 2 inside); deleted /lib.txt; modified /src/main.go"},
		{mixed, 0, 2, git + "deleted /lib.txt; and 4 more, of 7 changes in all"},
		{mixed, 0, 0, "and 7 more (1 deleted), of 7 changes in all"},
		{"+/a -/b -/c -/c/x", 0, 1, "deleted /b; and 3 more (2 deleted), of 4 changes in all"},
		{"-/a -/b", 5, 1, "deleted /a; and 6 more (at least 1 deleted), of 7 changes in all"},
		{"~/.git/HEAD -/.git/objects/1", 0, 9, "modified /.git (and 2 inside, 1 of them deleted)"},
		{"-/.git -/.git/HEAD", 0, 9, "deleted /.git (and 1 inside)"},
		{"+/a -/z/.git/HEAD", 0, 1, "modified /z/.git (and 1 inside, 1 of them deleted); and 1 more, of 2 changes in all"},
		{"+/a +/b ~/d +/d/new -/d/old", 0, 2, "added /a; deleted /d/old; and 3 more, of 5 changes in all"},
	} {
		if got := shorten(c.list, c.unlisted, c.limit); got != c.want {
			t.Errorf("%s in %d lines:\ngot  %s\nwant %s", c.list, c.limit, got, c.want)
		}
	}
}
