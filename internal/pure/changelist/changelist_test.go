package changelist

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

// shorten takes changes as paths after +, - or ~, and gives the lines joined by semicolons.
func shorten(files *sqlfs.FS, list string, unlisted, limit int) string {
	kinds := map[byte]sqlfs.ChangeKind{'+': sqlfs.Added, '-': sqlfs.Deleted, '~': sqlfs.Modified}
	var changes []sqlfs.Change
	for word := range strings.FieldsSeq(list) {
		changes = append(changes, sqlfs.Change{Path: word[1:], Kind: kinds[word[0]]})
	}
	lines, rest := Shorten(files, changes, len(changes)+unlisted, limit)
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
	files := storetest.New(t).FS()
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
		if got := shorten(files, c.list, c.unlisted, c.limit); got != c.want {
			t.Errorf("%s in %d lines:\ngot  %s\nwant %s", c.list, c.limit, got, c.want)
		}
	}
}

func TestCachesAndIgnoredFilesTakeALineEach(t *testing.T) {
	files := storetest.New(t).FS()
	for name, rules := range map[string]string{
		"/p/.gitignore": "\ufeffdist/\r\n*.o\n!kept.o\n.env\nindex\n", "/p/sub/.git/info/exclude": "own",
	} {
		if err := errors.Join(files.MkdirAll(path.Dir(name), 0o755), files.WriteFile(name, []byte(rules), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	const home = "/home/agent/"
	for list, want := range map[string]string{
		"+/p/dist +/p/dist.txt +/p/dist/a +/p/dist/b": "added /p/dist (and 2 inside); added /p/dist.txt",
		"~/p/dist/a -/p/dist/b":                       "modified /p/dist (and 2 inside, 1 of them deleted)",
		"+/p/a.o +/p/b.o ~/p/kept.o +/p/x/c.o":        "added /p/a.o (and 2 more that git ignores); modified /p/kept.o",
		"+/p/.a.o ~/p/.env +/p/dist/a":                "modified /p/.env (and 2 more that git ignores)",
		"+/p/a.o -/p/b.o -/p/c.o":                     "deleted /p/b.o (and 2 more that git ignores, 1 of them deleted)",
		"~/p/.git/HEAD ~/p/.git/index":                "modified /p/.git (and 2 inside)",
		"+/p/sub/a.o +/p/sub/own/a":                   "added /p/sub/a.o; modified /p/sub/own (and 1 inside)",
		"+" + home + ".cache/a +" + home + ".npm/b +" + home + "go +" + home + "go/pkg +" + home + "notes": "modified " +
			home + ".cache (and 4 more in caches); added " + home + "notes",
	} {
		if got := shorten(files, list, 0, 10); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", list, got, want)
		}
	}
}
