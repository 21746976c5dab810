package sqlfs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/sqlfs"
)

// The second is shorter than what SQLite has mapped of the first.
func TestAFileThatIsOverwrittenWhileOpenGivesNoneOfItsNewContent(t *testing.T) {
	for _, size := range []int{2 << 20, 10} {
		dir := t.TempDir()
		fill := func(name string, seed uint64, size int) string {
			path := filepath.Join(dir, name)
			store := get(sqlfs.Open(path, sqlfs.Options{Create: true}))
			for n := range 3 {
				write(t, store.FS(), fmt.Sprint(n), string(noise(seed+uint64(n), size)))
			}
			ok(t, store.Close())
			return path
		}
		path, other := fill("a.db", 0, 1<<20), get(os.ReadFile(fill("b.db", 10, size)))
		store := get(sqlfs.Open(path, sqlfs.Options{}))
		write(t, store.FS(), "unrelated", "")
		get(store.FS().Stat("2"))
		ok(t, os.WriteFile(path, other, 0o600))
		for _, name := range []string{"2", "1"} {
			_, err := store.FS().ReadFile(name)
			wantError(t, err, syscall.ESTALE)
		}
		_, err := store.Info(t.Context())
		wantError(t, err, syscall.ESTALE)
		ok(t, store.Close())
	}
}
