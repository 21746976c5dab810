package sqlfs

import (
	"cmp"
	"path"
	"syscall"
)

// move is a file's way from one name to another. An exchange has two.
type move struct {
	from, to *sight
	// isIgnored says that the host's git ignores it where it arrives.
	isIgnored bool
}

func (v layerView) rename(fromDir Ino, fromName string, toDir Ino, toName string, how RenameMode) error {
	from, fromErr := v.look(fromDir, fromName, true)
	to, toErr := v.look(toDir, toName, true)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	if err := v.checkRename(from, to, how); err != nil || to.shown != nil && to.shown.Ino == from.shown.Ino {
		return err
	}
	moves := []*move{{from: from, to: to}}
	if how == RenameExchange {
		moves = append(moves, &move{from: to, to: from})
	}
	for _, next := range moves {
		if err := v.prepare(next); err != nil {
			return err
		}
	}
	return v.view.write(func(t *transaction) error { return t.renameOverHost(moves, how) })
}

// checkRename refuses what it can before anything is copied, and what only the host's files stand in the way of.
func (v layerView) checkRename(from, to *sight, how RenameMode) error {
	switch {
	case from.shown == nil || how == RenameExchange && to.shown == nil:
		return syscall.ENOENT
	case to.shown == nil || how == RenameExchange:
		return nil
	case how == RenameNoReplace:
		return syscall.EEXIST
	case to.shown.Ino == from.shown.Ino:
		return nil
	case from.shown.Mode.IsDir() && !to.shown.Mode.IsDir():
		return syscall.ENOTDIR
	case !from.shown.Mode.IsDir() && to.shown.Mode.IsDir():
		return syscall.EISDIR
	}
	return v.checkEmpty(to.shown)
}

// prepare copies in what a move needs. That is a file, and a directory's files only if git will no
// longer ignore them: they are then the workspace's work, which an export must be able to carry.
func (v layerView) prepare(m *move) error {
	moved := m.from.shown
	m.isIgnored = v.ignores(m.to, moved.Mode.IsDir())
	if !moved.Mode.IsDir() {
		return v.copyIn(moved.Ino, nil, true)
	}
	if m.isIgnored || !m.from.dir.ignored && moved.marks&(markIgnored|markMirror) == 0 {
		return nil
	}
	_, err := v.copyTreeIn(moved.Ino, path.Join(m.to.dir.path, m.to.name))
	return err
}

func (t *transaction) renameOverHost(moves []*move, how RenameMode) error {
	from, fromErr := t.placeOf(moves[0].from)
	to, toErr := t.placeOf(moves[0].to)
	if err := cmp.Or(fromErr, toErr, t.reserveToRemove(moves[0].from)); err != nil {
		return err
	}
	nodes := []*inode{from.node, to.node}
	var formerMarks [2]marks
	for i, node := range nodes[:len(moves)] {
		if node == nil {
			return syscall.ENOENT
		}
		if !node.mode.IsDir() && node.has(markMirror) {
			return ErrRewound
		}
		formerMarks[i] = node.marks()
	}
	if err := t.rename(from, to, how); err != nil || from.node == to.node {
		return err
	}
	for i, next := range moves {
		t.markArrival(nodes[i], formerMarks[i], next)
	}
	if how != RenameExchange && isServed(moves[0].from.host) {
		t.whiteOut(from.dir, from.name)
	}
	return nil
}

// markArrival sees that a directory shows the same files of the host's as it did before a move.
func (t *transaction) markArrival(node *inode, former marks, m *move) {
	if m.isIgnored && !m.to.dir.ignored {
		node.mark(markIgnored)
	}
	if !node.mode.IsDir() || former&(markMoved|markOpaque) != 0 {
		return
	}
	if former&markMirror != 0 { // the host may have changed it since the mirror was made
		node.mode = m.from.shown.Mode
	}
	if isHostDir(m.from.host) {
		serial, _ := node.origin()
		t.setOrigin(node, serial, m.from.hostPath())
		node.unmark(markOpaque)
		node.mark(markMoved)
	} else if isHostDir(m.to.host) {
		node.mark(markOpaque)
	}
}
