package packing

import (
	"bytes"
	"crypto/sha1"
	"testing"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func emptyRepo(t testing.TB) *repo.Repo {
	files := storetest.New(t).FS()
	session := &repo.Session{Env: &command.Env{Context: t.Context(), FS: files}}
	return &repo.Repo{Session: session, Objects: objectstore.New(files, "/workspace")}
}

func entry(kind object.Type, data []byte) []byte {
	var packed bytes.Buffer
	_ = objectstore.WriteEntry(&packed, kind, int64(len(data)), bytes.NewReader(data))
	return packed.Bytes()
}

// appending returns a delta that adds "!" to a short blob.
func appending(base string) []byte {
	id, size := object.Hash(object.TypeBlob, []byte(base)), byte(len(base))
	packed := entry(objectstore.ReferenceDelta, []byte{size, size + 1, 0x90, size, 1, '!'})
	return bytes.Join([][]byte{packed[:1], id[:], packed[1:]}, nil)
}

func packOf(entries ...[]byte) []byte {
	pack := append(objectstore.PackHeader(len(entries)), bytes.Join(entries, nil)...)
	sum := sha1.Sum(pack)
	return append(pack, sum[:]...)
}

func TestDeltasMayComeBeforeTheirBases(t *testing.T) {
	r := emptyRepo(t)
	defer r.Objects.Close()
	pack := packOf(appending("hi!"), appending("hi"), entry(object.TypeBlob, []byte("hi")))
	if err := Receive(r, bytes.NewReader(pack), Arrival{}); err != nil {
		t.Fatal(err)
	}
	if got := r.Objects.Blob(object.Hash(object.TypeBlob, []byte("hi!!"))); string(got) != "hi!!" {
		t.Errorf("got %q", got)
	}
}

func TestIncompletePackIsNotKept(t *testing.T) {
	r := emptyRepo(t)
	tree := object.Tree{{Name: "f", Mode: object.ModeFile, ID: object.ID{1}}}
	for name, pack := range map[string][]byte{
		"no blob": packOf(entry(object.TypeTree, tree.Encode())), "no base": packOf(appending("hi")),
		"no entry": append(objectstore.PackHeader(1<<31), make([]byte, 20)...),
	} {
		err := Receive(r, bytes.NewReader(pack), Arrival{})
		if left, _ := r.FS.ReadDir("objects/pack"); err == nil || len(left) > 0 {
			t.Errorf("%s: %v, leaving %v", name, err, left)
		}
	}
}

func FuzzIndex(f *testing.F) {
	r := emptyRepo(f)
	f.Add(appending("hi"), entry(object.TypeBlob, []byte("hi")))
	f.Add(entry(object.TypeTree, nil), entry(object.TypeCommit, []byte("tree "+object.EmptyTree.String()+"\n\n")))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		pack := packOf(first, second)
		x := indexer{repo: r, file: bytes.NewReader(pack), size: int64(len(pack))}
		if objects, _, err := x.index(); err == nil && (objects[0].ID.IsZero() || objects[1].ID.IsZero()) {
			t.Errorf("an object was accepted with no name: %v", objects)
		}
	})
}
