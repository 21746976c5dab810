package dbfile

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
)

// These are part of the stored format.
const (
	// ApplicationID is "CFS1".
	ApplicationID = 0x43465331
	// FormatVersion is the latest format.
	FormatVersion = 2
	PageSize      = 8192

	// labelPage holds the one row of the first table. The label is that row's last column, and so
	// the page's last bytes, where it can be read without SQLite.
	labelPage = 3
	// labelMark ends a label.
	labelMark = "CFSL"
	// labelTail is the length of all that follows the path: its length, four numbers and the mark.
	labelTail = 2 + 4*8 + len(labelMark)
	// randomStampBits tell apart two copies that have each made as many commits.
	randomStampBits = 24
)

// Label says which state of which workspace a database holds.
type Label struct {
	// Workspace is random. A plain copy of the file keeps it, and a backup or a fork gets another.
	Workspace uint64
	// Stamp names the state, and grows with each commit. Previous names the state before, or is 0.
	Stamp, Previous uint64
	// Home is the path by which the commit was made, and Inode the number of the file there.
	Home  string
	Inode uint64
}

// NextLabel returns the label of a commit to the state that has the given one. The zero label starts
// a new workspace. The caller holds the write lock.
func (f *File) NextLabel(current Label) Label {
	next := Label{Workspace: current.Workspace, Previous: current.Stamp, Home: f.path, Inode: f.descriptor.inode}
	if next.Workspace == 0 {
		next.Workspace = rand.Uint64() | 1
	}
	latest := &f.Side.Users.Latest // it is ahead if a commit has failed
	commits := max(current.Stamp, latest.Load())>>randomStampBits + 1
	next.Stamp = commits<<randomStampBits | rand.Uint64N(1<<randomStampBits)
	latest.Store(next.Stamp)
	return next
}

// IsHome reports whether the file itself, without its WAL, says where that WAL is.
func (f *File) IsHome() bool {
	label := f.descriptor.header().label
	return label.Home == f.path && label.Inode == f.descriptor.inode
}

// Encode returns the label as it is stored.
func (l Label) Encode() []byte {
	encoded := append(make([]byte, 0, len(l.Home)+labelTail), l.Home...)
	encoded = binary.BigEndian.AppendUint16(encoded, uint16(len(l.Home)))
	for _, number := range [...]uint64{l.Inode, l.Workspace, l.Previous, l.Stamp} {
		encoded = binary.BigEndian.AppendUint64(encoded, number)
	}
	return append(encoded, labelMark...)
}

// DecodeLabel returns the label at the end of some bytes, or the zero label. Its Home is empty if
// they are too few to hold it.
func DecodeLabel(encoded []byte) Label {
	if len(encoded) < labelTail || !bytes.HasSuffix(encoded, []byte(labelMark)) {
		return Label{}
	}
	before, tail := encoded[:len(encoded)-labelTail], encoded[len(encoded)-labelTail:]
	label := Label{
		Inode:     binary.BigEndian.Uint64(tail[2:]),
		Workspace: binary.BigEndian.Uint64(tail[10:]),
		Previous:  binary.BigEndian.Uint64(tail[18:]),
		Stamp:     binary.BigEndian.Uint64(tail[26:]),
	}
	if length := int(binary.BigEndian.Uint16(tail)); length <= len(before) {
		label.Home = string(before[len(before)-length:])
	}
	return label
}

// header is what the first pages of a file say, without its WAL.
type header struct {
	empty       bool
	isWorkspace bool
	// inWALMode is false for the product of VACUUM INTO, whose pages are not its source's.
	inWALMode bool
	format    uint32
	label     Label
}

// header takes a page that cannot be read for one of zeros. SQLite then reports the cause.
func (d *descriptor) header() header {
	const readVersionAt, userVersionAt, applicationIDAt, walVersion = 19, 60, 68, 2
	first := make([]byte, 100)
	count, _ := d.ReadAt(first, 0)
	page := make([]byte, PageSize)
	_, _ = d.ReadAt(page, (labelPage-1)*PageSize)
	return header{
		empty:       count == 0 && d.isEmpty(),
		isWorkspace: binary.BigEndian.Uint32(first[applicationIDAt:]) == ApplicationID,
		inWALMode:   first[readVersionAt] == walVersion,
		format:      binary.BigEndian.Uint32(first[userVersionAt:]),
		label:       DecodeLabel(page),
	}
}

func (d *descriptor) isEmpty() bool {
	stat, err := d.stat()
	return err == nil && stat.Size == 0
}

// stamp returns the file's label without its Home, in one short read.
func (d *descriptor) stamp() Label {
	var tail [labelTail]byte
	_, _ = d.ReadAt(tail[:], labelPage*PageSize-int64(labelTail)) // as in header
	return DecodeLabel(tail[:])
}
