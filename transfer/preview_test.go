package transfer_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

// imported returns a workspace whose /workspace/app has come from a new directory of the host, as command 1.
func imported(t *testing.T, contents map[string]string) (*computerfs.Workspace, transfer.Pair) {
	host, err := filepath.EvalSymlinks(t.TempDir())
	ok(t, err, os.Mkdir(host+"/src", 0o755))
	for name, content := range contents {
		ok(t, os.WriteFile(host+"/"+name, []byte(content), 0o644))
	}
	w, err := computerfs.Open(t.TempDir()+"/w.db", nil)
	ok(t, err)
	t.Cleanup(func() { ok(t, w.Close()) })
	_, err = w.Change(t.Context(), "import", func(files *sqlfs.FS) error {
		_, err := transfer.Import(t.Context(), files, host, "app", transfer.Options{})
		return err
	})
	ok(t, err)
	return w, transfer.Pair{Path: "/workspace/app", HostPath: host}
}

func TestPairsAreTheWholeDirectoriesThatHaveABase(t *testing.T) {
	w, pair := imported(t, map[string]string{"src/a": "a\n"})
	want := func(want ...transfer.Pair) {
		t.Helper()
		got, err := transfer.Pairs(t.Context(), w.FS())
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("the pairs are %v (%v), not %v", got, err, want)
		}
	}
	want(pair)
	undo, err := w.Undo(t.Context(), 1, false)
	ok(t, err)
	want()
	_, err = w.Undo(t.Context(), undo.ID, false)
	ok(t, err)
	_, part := transfer.Export(t.Context(), w.FS(), "app/src", pair.HostPath+"/src", transfer.Options{})
	_, file := transfer.Export(t.Context(), w.FS(), "app/src/a", t.TempDir()+"/a", transfer.Options{})
	_, dry := transfer.Export(t.Context(), w.FS(), "app", t.TempDir(), transfer.Options{DryRun: true})
	ok(t, part, file, dry)
	want(pair)
}

func TestAPreviewShowsWhatTheHostWouldHave(t *testing.T) {
	w, pair := imported(t, map[string]string{
		"both": "1\n2\n3\n4\n", "clash": "old\n", "gone": "gone\n", "moved": "moved\n", "run": "run\n",
	})
	_, err := w.Exec(t.Context(), computerfs.Request{
		Script: "cd app; sed -i s/1/one/ both; echo ours >clash; rm gone; mv moved src/; chmod +x run; echo new >new",
	})
	ok(t, err, os.WriteFile(pair.HostPath+"/both", []byte("1\n2\n3\nfour\n"), 0o644),
		os.WriteFile(pair.HostPath+"/clash", []byte("theirs\n"), 0o644))
	preview, err := transfer.PreviewExport(t.Context(), w.FS(), pair, nil)
	ok(t, err)
	show := func(version *sqlfs.Version) string {
		if version == nil {
			return "none"
		}
		return fmt.Sprintf("%o %q", version.Mode.Perm(), version.Content)
	}
	var got []string
	for _, file := range preview.Files {
		before, after, err := file.Load(t.Context(), w.FS())
		ok(t, err)
		got = append(got, fmt.Sprint(file.Kind, " ", file.Path, ": ", show(before), " to ", show(after)))
	}
	want := []string{
		`merged both: 644 "1\n2\n3\nfour\n" to 644 "one\n2\n3\nfour\n"`,
		`modified clash: 644 "theirs\n" to 644 "ours\n"`,
		`deleted gone: 644 "gone\n" to none`,
		`added new: none to 644 "new\n"`,
		`modified run: 644 "run\n" to 755 "run\n"`,
		`renamed src/moved: 644 "moved\n" to 644 "moved\n"`,
	}
	if !slices.Equal(got, want) || len(preview.Conflicts) != 1 || preview.Conflicts[0].Path != "clash" {
		t.Errorf("the preview has %q, and the conflicts %v", got, preview.Conflicts)
	}

	ok(t, w.FS().Rename("app", "other"), w.FS().Symlink("other", "app"))
	if _, err := transfer.PreviewExport(t.Context(), w.FS(), pair, nil); err == nil {
		t.Error("a symlink in the pair's place was followed")
	}
}

func TestAPreviewedExportWritesNoLaterVersion(t *testing.T) {
	large := strings.Repeat("seen\n", 1<<20)
	for name, test := range map[string]struct {
		seen, changed string
		// after is how many bytes are copied before the change, or -1 if it comes before the export.
		after int64
	}{
		"a file changes first":       {"seen\n", "app/b", -1},
		"a file appears first":       {"seen\n", "app/new", -1},
		"a file changes in its turn": {"seen\n", "app/b", 0},
		"a file changes in the copy": {large, "app/b", 100},
	} {
		t.Run(name, func(t *testing.T) {
			w, pair := imported(t, map[string]string{"a": "old\n", "b": "old\n"})
			files := w.FS()
			ok(t, files.WriteFile("app/a", []byte("seen\n"), 0o644), files.WriteFile("app/b", []byte(test.seen), 0o644))
			preview, err := transfer.PreviewExport(t.Context(), files, pair, nil)
			ok(t, err)
			change := sync.OnceFunc(func() { ok(t, files.WriteFile(test.changed, []byte(large+"unseen\n"), 0o644)) })
			if test.after < 0 {
				change()
			}
			options := transfer.Options{Progress: func(totals transfer.Totals) {
				if totals.Bytes > test.after {
					change()
				}
			}}
			_, err = transfer.ExportPreviewed(t.Context(), files, pair, preview, options)
			if _, stopped := errors.AsType[*transfer.ChangedError](err); !stopped {
				t.Errorf("the export ended with %v", err)
			}
			content, _ := os.ReadFile(pair.HostPath + "/b")
			names, _ := os.ReadDir(pair.HostPath)
			if string(content) != "old\n" || len(names) != 3 {
				t.Errorf("the host has %v, and b has %.20q", names, content)
			}
		})
	}
}
