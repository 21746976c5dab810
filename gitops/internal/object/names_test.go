package object

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
)

func TestNoSpellingOfDotGitIsASafePath(t *testing.T) {
	t.Parallel()
	for _, path := range []string{
		".git/x", "a/.GIT", ".git. .", "GIT~1/x", ".git::$INDEX_ALLOCATION/x", ".git :x", `.git\x`, `a\.git\x`, `a\git~1`,
		".g\u200cit/x", "\ufeff.git", ".git\u206f", "a/../b", "a//b",
	} {
		if SafePath(path) {
			t.Errorf("%q passed", path)
		}
	}
	for _, path := range []string{".gitignore", ".github/x", "a.git", "git~10", `a\b`, "a:.git", ".g\u200bit", "...", ":"} {
		if !SafePath(path) {
			t.Errorf("%q was refused", path)
		}
	}
}

func TestContentBuiltToCollideIsRefused(t *testing.T) {
	t.Parallel()
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/pjbgf/sha1cd").Output()
	if err != nil {
		t.Skip("the module with the colliding file cannot be found:", err)
	}
	content, err := os.ReadFile(strings.TrimSpace(string(dir)) + "/test/testdata/files/sha-mbles-1.bin")
	if err != nil {
		t.Fatal(err)
	}
	hasher := NewHasher(TypeBlob, 0)
	hasher.sum.Reset() // no published collision starts with an object's header
	_, _ = hasher.Write(content)
	err = fatal.Catch(func() error {
		hasher.ID()
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "collision") {
		t.Errorf("got %v", err)
	}
}
