package binary_test

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/shelltest"
	"github.com/computerfs/computerfs/internal/storetest"
)

func FuzzLayoutsAndDumps(f *testing.F) {
	for _, seed := range []string{`"%_ax " 4/2 "%04x " "\n"`, "x1zdSf4", "10: 4142  AB", "aGk=", "MD5 (f) = 00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		store := storetest.New(t)
		if err := store.FS().WriteFile("f", []byte(text+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		_, stderr := shelltest.Run(t, store, `hexdump -f f f; od -t "$(<f)" f; xxd -r f g; base64 -d f; md5sum -c f`)
		if strings.Contains(stderr, "internal error") {
			t.Error(stderr)
		}
	})
}
