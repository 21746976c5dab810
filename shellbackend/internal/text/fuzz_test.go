package text_test

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/shelltest"
	"github.com/computerfs/computerfs/internal/storetest"
)

func FuzzArguments(f *testing.F) {
	for _, seed := range []string{"1,3-", "2.1b,3nr", `[:alpha:]a-z[x*3]\101`, "%08.2f", "2,+4", "0,1.2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		store := storetest.New(t)
		if err := store.FS().WriteFile("f", []byte(text+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		_, stderr := shelltest.Run(t, store, `a=$(<f); cut -f "$a" f; sort -k "$a" f; tr -- "$a" "$a" < f
			seq -f "$a" 1; numfmt --format "$a" 1; numfmt --from=auto --to=si < f; expand -t "$a" f; join -o "$a" f f`)
		if strings.Contains(stderr, "internal error") {
			t.Error(stderr)
		}
	})
}
