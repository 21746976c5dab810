package sqlfs_test

import (
	"bytes"
	"testing"

	"github.com/computerfs/computerfs/internal/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

func TestSmoke(t *testing.T) {
	s := storetest.New(t)
	f := s.FS()
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ok(f.MkdirAll("a/b", 0o777))
	big := bytes.Repeat([]byte("abcdefg"), 30000)
	ok(f.WriteFile("a/b/c", big, 0o666))
	ok(s.CreateSnapshot(t.Context(), "s"))
	r := s.Record(sqlfs.Invocation{Script: "x"}, nil)
	ok(r.FS().CopyFile("a/b/c", "d", 0o666))
	ok(r.FS().RemoveAll("a"))
	c, err := r.Finish(0)
	ok(err)
	t.Log(c)
	c, err = s.Undo(t.Context(), 0, false)
	ok(err)
	t.Log(c)
	got, err := f.ReadFile("a/b/c")
	ok(err)
	if !bytes.Equal(got, big) {
		t.Fatal("differs")
	}
	t.Log(f.ReadDir("/"))
	t.Log(f.Getwd())
}
