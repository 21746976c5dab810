package wiring

// Checkout describes the mount that `computerfs run` lays over a checkout, in a namespace of its own.
type Checkout struct {
	// Device is the FUSE descriptor, which the server takes over. Dir leads to the mount from here.
	Device int
	Dir    string
	// HostDir is the real checkout, which the serving process still sees. Root is its copy in the workspace.
	HostDir, Root string
	// OnChange is as in [Sandbox].
	OnChange func(paths func() []string)
}
