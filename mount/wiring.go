package mount

import "github.com/computerfs/computerfs/internal/wiring"

// internals has the call that the Linux backend needs: ServeSandbox, in sandbox_linux.go.
type internals struct{}

// Internal is for this module's own packages. No other can call it.
func Internal(wiring.Key) internals { return internals{} }
