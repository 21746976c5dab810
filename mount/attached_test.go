//go:build linux

package mount_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/mount"
	"github.com/computerfs/computerfs/sqlfs"
)

// changingSource holds one file, whose name is its content, and can be made to stall.
type changingSource struct {
	name           atomic.Value
	stalled, freed chan struct{}
}

func (s *changingSource) Stat(ctx context.Context, path string) (sqlfs.Attr, error) {
	switch path {
	case "":
		return sqlfs.Attr{Mode: sqlfs.TypeDir | 0o555}, nil
	case "slow":
		close(s.stalled)
		<-s.freed
	case s.name.Load():
		return sqlfs.Attr{Mode: sqlfs.TypeRegular | 0o444, Size: int64(len(path))}, nil
	}
	return sqlfs.Attr{}, syscall.ENOENT
}

func (s *changingSource) List(ctx context.Context, _ string) ([]sqlfs.Entry, error) {
	name := s.name.Load().(string)
	attr, err := s.Stat(ctx, name)
	return []sqlfs.Entry{{Name: name, Attr: attr}}, err
}

func (s *changingSource) Open(_ context.Context, path string) (wiring.SourceFile, error) {
	return struct {
		io.ReaderAt
		io.Closer
	}{strings.NewReader(path), io.NopCloser(nil)}, nil
}

func TestAttachedDirectoryIsNotCachedForLongAndBlocksNothingElse(t *testing.T) {
	source := &changingSource{stalled: make(chan struct{}), freed: make(chan struct{})}
	source.name.Store("first")
	store, err := lowlevel.FS.Open(filepath.Join(t.TempDir(), "workspace.db"),
		sqlfs.Options{Create: true}, func(wiring.Attachment) lowlevel.Source { return source }, nil)
	must(t, err)
	must(t, lowlevel.FS.Attach(store.FS(), "bucket", wiring.Attachment{URL: "s3://bucket"}))
	dir := mountView(t, store.FS(), mount.Options{AfterUnmount: store.Close})
	for _, name := range []string{"first", "second"} {
		source.name.Store(name)
		wantContent(t, os.ReadFile, dir+"/bucket/"+name, name)
		if got := names(t, dir+"/bucket"); got != "["+name+"]" {
			t.Error(got)
		}
		_, _ = os.Stat(dir + "/bucket/second")
	}
	if err := os.Remove(dir + "/bucket/second"); !errors.Is(err, syscall.EROFS) {
		t.Error(err)
	}
	done := make(chan error)
	go func() { _, err := os.Stat(dir + "/bucket/slow"); done <- err }()
	<-source.stalled
	written := errors.Join(os.WriteFile(dir+"/f", nil, 0o644), store.FS().WriteFile("f", []byte("new"), 0o644))
	content, err := os.ReadFile(dir + "/f")
	close(source.freed)
	<-done
	if string(content) != "new" {
		t.Errorf("%q, %v, %v", content, written, err)
	}
}
