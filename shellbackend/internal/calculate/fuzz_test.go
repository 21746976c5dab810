package calculate_test

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/shelltest"
	"github.com/computerfs/computerfs/internal/storetest"
)

func FuzzPrograms(f *testing.F) {
	for _, seed := range []string{"define f(x) { auto a[]; return x^2 }; f(1.5)", "obase=20; for (;i<2;i++) -i/3", "( 1 + 2 ) : 3"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		store := storetest.New(t)
		if err := store.FS().WriteFile("f", []byte(text+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		_, stderr := shelltest.Run(t, store, `timeout 1 bc -l f; set -f; expr $(<f)`)
		if strings.Contains(stderr, "internal error") {
			t.Error(stderr)
		}
	})
}
