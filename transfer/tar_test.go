package transfer_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/transfer"
)

// busyReceiver runs a step when the first of an archive arrives.
type busyReceiver struct {
	received bytes.Buffer
	step     func()
}

func (r *busyReceiver) Write(data []byte) (int, error) {
	if r.received.Len() == 0 {
		r.step()
	}
	return r.received.Write(data)
}

func TestAnArchiveIsWholeThoughItsFilesGrow(t *testing.T) {
	files := storetest.New(t).FS()
	old := strings.Repeat("a line of a log\n", 200_000)
	grown := old + "and more\n"
	ok(t, files.WriteFile("going", []byte(old), 0o644), files.WriteFile("waiting", []byte(old), 0o644))
	to := &busyReceiver{step: func() {
		ok(t, files.WriteFile("going", []byte(grown), 0o644), files.WriteFile("waiting", []byte(grown), 0o644))
	}}
	ok(t, failure(transfer.ExportTar(t.Context(), files, ".", to, transfer.Options{})))

	archive := tar.NewReader(&to.received)
	for _, want := range []string{"", old, grown} {
		member, err := archive.Next()
		ok(t, err)
		if got, err := io.ReadAll(archive); err != nil || string(got) != want {
			t.Errorf("%s has %d bytes, not %d: %v", member.Name, len(got), len(want), err)
		}
	}
	if _, err := archive.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("the archive ends with %v", err)
	}
}

func TestAnArchiveFailsIfAFileShrinksAsItGoesOut(t *testing.T) {
	files := storetest.New(t).FS()
	ok(t, files.WriteFile("f", bytes.Repeat([]byte("a line of a log\n"), 200_000), 0o644))
	to := &busyReceiver{step: func() { ok(t, files.Truncate("f", 10)) }}
	_, err := transfer.ExportTar(t.Context(), files, ".", to, transfer.Options{})
	if err == nil || !strings.Contains(err.Error(), "shrank") {
		t.Errorf("got %v", err)
	}
}
