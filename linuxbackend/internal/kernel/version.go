// Package kernel says which Linux is running, for the features that cannot be tried without harm.
package kernel

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// AtLeast reports whether the kernel has the given version or a later one.
func AtLeast(major, minor int) bool {
	var name unix.Utsname
	if unix.Uname(&name) != nil {
		return false
	}
	var hasMajor, hasMinor int
	if _, err := fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &hasMajor, &hasMinor); err != nil {
		return false
	}
	return hasMajor > major || (hasMajor == major && hasMinor >= minor)
}
