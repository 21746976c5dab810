package wiring

// Sandbox describes a mount that a machine has made as its root, in a user namespace of its own.
type Sandbox struct {
	// Device is the FUSE descriptor, which the server takes over. Dir leads to the mount from here.
	Device int
	Dir    string
	// User is the machine's only user and group, who owns every file.
	User  uint32
	Fixed []FixedName
	// Isolated reports whether the machine has stopped seeing the host. Until then no stored symbolic
	// link can be read, so that none leads the program that builds it to a host file.
	Isolated func() bool
	// ProcDir returns a path to the machine's /proc.
	ProcDir func() string
	// OnChange is called when others have changed files. If it wants their paths, it asks before it
	// returns. It must not wait for the machine.
	OnChange func(paths func() []string)
}

// NoticeTime is the time of modification, in nanoseconds, that a machine sets on a file only to raise
// inotify's event. The mount does not store it.
const NoticeTime = 1_234_567_891

// FixedName is a mount point or a symbolic link that a machine's mount shows and does not store. It
// hides whatever the workspace has at its path.
type FixedName struct {
	Path  string
	IsDir bool
	// Target makes it a symbolic link.
	Target string
}
