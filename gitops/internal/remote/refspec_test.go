package remote

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs/gitops/internal/refs"
)

func FuzzRefspec(f *testing.F) {
	for _, word := range []string{"+refs/heads/*:refs/remotes/o/*", ":gone", "^refs/x", "HEAD~2:a", "a:../b"} {
		f.Add(word, true)
		f.Add(word, false)
	}
	f.Fuzz(func(t *testing.T, word string, pushing bool) {
		spec, ok := parseRefspec(word, pushing)
		if ok && spec.destination != "" && !refs.ValidName(strings.Replace(spec.destination, "*", "x", 1)) {
			t.Errorf("%q may write to %q", word, spec.destination)
		}
	})
}
