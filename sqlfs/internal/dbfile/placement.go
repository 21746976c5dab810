package dbfile

import (
	"os"
	"syscall"
)

// oneMachineVariable is how an operator says that no other machine uses a shared disk.
const oneMachineVariable = "COMPUTERFS_ONE_MACHINE"

// checkPlacement refuses a file that others could reach without meeting its WAL and its locks.
func (f *File) checkPlacement() error {
	stat, err := f.descriptor.stat()
	if err != nil {
		return err
	}
	if stat.Nlink > 1 {
		return refuse(syscall.EMLINK, "the workspace file has %d names (hard links), and writes through one would be "+
			"lost to another: remove the others, and use a symbolic link or computerfs backup instead", stat.Nlink)
	}
	if isMountPoint(f.path) {
		return refuse(syscall.EXDEV, "the workspace file is mounted by itself, as by docker -v, so its latest "+
			"writes would not be seen outside: mount the directory that holds it instead")
	}
	setting := os.Getenv(oneMachineVariable)
	if setting != "" && setting != "0" && setting != "1" {
		return refuse(syscall.EINVAL, "%s must be 1 or 0, not %q", oneMachineVariable, setting)
	}
	if setting == "1" {
		return nil
	}
	if kind := f.sharedFilesystem(); kind != "" {
		return refuse(syscall.EREMOTE, "the workspace file is on a filesystem that other machines may share (%s), "+
			"where they would lose each other's writes: keep it on a local disk, or set %s=1 if only this "+
			"machine uses it, through one mount", kind, oneMachineVariable)
	}
	return nil
}
