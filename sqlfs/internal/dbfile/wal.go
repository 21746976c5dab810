package dbfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
)

// SQLite's format of a WAL: https://sqlite.org/fileformat2.html#walformat
const (
	walHeaderSize   = 32
	walPageSizeAt   = 8
	walSaltsAt      = 16
	frameHeaderSize = 24
	frameCommitAt   = 4
	frameSaltsAt    = 8
	saltsSize       = 8
)

// wal is what a WAL says of the database that it belongs to.
type wal struct {
	info       fs.FileInfo
	hasCommits bool
	// labels has one for each version of the label's page, in order. Format 1 gives zero labels.
	labels []Label
}

// readWAL takes a missing WAL for an empty one. It verifies no checksum: SQLite ignores a torn
// frame and all after it, and labels from those can only name states that no file is in.
func readWAL(path string) (wal, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return wal{}, nil
	}
	if err != nil {
		return wal{}, err
	}
	defer file.Close()
	var found wal
	found.info, err = file.Stat()
	if err != nil || !found.info.Mode().IsRegular() {
		return wal{}, err
	}
	if err := found.scan(file); !errors.Is(err, io.EOF) {
		return found, err
	}
	return found, nil
}

func (w *wal) scan(file io.ReaderAt) error {
	var start [walHeaderSize]byte
	if _, err := file.ReadAt(start[:], 0); err != nil {
		return err
	}
	pageSize := int64(binary.BigEndian.Uint32(start[walPageSizeAt:]))
	salts := start[walSaltsAt:][:saltsSize]
	var frame [frameHeaderSize]byte
	var tail [labelTail]byte
	for offset := int64(walHeaderSize); ; offset += frameHeaderSize + pageSize {
		end := offset + frameHeaderSize + pageSize
		if pageSize == 0 || end > w.info.Size() {
			return nil
		}
		if _, err := file.ReadAt(frame[:], offset); err != nil {
			return err
		}
		if !bytes.Equal(frame[frameSaltsAt:][:saltsSize], salts) { // left from before the WAL started over
			return nil
		}
		if binary.BigEndian.Uint32(frame[frameCommitAt:]) != 0 {
			w.hasCommits = true
		}
		if binary.BigEndian.Uint32(frame[:]) != labelPage {
			continue
		}
		if _, err := file.ReadAt(tail[:], end-int64(labelTail)); err != nil {
			return err
		}
		w.labels = append(w.labels, DecodeLabel(tail[:]))
	}
}

// continues reports whether a file is in the state that the WAL starts from, or in one that a
// checkpoint of it leaves.
func (w wal) continues(file header) bool {
	return file.inWALMode && file.label.Stamp != 0 && slices.ContainsFunc(w.labels, func(label Label) bool {
		return label.Workspace == file.label.Workspace &&
			(label.Previous == file.label.Stamp || label.Stamp == file.label.Stamp)
	})
}

// mayContinue is continues, but gives a file with no label the benefit of the doubt.
func (w wal) mayContinue(file header) bool {
	switch {
	case !file.inWALMode:
		return false
	case file.label.Stamp != 0:
		return w.continues(file)
	case file.format == 1: // the WAL is of that format too, or starts with the upgrade
		return len(w.labels) == 0 || w.labels[0].Previous == 0
	}
	return true // the label's page is damaged, and the WAL may mend it
}

// workspace returns the number of the workspace that the WAL belongs to, or 0.
func (w wal) workspace() uint64 {
	for _, label := range w.labels {
		if label.Workspace != 0 {
			return label.Workspace
		}
	}
	return 0
}
