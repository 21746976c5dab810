package find_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

func FuzzExpressionsAndItems(f *testing.F) {
	shelltest.Fuzz(f, `set -f; xargs -L2 < f; find . $text`, []string{
		`( -name a -o ! -size +1k ) , -printf %-5p%T@\n`, `-newermt @1 -perm /u+x -exec echo {} +`, `-printf %T "a\`,
	})
}
