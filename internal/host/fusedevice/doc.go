// Package fusedevice carries requests between Linux's FUSE device and a go-fuse filesystem.
//
// It stands in for go-fuse's own server, whose threads sleep in the kernel between requests. Waking
// one costs more than most requests do, and a program's next request usually follows within
// microseconds. So here one reader answers request after request, and waits a moment before it sleeps.
//
// Waking the caller on another core is dearer still. Where the process has the permission, a busy
// caller is answered on its own core: see companion_linux.go.
package fusedevice
