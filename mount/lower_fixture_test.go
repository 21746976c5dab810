//go:build linux

package mount_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/mount"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

// layered is a checkout on the host, and a workspace that has imported it.
type layered struct {
	t     *testing.T
	host  string
	store *sqlfs.Store
	// other is the workspace as another process has it.
	other *sqlfs.Store
}

// newLayered imports a checkout that a script has filled. The import is command 1.
func newLayered(t *testing.T, script string) *layered {
	t.Helper()
	storetest.NeedFUSE(t)
	l := &layered{t: t, host: t.TempDir(), store: storetest.New(t)}
	l.other = storetest.Open(t, l.store.Path())
	bash(t, l.host, "mkdir -p .git/objects .git/refs; echo 'ref: refs/heads/main' >.git/HEAD\n"+script)
	l.importAgain(transfer.Options{})
	return l
}

func (l *layered) importAgain(options transfer.Options) {
	l.t.Helper()
	command := lowlevel.FS.Record(l.store.FS(), sqlfs.Invocation{Script: "import"}, nil)
	_, err := transfer.Import(l.t.Context(), command.FS(), l.host, "/workspace", options)
	must(l.t, err)
	_, err = command.Finish(0)
	must(l.t, err)
}

// serve mounts a view with a new layer, as each run does.
func (l *layered) serve(view *sqlfs.FS) (dir string, unmount func()) {
	l.t.Helper()
	view, release, err := transfer.WithIgnored(view, l.host, "/workspace")
	must(l.t, err)
	dir = l.t.TempDir()
	server, err := mount.Mount(view, dir, mount.Options{AfterUnmount: release})
	must(l.t, err)
	unmount = func() {
		if err := server.Unmount(); err != nil {
			l.t.Error(err, server.Detach())
		}
	}
	l.t.Cleanup(unmount)
	return dir, unmount
}

// mounted returns a mount that lasts until the test ends, and whose writes are no command.
func (l *layered) mounted() string {
	dir, _ := l.serve(l.store.FS())
	return dir
}

// command makes all that use does in a mount one command.
func (l *layered) command(use func(dir string)) sqlfs.Command {
	l.t.Helper()
	command := lowlevel.FS.Record(l.store.FS(), sqlfs.Invocation{Script: "run"}, nil)
	dir, unmount := l.serve(command.FS())
	use(dir)
	unmount()
	logged, err := command.Finish(0)
	must(l.t, err)
	return logged
}

func (l *layered) run(script string) sqlfs.Command {
	l.t.Helper()
	return l.command(func(dir string) { bash(l.t, dir, script) })
}

func (l *layered) undo(id int64) sqlfs.Command {
	l.t.Helper()
	logged, err := l.other.Undo(l.t.Context(), id, false)
	must(l.t, err)
	return logged
}

// storedPaths lists what a view with no layer has, outside .git.
func storedPaths(t *testing.T, files *sqlfs.FS, dir string) (paths []string) {
	t.Helper()
	entries, err := files.ReadDir("/workspace/" + dir)
	must(t, err)
	for _, entry := range entries {
		if entry.Name == ".git" {
			continue
		}
		paths = append(paths, filepath.Join(dir, entry.Name))
		if entry.Mode.IsDir() {
			paths = append(paths, storedPaths(t, files, filepath.Join(dir, entry.Name))...)
		}
	}
	return paths
}

// fingerprint describes a tree of the host in such a way that any write to it shows.
func fingerprint(t *testing.T, root string) string {
	var text strings.Builder
	must(t, filepath.WalkDir(root, func(name string, _ fs.DirEntry, err error) error {
		var stat unix.Stat_t
		if err == nil {
			err = unix.Lstat(name, &stat)
		}
		fmt.Fprintln(&text, name, stat.Ino, stat.Mode, stat.Size, stat.Nlink, stat.Mtim, stat.Ctim)
		return err
	}))
	return text.String()
}

// holdsBytes reports whether any page of a workspace, in use or free, has a text.
func holdsBytes(t *testing.T, path, text string) bool {
	t.Helper()
	// Another process reads it: closing the file here would drop SQLite's locks.
	script := fmt.Sprintf(`cat %q* | grep -ac %q || true`, path, text)
	return bash(t, os.TempDir(), script) != "0\n"
}

func wantText(t *testing.T, what string, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Fatalf("%s:\n got %s\nwant %s", what, text, want)
	}
}

func diffOf(ctx context.Context, store *sqlfs.Store, id int64) (lines []string, err error) {
	show := func(version *sqlfs.Version) string {
		switch {
		case version == nil:
			return "-"
		case version.OnHost:
			return "host"
		}
		return fmt.Sprintf("%q", version.Content)
	}
	_, err = store.DiffCommand(ctx, id, func(found sqlfs.Difference) error {
		lines = append(lines, strings.TrimPrefix(found.Path, "/workspace/")+" "+show(found.Before)+" "+show(found.After))
		return nil
	})
	return lines, err
}
