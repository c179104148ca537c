// Package buildinfo says which Curfew this is.
package buildinfo

import "runtime/debug"

// release is set by the linker for a release archive.
var release string

// Version is the release, or the module version that the go command stamped.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "0.0.0-dev"
}
