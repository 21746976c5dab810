package system_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

func FuzzSplitStrings(f *testing.F) {
	shelltest.Fuzz(f, `env -S "echo $text"`, []string{
		`a "b\_c" '\'' ${HOME} #d`, `} ${ \`,
	})
}
