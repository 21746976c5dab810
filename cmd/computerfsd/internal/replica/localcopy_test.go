package replica

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/buckettest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

func TestAFileThatIsMovedOverAHeldCopyIsSetAsideWhole(t *testing.T) {
	t.Parallel()
	m := newMachine(t, buckettest.Start(t).Endpoint)
	m.must(m.take())
	m.must(m.write("ours", []byte("ours")))
	other, err := sqlfs.Open(m.path+".other", sqlfs.Options{Create: true})
	m.must(err)
	m.must(other.FS().WriteFile("theirs", []byte("theirs"), 0o644))
	m.must(other.Close())
	m.must(os.Rename(other.Path(), m.path))
	if m.Close() == nil {
		t.Error("the hand-back passed for a clean one")
	}

	m.expireLease()
	m.must(m.take())
	m.want(m.store.FS(), "ours", []byte("ours"))
	m.must(m.Close())
	kept, _ := filepath.Glob(m.path + ".unreplicated-*[0-9]")
	if len(kept) != 1 {
		t.Fatalf("set aside: %q", kept)
	}
	m.want(storetest.Open(t, kept[0]).FS(), "theirs", []byte("theirs"))
}
