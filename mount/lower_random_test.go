//go:build linux

package mount_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/transfer"
)

// plantRandomly fills a directory with files of the names that random operations use.
func plantRandomly(t *testing.T, random *rand.Rand, dir string, depth int) {
	for _, name := range []string{"a", "b", "c", "d"} {
		name = filepath.Join(dir, name)
		switch kind := random.IntN(10); {
		case kind < 9-4*depth:
			must(t, os.Mkdir(name, 0o755))
			plantRandomly(t, random, name, depth+1)
		case kind < 8:
			must(t, os.WriteFile(name, []byte(strings.Repeat(name, pick(random, 0, 1, 2000))), 0o644))
		case kind < 9:
			must(t, os.Symlink(pick(random, "a", "b"), name))
		}
	}
}

// deepOperation is randomOperation, as often in a directory of the tree as at its top, or a whole removal or move.
func deepOperation(random *rand.Rand) operation {
	below := func() string { return pick(random, "/a", "/b", "/c", "/d") }
	a, b, dir := below()+pick(random, "", below()), below()+pick(random, "", below()), pick(random, "", below())
	next := randomOperation(random, false)
	return pick(random,
		operation{"remove " + a, func(root string) error {
			if _, err := os.Lstat(root + a); err != nil { // RemoveAll would open a FIFO on the way
				return errors.Unwrap(err)
			}
			return os.RemoveAll(root + a)
		}},
		operation{"move " + a + " " + b, func(root string) error { return unix.Rename(root+a, root+b) }},
		operation{"mkdir " + a, func(root string) error { return unix.Mkdir(root+a, 0o755) }},
		next, next,
		operation{"in " + dir + " " + next.name, func(root string) error { return next.run(root + dir) }},
		operation{"in " + dir + " " + next.name, func(root string) error { return next.run(root + dir) }},
	)
}

// pairNumbers maps the inode numbers of a real tree to those of the same names in a mount, one to one.
func pairNumbers(t *testing.T, real, dir string) map[uint64]uint64 {
	pairs, owners := map[uint64]uint64{}, map[uint64]uint64{}
	must(t, filepath.WalkDir(real, func(name string, _ fs.DirEntry, err error) error {
		var theirs, ours unix.Stat_t
		must(t, err)
		must(t, unix.Lstat(name, &theirs))
		must(t, unix.Lstat(dir+name[len(real):], &ours))
		if known, found := pairs[theirs.Ino]; found && known != ours.Ino || !found && owners[ours.Ino] != 0 {
			t.Fatalf("%s does not share its inode number as it should", name[len(real):])
		}
		pairs[theirs.Ino], owners[ours.Ino] = ours.Ino, theirs.Ino
		return nil
	}))
	return pairs
}

func TestRandomOperationsOnALowerLayerMatchARealDirectory(t *testing.T) {
	for seed := range storetest.Seeds(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { compareLayerRandomly(t, seed) })
	}
}

// compareLayerRandomly runs several commands, each in a mount of its own, and then takes them back.
func compareLayerRandomly(t *testing.T, seed uint64) {
	const top = "/top"
	random, real := rand.New(rand.NewPCG(seed, 1)), t.TempDir()
	plantRandomly(t, random, real, 0)
	l := newLayered(t, fmt.Sprintf(`cp -a %q top; printf '/top/a\n/top/b\nc\n' >.gitignore`, real))
	untouched, numbers := fingerprint(t, l.host), map[uint64]uint64{}
	states, ids := []string{}, []int64{}
	for round := range 4 {
		must(t, l.store.CreateSnapshot(t.Context(), fmt.Sprint(round)))
		states = append(states, describe(t, real, true))
		logged := l.command(func(dir string) {
			for step := range 30 {
				next := deepOperation(random)
				want := fmt.Sprintln(next.run(real)) + describe(t, real, step%5 == 0)
				got := fmt.Sprintln(next.run(dir+top)) + describe(t, dir+top, step%5 == 0)
				wantText(t, fmt.Sprintf("round %d, step %d, %s", round, step, next.name), got, want)
				later := pairNumbers(t, real, dir+top)
				for theirs, ours := range later {
					if was, found := numbers[theirs]; found && was != ours {
						t.Fatalf("round %d, step %d, %s: an inode number has changed", round, step, next.name)
					}
				}
				numbers = later
			}
			must(t, os.WriteFile(dir+"/round", []byte{byte(round)}, 0o644)) // so that it surely has a change
		})
		ids = append(ids, logged.ID)
		checkStoredFiles(t, l, real)
	}
	dir, last := l.mounted()+top, describe(t, real, true)
	wantText(t, "in a later mount", describe(t, dir, true), last)
	var undos []int64
	for round, id := range slices.Backward(ids) {
		undos = append(undos, l.undo(id).ID)
		wantText(t, fmt.Sprint("after undoing round ", round), describe(t, dir, true), states[round])
	}
	for _, id := range slices.Backward(undos) {
		l.undo(id)
	}
	wantText(t, "after undoing each undo", describe(t, dir, true), last)
	for _, round := range random.Perm(len(states)) {
		_, err := l.other.RestoreSnapshot(t.Context(), fmt.Sprint(round))
		must(t, err)
		wantText(t, fmt.Sprint("after restoring round ", round), describe(t, dir, true), states[round])
	}
	wantText(t, "the host", fingerprint(t, l.host), untouched)
}

// checkStoredFiles sees that a view with no layer has only true files, and that a fork has just those
// which git does not ignore.
func checkStoredFiles(t *testing.T, l *layered, real string) {
	for _, name := range storedPaths(t, l.other.FS(), "top") {
		info, err := os.Lstat(real + strings.TrimPrefix(name, "top"))
		must(t, err)
		if info.Mode().IsRegular() {
			content, err := os.ReadFile(real + strings.TrimPrefix(name, "top"))
			must(t, err)
			wantContent(t, l.other.FS().ReadFile, name, string(content))
		}
	}
	var want []string
	must(t, filepath.WalkDir(real, func(name string, _ fs.DirEntry, err error) error {
		name = "top" + name[len(real):]
		isIgnored := strings.HasPrefix(name, "top/a") || strings.HasPrefix(name, "top/b") || strings.Contains(name, "/c")
		if name != "top" && !isIgnored {
			want = append(want, name)
		}
		return err
	}))
	path := filepath.Join(t.TempDir(), "fork.db")
	must(t, transfer.Fork(t.Context(), l.other.FS(), path, ""))
	wantText(t, "a fork", storedPaths(t, storetest.Open(t, path).FS(), "top"), fmt.Sprint(want))
}
