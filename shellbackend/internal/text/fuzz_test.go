package text_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

func FuzzArguments(f *testing.F) {
	shelltest.Fuzz(f, `cut -f "$text" f; sort -k "$text" f; tr -- "$text" "$text" < f; seq -f "$text" 1
		numfmt --format "$text" 1; numfmt --from=auto --to=si < f; expand -t "$text" f; join -o "$text" f f`, []string{
		"1,3-", "2.1b,3nr", `[:alpha:]a-z[x*3]\101`, "%08.2f", "2,+4", "0,1.2",
	})
}
