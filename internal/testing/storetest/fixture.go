package storetest

import (
	"compress/gzip"
	"embed"
	"fmt"
	"io"
	"testing"
)

//go:embed testdata/format*.db.gz
var fixtures embed.FS

// Fixture returns a workspace that holds every feature, as a release stored it in the given format.
func Fixture(t testing.TB, format int) []byte {
	t.Helper()
	file, err := fixtures.Open(fmt.Sprintf("testdata/format%d.db.gz", format))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	stored, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	image, err := io.ReadAll(stored)
	if err != nil {
		t.Fatal(err)
	}
	return image
}
