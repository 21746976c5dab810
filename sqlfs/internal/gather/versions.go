package gather

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
)

const ownModule = "github.com/computerfs/computerfs"

// testedVersions are those of the libraries whose internals this layer relies on.
//
// To move to another, check that it still passes a Go function as the pointer that [pointerTo] makes,
// that the methods replaced in [open] have the same signatures, and that SQLite still writes a WAL
// frame as a header and then a page. Then change it here, and run the tests of sqlfs/... and e2e.
var testedVersions = map[string]string{
	"modernc.org/libc":   "v1.80.1",
	"modernc.org/sqlite": "v1.64.0",
}

// Disabled makes connections that are opened from then on do without the layer. It is for tests.
var Disabled atomic.Bool

// builtAsTested is worked out at the first opening, so it costs nothing at start-up.
var builtAsTested = sync.OnceValue(func() bool {
	build, known := debug.ReadBuildInfo()
	return known && isTested(build)
})

// isTested reports whether a build is known to have the tested version of each library.
func isTested(build *debug.BuildInfo) bool {
	if len(build.Deps) == 0 {
		// A test binary may list no dependencies. This module's own have those of its go.mod, which a
		// test compares with testedVersions.
		return build.Main.Path == ownModule
	}
	matches := 0
	for _, module := range build.Deps {
		tested, reliedOn := testedVersions[module.Path]
		if !reliedOn {
			continue
		}
		linked := module
		if module.Replace != nil {
			linked = module.Replace
		}
		if linked.Path == module.Path && linked.Version == tested {
			matches++
		}
	}
	return matches == len(testedVersions)
}
