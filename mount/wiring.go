package mount

import "github.com/computerfs/computerfs/internal/wiring"

// internals has the calls that serve a mount in another namespace: ServeSandbox and ServeCheckout.
type internals struct{}

// Internal is for this module's own packages. No other can call it.
func Internal(wiring.Key) internals { return internals{} }
