package sqlfs

import "syscall"

// An undo or a restore changes a file in place, so that its hard links, its readers and the history
// of earlier commands still lead to it. A program that has the file open may then be left with an
// offset past its end, and a write there would fill the gap with NULs.
//
// So the inode counts its rewinds: the times that an undo or a restore has changed its length. A File
// that was opened before the latest one never writes past the end.

// oneRewind is the unit of that count, which is the high half of an inode's generation. The kernel is
// shown only the low half, since it fails every open descriptor of a file whose generation changes.
const oneRewind = 1 << 32

func (r *inodeRow) rewinds() int64 { return r.generation / oneRewind }

// ErrRewound refuses a write that would leave a gap in a file which an undo or a restore has changed
// since it was opened.
var ErrRewound error = &Failure{
	syscall.ESTALE, "an undo or a restore has changed the file's length since it was opened: open it again",
}

// placement says where a write goes.
type placement int

const (
	atOffset placement = iota
	atEnd
	// inSequence is atOffset, but a write that follows on from the last one goes at the end if a
	// rewind has left its offset past it.
	inSequence
	// inSequenceByCaller is inSequence for a caller that cannot be told where the write landed,
	// and so goes on counting from its own offset.
	inSequenceByCaller
)

// wouldLeaveGap reports whether a rewind has left an offset past the end of the file.
func (f *File) wouldLeaveGap(node *inode, offset int64) bool {
	return offset > node.size && node.rewinds() != f.rewinds
}

// place returns the offset at which a write lands.
func (f *File) place(node *inode, offset int64, how placement) (int64, error) {
	switch {
	case how == atEnd:
		return node.size, nil
	case !f.wouldLeaveGap(node, offset):
		return offset, nil
	case how != atOffset && offset == f.reached:
		return node.size, nil
	}
	return 0, ErrRewound
}

// WriteOn is Write for a caller that keeps the offset itself, as the kernel does. If an undo or a
// restore has made the file shorter, a write that follows on from the last one goes at the end.
// The caller must therefore not cache p as the content at that offset.
func (internals) WriteOn(f *File, p []byte, offset int64) (int, error) {
	if _, err := f.write(p, offset, inSequenceByCaller); err != nil {
		return 0, err
	}
	return len(p), nil
}
