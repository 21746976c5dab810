package mount

import (
	"fmt"
	"os"
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	installHint          = "mounting needs FUSE: install macFUSE"
	platformCapabilities = 0
	openDirStatus        = fuse.OK
)

func connect(files *fileSystem, dir string, options Options) (kernel, error) {
	protocol := protocolOptions()
	protocol.FsName = tableSource(lowlevel.FS.StorePath(files.view), options.Root)
	protocol.Options = options.kernelOptions()
	connection, err := fuse.NewServer(files, dir, protocol)
	if err != nil {
		return nil, fmt.Errorf("%s (%s)", strings.TrimSpace(err.Error()), installHint)
	}
	return connection, nil
}

func awaitReady(connection kernel, _ string) error { return connection.(*fuse.Server).WaitMount() }

// startWatchdog has no way here to abort a connection.
func startWatchdog(string) (stop func()) { return func() {} }

func disconnect(dir string, evenIfBusy bool) error {
	if evenIfBusy {
		return unix.Unmount(dir, unix.MNT_FORCE)
	}
	return unix.Unmount(dir, 0)
}

func onFUSE(name string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(name, &stat) == nil && isFUSE(&stat)
}

func isFUSE(stat *unix.Statfs_t) bool {
	return strings.Contains(unix.ByteSliceToString(stat.Fstypename[:]), "fuse")
}

func mountTable() []Location {
	// With no table, nothing is known to be mounted.
	count, _ := unix.Getfsstat(nil, unix.MNT_NOWAIT)
	stats := make([]unix.Statfs_t, max(count, 0))
	_, _ = unix.Getfsstat(stats, unix.MNT_NOWAIT)
	table := make([]Location, len(stats))
	for i, stat := range stats {
		source, root := parseTableSource(unix.ByteSliceToString(stat.Mntfromname[:]))
		table[i] = Location{
			Source: source, Root: root, Dir: unix.ByteSliceToString(stat.Mntonname[:]),
			ReadOnly: stat.Flags&unix.MNT_RDONLY != 0,
			// The table has no subtype here, but few filesystems name a file as their device.
			ours: isFUSE(&stat) && strings.HasPrefix(source, "/"), mine: int(stat.Owner) == os.Geteuid(),
		}
	}
	return table
}

// The kernel clears set-id bits and places appends itself.
func openClearsSetID(*fuse.OpenIn) bool { return false }
func writeAppends(*fuse.WriteIn) bool   { return false }

func xattrMode(in *fuse.SetXAttrIn) wiring.XattrMode {
	switch {
	case in.Flags&unix.XATTR_CREATE != 0:
		return wiring.XattrCreate
	case in.Flags&unix.XATTR_REPLACE != 0:
		return wiring.XattrReplace
	}
	return wiring.XattrAny
}

func renameMode(in *fuse.RenameIn) sqlfs.RenameMode {
	switch {
	case in.Flags&unix.RENAME_EXCL != 0:
		return sqlfs.RenameNoReplace
	case in.Flags&unix.RENAME_SWAP != 0:
		return sqlfs.RenameExchange
	}
	return sqlfs.RenameReplace
}

// tellCaller does nothing: macOS gives no way to another process's standard error.
func tellCaller(uint32, uint32, string) {}
