package find_test

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/shelltest"
	"github.com/computerfs/computerfs/internal/storetest"
	"github.com/computerfs/computerfs/internal/wording"
)

// FuzzNoInputPanics reads its text both as find's expression and as the input of xargs.
func FuzzNoInputPanics(f *testing.F) {
	f.Add(`( -name a -o ! -size +1k ) , -printf %-5p%T@\n`)
	f.Add(`-newermt @1 -perm /u+x -exec echo {} +`)
	f.Add(`-printf %T "a\`)
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "\x00") {
			t.Skip("no argument holds a NUL")
		}
		script := "set -f; text=" + wording.Quote(text) + `; find . $text; xargs -L2 <<< "$text"`
		if _, stderr := shelltest.Run(t, storetest.New(t), script); strings.Contains(stderr, "internal error") {
			t.Error(stderr)
		}
	})
}
