package sqlfs_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"sort"
	"testing"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func wantContent(t testing.TB, files *sqlfs.FS, name, want string) {
	t.Helper()
	if got, err := files.ReadFile(name); err != nil || string(got) != want {
		t.Fatalf("%s holds %.100q, %v; want %.100q", name, got, err, want)
	}
}

func write(t testing.TB, files *sqlfs.FS, name, content string) {
	t.Helper()
	ok(t, files.WriteFile(name, []byte(content), 0o666))
}

func noise(seed uint64, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)}).Read(data)
	return data
}

// run records work as a command.
func run(t testing.TB, store *sqlfs.Store, work func(files *sqlfs.FS)) sqlfs.Command {
	t.Helper()
	recording := lowlevel.FS.Record(store.FS(), sqlfs.Invocation{Script: "work"}, nil)
	work(recording.FS())
	logged, err := recording.Finish(0)
	ok(t, err)
	return logged
}

// tree describes every path, with all that undo and restore bring back.
type tree map[string]string

func treeOf(t testing.TB, files *sqlfs.FS) tree {
	t.Helper()
	found := tree{}
	ok(t, command.Walker{FS: files, Enter: func(node *command.Node) error {
		text := fmt.Sprintf("%o %d:%d", node.Mode, node.UID, node.GID)
		if node.Mode.IsRegular() {
			text += fmt.Sprintf(" %x", sha256.Sum256(get(files.ReadFile(node.Path))))
		}
		if !node.Mode.IsDir() {
			text += fmt.Sprint(" ", node.Ino, node.Size, node.Mtime.UnixNano())
		}
		found[node.Path] = text
		return nil
	}}.Walk("/"))
	return found
}

func (before tree) changes(after tree) (changes []sqlfs.Change) {
	for path, was := range before {
		if is, exists := after[path]; !exists {
			changes = append(changes, sqlfs.Change{Path: path, Kind: sqlfs.Deleted})
		} else if is != was {
			changes = append(changes, sqlfs.Change{Path: path, Kind: sqlfs.Modified})
		}
	}
	for path := range after {
		if _, existed := before[path]; !existed {
			changes = append(changes, sqlfs.Change{Path: path, Kind: sqlfs.Added})
		}
	}
	sort.Slice(changes, func(i, j int) bool { return changes[i].Path < changes[j].Path })
	return changes
}

func wantTree(t testing.TB, files *sqlfs.FS, want tree) {
	t.Helper()
	if differences := want.changes(treeOf(t, files)); differences != nil {
		t.Fatalf("the tree differs: %v", differences)
	}
}
