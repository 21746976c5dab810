package sed_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

func FuzzScripts(f *testing.F) {
	shelltest.Fuzz(f, `sed -E -f f <<< $'a b\n\né c'`, []string{
		`1h; 2,/c/{ G; s/(.) (.)/\U\2\E&/2gp; y/ab/éd/ }`, ":a; $!{N; ba}; l 5; D", "0~2a text\n$r f\n/é/I,+1w g",
	})
}
