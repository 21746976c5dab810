package sqlfs

import (
	"bytes"
	"io/fs"
	"slices"
)

// A three-way merge needs a file's content as it was in the base. Such a text is saved as history
// saves a file, so it shares its chunks with the live one, under an owner that is no command's.
// Texts are only an aid: without one, a merge names a conflict. So they go when room is needed.

const textOwner int64 = 1

// A text's id stands in place of an inode number in its rows. It is textBit, then the number of the
// file that the text was taken from, then some bits of that file's change time.
const (
	textBit         = 1 << 61
	textVersionBits = 24
)

func textID(ino Ino, ctime int64) Ino {
	return textBit | ino<<textVersionBits | Ino(uint32(sealOf(ctime)))>>(32-textVersionBits)
}

func textOrigin(id Ino) Ino { return id &^ textBit >> textVersionBits }

// KeepTexts saves the content of each file as it was when it had those attributes, and returns the
// ids by which Text gives it back. An id is 0 if the file has changed since, or there is no room.
func (internals) KeepTexts(f *FS, files []Attr) (ids []uint64, err error) {
	const perOperation = 256
	view := internals{}.Unrecorded(f).Batched()
	for some := range slices.Chunk(files, perOperation) {
		err := view.write(func(t *transaction) error {
			for _, file := range some {
				ids = append(ids, uint64(t.keepText(file)))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return ids, view.Flush()
}

func (t *transaction) keepText(file Attr) Ino {
	if file.Ino.unstored() {
		return 0
	}
	node := t.storedInode(file.Ino)
	if node == nil || !node.mode.IsRegular() || node.ctime != file.Ctime.UnixNano() {
		return 0
	}
	t.flushBlock(node)
	if !t.fits(node.cost() + blockCount(node.size)*extentCost) {
		return 0
	}
	row := node.inodeRow
	row.id = textID(node.id, node.ctime)
	if t.saveInode(textOwner, &row, claimFull, stampGone) {
		t.keepExtents(textOwner, row.id, node)
		return row.id
	}
	if saved, _ := t.savedInode(textOwner, row.id); saved.ctime != node.ctime {
		return 0 // another version has this id
	}
	return row.id
}

// Text returns what KeepTexts saved, or fs.ErrNotExist if it has been deleted.
func (internals) Text(f *FS, id uint64) (text []byte, err error) {
	err = f.read(func(t *transaction) error {
		version := t.versionOf(pastOf(textOwner), Ino(id))
		if version == nil || version.Content == nil {
			return fs.ErrNotExist
		}
		text = version.Content
		return nil
	})
	return text, err
}

// dropOutdatedTexts deletes each text that its file no longer holds, since it may be a removed secret.
func (t *transaction) dropOutdatedTexts() {
	var outdated []savedInode
	sound := t.survives(func() {
		for row := range t.rows(selectSavedInodes, textOwner) {
			if text := (savedInode{inodeRow: scanInode(row)}); !t.isCurrent(text) {
				outdated = append(outdated, text)
			}
		}
	})
	if !sound {
		t.dropSaved(textOwner)
		return
	}
	for _, text := range outdated {
		for _, chunk := range t.numbers("SELECT chunk FROM saved_extents WHERE owner = ? AND inode = ?", textOwner, text.id) {
			t.referChunk(chunk, -1)
			t.charge(-extentCost)
		}
		t.charge(-text.cost())
		t.exec("DELETE FROM saved_extents WHERE owner = ? AND inode = ?", textOwner, text.id)
		t.exec("DELETE FROM saved_inodes WHERE owner = ? AND id = ?", textOwner, text.id)
	}
}

// isCurrent reports whether the file that a text was taken from still has a name, and that content.
func (t *transaction) isCurrent(text savedInode) bool {
	node := t.storedInode(textOrigin(text.id))
	if node == nil || node.links == 0 || node.size != text.size || !bytes.Equal(node.xattrs, text.xattrs) {
		return false
	}
	return node.ctime == text.ctime || bytes.Equal(t.readAll(node), t.versionOf(pastOf(textOwner), text.id).Content)
}
