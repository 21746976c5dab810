package sqlfs_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

func TestRemovingATreeSparesTheFilesThatAreOpen(t *testing.T) {
	store := storetest.New(t)
	other := storetest.Open(t, store.Path())
	files := store.FS()
	ok(t, files.Mkdir("tree", 0o755))
	for i := range 20 {
		write(t, files, fmt.Sprint("tree/", i), string(noise(uint64(i), 3000)))
	}
	ok(t, files.Link("tree/15", "linked"))
	opened := map[uint64]*sqlfs.File{3: get(files.Open("tree/3")), 18: get(other.FS().Open("tree/18"))}

	ok(t, files.RemoveAll("tree"))

	for seed, file := range opened {
		if content := get(io.ReadAll(file)); string(content) != string(noise(seed, 3000)) {
			t.Errorf("the open file %d has %d bytes, and not its own", seed, len(content))
		}
		ok(t, file.Close())
	}
	wantContent(t, other.FS(), "linked", string(noise(15, 3000)))
}

func TestACopyKeepsItsContentWhenItsSourceGoesInTheSameCommit(t *testing.T) {
	store := storetest.New(t)
	content := string(noise(1, 300_000))
	write(t, store.FS(), "first", content)

	files := store.FS().Batched()
	ok(t, files.CopyFile("first", "second", 0o644))
	ok(t, files.CopyFile("second", "third", 0o644))
	ok(t, files.Remove("first"))
	ok(t, files.Remove("second"))
	ok(t, files.Flush())

	wantContent(t, store.FS(), "third", content)
}

// untilRemoved is a context that ends when a file has gone.
type untilRemoved struct {
	context.Context
	files *sqlfs.FS
	name  string
}

func (c untilRemoved) Err() error {
	if _, err := c.files.Stat(c.name); err != nil {
		return context.Canceled
	}
	return nil
}

func TestLargeFilesAreNotAllRemovedInOneStep(t *testing.T) {
	files := storetest.New(t).FS()
	ok(t, files.Mkdir("tree", 0o755))
	write(t, files, "tree/0", strings.Repeat("x", 8<<20))
	for i := 1; i < 10; i++ {
		ok(t, files.CopyFile("tree/0", fmt.Sprint("tree/", i), 0o644))
	}

	wantError(t, files.WithContext(untilRemoved{t.Context(), files, "tree/0"}).RemoveAll("tree"), context.Canceled)
	get(files.Stat("tree/9"))

	ok(t, files.RemoveAll("tree"))
}
