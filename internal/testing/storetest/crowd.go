package storetest

import (
	"fmt"
	"testing"
)

// Crowd makes a file "f" that holds "old", and sets a cap under which no change to it can be undone:
// it has so many hard links, in "links", that the list of changes does not fit.
func Crowd(t testing.TB, store Workspace) {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	files := store.FS().Batched()
	must(store.SetQuota(1_000_000))
	must(files.WriteFile("f", []byte("old"), 0o666))
	must(files.Mkdir("links", 0o777))
	for i := range 1500 {
		must(files.Link("f", fmt.Sprintf("links/%0200d", i)))
	}
	must(files.Flush())
}
