package computerfs_test

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

func wantCannotUndo(t *testing.T, said string) {
	t.Helper()
	if strings.Count(said, "cannot be undone") != 1 {
		t.Errorf("it said %q", said)
	}
}

func TestAScriptThatCannotBeUndoneSaysSo(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, w *computerfs.Workspace) {
		ok(t, w.SetQuota(1_000_000))
		const overwrite = "head -c 600000 /dev/urandom > a"
		for _, script := range []string{overwrite, "ls"} {
			if result := exec(t, w, script); result.CannotUndo || result.Stderr != "" {
				t.Errorf("%s: %+v", script, result)
			}
		}
		result := exec(t, w, overwrite)
		if !result.CannotUndo || result.ExitCode != 0 {
			t.Errorf("%+v", result)
		}
		wantCannotUndo(t, result.Stderr)
	})
}

func TestAChangeThatCannotBeUndoneSaysSo(t *testing.T) {
	t.Parallel()
	w := open(t, computerfs.Options{})
	storetest.Crowd(t, w)
	result, err := w.Change(t.Context(), "remove", func(files *sqlfs.FS) error { return files.RemoveAll("links") })
	if err != nil || !result.CannotUndo {
		t.Errorf("cannot undo: %v, %v", result.CannotUndo, err)
	}
}

func TestAnInputThatCannotBeUndoneSaysSo(t *testing.T) {
	t.Parallel()
	w := open(t, computerfs.Options{})
	storetest.Crowd(t, w)
	var stderr strings.Builder
	session := w.NewSession(nil, nil, &stderr)
	_, err := session.Run(t.Context(), "echo new > f")
	ok(t, err)
	_, err = session.Close(t.Context())
	ok(t, err)
	wantCannotUndo(t, stderr.String())
}

func TestGitThatCannotBeUndoneSaysSo(t *testing.T) {
	t.Parallel()
	var warnings, stderr strings.Builder
	w := open(t, computerfs.Options{Warn: func(message string) { warnings.WriteString(message) }})
	storetest.Crowd(t, w)
	exec(t, w, "git init -q")
	_, err := w.ExecGit(t.Context(), computerfs.GitRequest{Args: []string{"clean", "-qfd"}, Stderr: &stderr})
	ok(t, err)
	wantCannotUndo(t, stderr.String())

	storetest.Crowd(t, w)
	_, err = w.Git().Run(t.Context(), "clean", "-qfd")
	ok(t, err)
	wantCannotUndo(t, warnings.String())
}
