// Package pythontest lets tests share the Python runtime that the user, or CI, has installed.
package pythontest

import (
	"context"
	"sync"
	"testing"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// Need returns the runtimes' folder, once a test binary can run Python from it.
func Need(t testing.TB) string {
	t.Helper()
	runtimes := computerfs.Runtimes{}
	if installed, err := runtimes.List(); err != nil || len(installed) == 0 {
		storetest.Lacks(t, "the Python runtime (computerfs runtime install python)")
	}
	if err := prepare(); err != nil {
		t.Fatal(err)
	}
	return runtimes.Path()
}

// prepare makes one build for all test binaries, beside the program's. wazero names its cache after its
// version, which a test binary does not know.
var prepare = sync.OnceValue(func() error {
	_, err := computerfs.Runtimes{}.Install(context.Background(), "python", "")
	return err
})
