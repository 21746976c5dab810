// Package version says which release this is.
package version

import "runtime/debug"

// release is a variable so that .ci/release can have the linker replace it.
var release = "0.1.0"

// String returns the release, and the commit that it was built from if that is known.
func String() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				return release + "+" + setting.Value[:min(len(setting.Value), 12)]
			}
		}
	}
	return release
}
