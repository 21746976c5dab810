package sqlfs

import (
	"bytes"
	"cmp"
	"path/filepath"
	"sync"
	"testing"
)

// No caller can stop a read between its look at the cache and its first query, so this test is inside the package.
func TestAReadThatAnotherProcessOvertakesReportsNoDamage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "workspace.db")
	open := func() *FS {
		store, err := Open(path, Options{Create: true})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = store.Close() })
		return store.FS()
	}
	reader, writer := open(), open()
	for name, later := range map[string][]byte{"longer": bytes.Repeat([]byte("new"), 3000), "emptied": nil} {
		err := writer.WriteFile(name, bytes.Repeat([]byte("old"), 1000), 0o644)
		attr, statErr := reader.Stat(name) // the row is now cached
		if err = cmp.Or(err, statErr); err != nil {
			t.Fatal(err)
		}
		overtake := sync.OnceValue(func() error { return writer.WriteFile(name, later, 0o644) })

		var content []byte
		err = onInode(reader.read, attr.Ino, func(t *transaction, node *inode) error {
			err := overtake()
			content = t.readAll(node)
			return err
		})
		if err != nil || !bytes.Equal(content, later) {
			t.Errorf("%s: got %d bytes and %v, want %d bytes", name, len(content), err, len(later))
		}
	}
}
