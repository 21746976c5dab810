package replica

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/benbjohnson/litestream"
	"github.com/superfly/ltx"

	"github.com/computerfs/computerfs/internal/host/sidefile"
)

// localCopy is the path of a workspace's file on this server.
type localCopy string

func (c localCopy) path() string { return string(c) }
func (c localCopy) wal() string  { return c.path() + "-wal" }

// inState names something in the directory that marks the file as a replica's copy.
func (c localCopy) inState(name string) string {
	return filepath.Join(filepath.Dir(c.path()), "."+filepath.Base(c.path())+"-replica", name)
}

func (c localCopy) scratch() string { return c.inState("scratch") }

// mayExist takes a path that cannot be looked at for one that exists, so that no doubt costs a file.
func mayExist(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// stamp describes the file at rest. It is empty if the file is missing or in use.
func (c localCopy) stamp() string {
	info, err := os.Stat(c.path())
	if err != nil || mayExist(c.wal()) {
		return ""
	}
	return fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
}

// handedBack returns the lease's nonce and the file's stamp, as they were at the hand-back.
func (c localCopy) handedBack() (nonce, stamp string) {
	saved, _ := os.ReadFile(c.inState("handed-back")) // without it the file is restored
	nonce, stamp, _ = strings.Cut(string(saved), " ")
	return nonce, stamp
}

// isCurrent reports whether neither the file nor the lease has changed since the hand-back.
func (c localCopy) isCurrent(found record) bool {
	nonce, stamp := c.handedBack()
	return nonce == found.Nonce && stamp != "" && stamp == c.stamp()
}

func (c localCopy) markCurrent(released record) error {
	return os.WriteFile(c.inState("handed-back"), []byte(released.Nonce+" "+c.stamp()), 0o600)
}

// hasWorkspace reports whether there is a workspace: in the bucket, or in a file that is yet to be uploaded.
func (c localCopy) hasWorkspace(found record) bool {
	return found.Prefix != 0 || !found.isKnown() && mayExist(c.path())
}

// isOnlyACopy reports whether the file has been written by replication alone.
func (c localCopy) isOnlyACopy() bool {
	_, stamp := c.handedBack()
	return mayExist(c.inState("")) && (stamp == "" || stamp == c.stamp())
}

// setAside renames a file that a restore would replace, if it has been written outside replication.
func (c localCopy) setAside(logger *slog.Logger) error {
	if !mayExist(c.path()) || c.isOnlyACopy() {
		return nil
	}
	newPath := fmt.Sprintf("%s.unreplicated-%d", c.path(), time.Now().Unix())
	if err := os.Rename(c.path(), newPath); err != nil {
		return err
	}
	logger.Warn("the local file was written outside replication, so it has been renamed", "path", newPath)
	if mayExist(c.wal()) {
		return os.Rename(c.wal(), newPath+"-wal")
	}
	return nil
}

// discard frees the name, and loses nothing that was written outside replication.
func (c localCopy) discard(logger *slog.Logger) error {
	if err := c.setAside(logger); err != nil {
		return err
	}
	return c.remove()
}

// remove takes the mark of a copy last, so that a crash leaves no file that seems to be none.
func (c localCopy) remove() error {
	if err := sidefile.RemoveWorkspace(c.path()); err != nil {
		return err
	}
	return c.disown()
}

// disown marks whatever now has the path as no copy of the replica, so that a restore sets it aside.
func (c localCopy) disown() error { return os.RemoveAll(c.inState("")) }

// prepare forgets the hand-back, and leaves an empty scratch directory.
func (c localCopy) prepare() error {
	return errors.Join(os.RemoveAll(c.inState("handed-back")), os.RemoveAll(c.scratch()), os.MkdirAll(c.scratch(), 0o700))
}

// replace moves a restored file into place.
func (c localCopy) replace(restored string) error {
	if err := sidefile.RemoveWorkspace(c.path()); err != nil {
		return err
	}
	return os.Rename(restored, c.path())
}

// foldWAL makes the workspace one file, with the same pages. Litestream leaves the WAL behind, and
// opening the file as a workspace might write to it.
func (c localCopy) foldWAL() error {
	db, err := sql.Open("sqlite", c.path())
	if err != nil {
		return err
	}
	_, err = db.Exec("PRAGMA schema_version")
	return errors.Join(err, db.Close())
}

// resumeAt tells Litestream that the replica, at a position, is the file without its WAL, so that
// it uploads the WAL alone. It learns where it stands from its latest local file: this one has no
// pages, and ends where the WAL begins. With allPages it fits no WAL, so Litestream uploads them all.
func (c localCopy) resumeAt(db *litestream.DB, position ltx.TXID, size int64, allPages bool) error {
	wal, err := os.Open(c.wal())
	if err != nil {
		return err
	}
	defer wal.Close()
	var header struct{ Magic, Version, PageSize, Restarts, Salt1, Salt2 uint32 }
	if err := binary.Read(wal, binary.BigEndian, &header); err != nil {
		return err
	}
	if allPages || header.Restarts != 0 { // after a restart, commits have left the WAL
		header.Salt1--
	}
	if err := os.MkdirAll(db.LTXLevelDir(0), 0o700); err != nil {
		return err
	}
	file, err := os.Create(db.LTXPath(0, position, position))
	if err != nil {
		return err
	}
	return errors.Join(encodeEmpty(file, ltx.Header{
		Version: ltx.Version, Flags: ltx.HeaderFlagNoChecksum, MinTXID: position, MaxTXID: position,
		PageSize: header.PageSize, Commit: uint32(size / int64(header.PageSize)),
		WALOffset: litestream.WALHeaderSize, WALSalt1: header.Salt1, WALSalt2: header.Salt2,
	}), file.Close())
}

func encodeEmpty(file io.Writer, header ltx.Header) error {
	encoder, err := ltx.NewEncoder(file)
	if err != nil {
		return err
	}
	if err := encoder.EncodeHeader(header); err != nil {
		return err
	}
	return encoder.Close()
}
