package binary_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

func FuzzLayoutsAndDumps(f *testing.F) {
	shelltest.Fuzz(f, `hexdump -f f f; od -t "$text" f; xxd -r f g; base64 -d f; md5sum -c f`, []string{
		`"%_ax " 4/2 "%04x " "\n"`, "x1zdSf4", "10: 4142  AB", "aGk=", "MD5 (f) = 00",
	})
}
