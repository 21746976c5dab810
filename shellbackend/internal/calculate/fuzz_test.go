package calculate_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

func FuzzPrograms(f *testing.F) {
	shelltest.Fuzz(f, `set -f; expr $text; bc -l <<< "$text"`, []string{
		"define f(x) { auto a[]; return x^2 }; f(1.5)", "obase=20; for (;i<2;i++) -i/3", "( 1 + 2 ) : 3",
	})
}
