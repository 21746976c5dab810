package transfer

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/base"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// record adds what has been done to the base in memory.
func (j *job) record() error {
	done := slices.DeleteFunc(j.settled, func(s *spot) bool {
		return s.step != nil && !s.step.done && !s.step.cancelled
	})
	nodes := make([]base.Node, len(done))
	var texts textKeeper
	for i, s := range done {
		if s.outcome == restamped || s.outcome == agreed {
			if err := j.describe(s, &nodes[i], &texts); err != nil {
				return err
			}
		}
	}
	if err := texts.keep(j.own.FS); err != nil {
		return err
	}
	for i, s := range done {
		dir, name := path.Split(base.Join(j.baseTop, s.relative))
		dir = strings.TrimSuffix(dir, "/")
		switch {
		case s.outcome == dropped:
			j.base.Remove(dir, name)
		case s.outcome == repositoryState && s.state == nil:
			j.base.Forget(dir, name)
		case s.outcome == repositoryState:
			s.state.Record(j.base, dir, name)
		default:
			nodes[i].Name = name
			j.base.Set(dir, nodes[i])
		}
	}
	return nil
}

// describe fills in the node of a path that the source has.
func (j *job) describe(s *spot, node *base.Node, texts *textKeeper) error {
	if s.source.IsDir() {
		return j.describeDirectory(s, node)
	}
	if s.outcome == restamped {
		*node = *s.was
		node.Stamps[j.sourceSlot()] = s.source.Stamp
		return nil
	}
	copied := s.step != nil && s.step.action == put && s.step.kind != Merged
	if copied {
		s.sourceDigest = s.step.digest
	}
	node.Version = base.Version{Mode: versionMode(s.source.Mode), Size: s.sourceDigest.Size, Sum: s.sourceDigest.Sum}
	node.Stamps[j.sourceSlot()] = s.source.Stamp
	// Without new content, the text stays the same.
	old := s.renamedFrom
	if old == nil && s.was.IsFile() && (node.Sum == 0 || node.Sum == s.was.Sum) {
		old = s.was
	}
	if old != nil {
		node.Size, node.Sum, node.Text = old.Size, old.Sum, old.Text
	}
	twin, err := j.twinOf(s)
	if twin != nil && versionMode(twin.Mode) == node.Mode {
		node.Stamps[j.targetSlot()] = twin.Stamp
	}
	isText := s.source.IsRegular() && !s.sourceDigest.Binary && node.Size > 0 && node.Size <= maxText
	if err != nil || old != nil || !isText {
		return err
	}
	switch {
	case j.direction == repository.Export:
		texts.add(node, s.source)
	case twin != nil:
		texts.add(node, twin)
	case s.sourceText != nil:
		node.Text, err = keepBytes(j.own.FS, s.sourceText)
	}
	return err
}

// twinOf returns the target's file if it is known to have the source's content.
func (j *job) twinOf(s *spot) (*side.File, error) {
	taken := s.step
	switch {
	case taken == nil && s.sourceDigest.Sum != 0 && s.sourceDigest.Sum == s.targetDigest.Sum:
		return s.target, nil
	case taken == nil || taken.action == changeMode || taken.kind == Merged || taken.diverges:
		return nil, nil
	}
	now, err := j.writtenAt(s)
	// A write by anyone else would have set the time to its own.
	if now == nil || now.Size != s.sourceDigest.Size || !now.Mtime.Equal(taken.file.Mtime) {
		return nil, err
	}
	return now, err
}

// writtenAt is targetNow, but takes the files of a new directory from one listing.
func (j *job) writtenAt(s *spot) (*side.File, error) {
	if s.parent == nil || s.parent.written == nil {
		return j.targetNow(s)
	}
	at, found := slices.BinarySearchFunc(s.parent.written, s.name, func(file *side.File, name string) int {
		return strings.Compare(file.Name(), name)
	})
	if !found {
		return nil, nil
	}
	return s.parent.written[at], nil
}

func (j *job) describeDirectory(s *spot, node *base.Node) error {
	if s.was.IsDir() {
		*node = *s.was
	}
	if s.outcome == agreed {
		node.Mode = versionMode(s.source.Mode)
	}
	if s.sourceNames != nil {
		node.Stamps[j.sourceSlot()] = s.source.Stamp.WithNames(*s.sourceNames)
	}
	if !s.made && !s.wasEmpty {
		return nil
	}
	// With these stamps, the first transfer the other way is as quick as later ones.
	dir, err := j.writtenAt(s)
	if !dir.IsDir() {
		return err
	}
	listing, err := j.target.List(dir)
	if errors.Is(err, fs.ErrPermission) { // its mode may forbid that
		return nil
	}
	if err != nil {
		return err
	}
	s.written, node.Stamps[j.targetSlot()] = listing.Files, dir.Stamp.WithNames(listing.NameSum())
	return nil
}

// textKeeper gathers the workspace's files that hold a base's texts, to save them together.
type textKeeper struct {
	nodes []*base.Node
	files []sqlfs.Attr
}

func (k *textKeeper) add(node *base.Node, holder *side.File) {
	k.nodes = append(k.nodes, node)
	k.files = append(k.files, sqlfs.Attr{Ino: sqlfs.Ino(holder.ID.Inode), Ctime: holder.Ctime})
}

func (k *textKeeper) keep(files *sqlfs.FS) error {
	ids, err := lowlevel.FS.KeepTexts(files, k.files)
	for i, id := range ids {
		k.nodes[i].Text = id
	}
	return err
}

var errKept = errors.New("the text is kept, and its file needs no name")

// keepBytes saves a text that no file of the workspace holds.
func keepBytes(files *sqlfs.FS, text []byte) (id uint64, err error) {
	dir, err := lowlevel.FS.BaseFS(lowlevel.FS.Unrecorded(files), true)
	if err != nil {
		return 0, err
	}
	err = dir.Replace("text", sqlfs.Node{Mode: sqlfs.TypeRegular | 0o600}, func(file *sqlfs.File) error {
		if _, err := file.Write(text); err != nil {
			return err
		}
		attr, err := file.Stat()
		if err != nil {
			return err
		}
		ids, err := lowlevel.FS.KeepTexts(dir, []sqlfs.Attr{attr})
		if err != nil {
			return err
		}
		id = ids[0]
		return errKept
	})
	if errors.Is(err, errKept) {
		return id, nil
	}
	return 0, err
}
