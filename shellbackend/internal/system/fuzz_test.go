package system_test

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/shelltest"
	"github.com/computerfs/computerfs/internal/storetest"
	"github.com/computerfs/computerfs/internal/wording"
)

func FuzzSplitStringNeverPanics(f *testing.F) {
	f.Add(`a "b\_c" '\'' ${HOME} #d`)
	f.Add(`} ${ \`)
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "\x00") {
			t.Skip("no argument holds a NUL")
		}
		_, stderr := shelltest.Run(t, storetest.New(t), "env -S "+wording.Quote("echo "+text))
		if strings.Contains(stderr, "internal error") {
			t.Error(stderr)
		}
	})
}
