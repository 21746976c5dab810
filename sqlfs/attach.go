package sqlfs

import (
	"encoding/json"
	"syscall"

	"github.com/computerfs/computerfs/internal/wiring"
)

func (r *inodeRow) isAttachment() bool { return r.mode.IsDir() && len(r.data) > 0 }

func (r *inodeRow) attachment() (attachment wiring.Attachment) {
	if err := json.Unmarshal(r.verifiedData(), &attachment); err != nil {
		panic(storageFailure{damaged("the attachment of inode %d cannot be read", r.id)})
	}
	return attachment
}

var errNotAttached = &Failure{syscall.EINVAL, "nothing is attached there"}

// Attach makes name show a source. It must be missing, an empty directory or attached already.
func (internals) Attach(f *FS, name string, attachment wiring.Attachment) error {
	data, err := json.Marshal(attachment)
	if err != nil {
		return err
	}
	return f.writePath("attach", name, followAll, func(t *transaction, at place) (err error) {
		switch dir := at.node; {
		case dir == nil:
			at.node, err = t.make(at, Node{Mode: TypeDir | 0o755})
		case dir.source != nil:
			err = syscall.EROFS
		case !dir.mode.IsDir():
			err = syscall.ENOTDIR
		case !t.looksEmpty(dir):
			err = syscall.ENOTEMPTY
		}
		if err == nil {
			t.modify(at.node)
			t.setData(at.node, data, 0)
			t.noteAllStale()
		}
		return err
	})
}

// Attachment returns what is attached at name.
func (internals) Attachment(f *FS, name string) (attachment wiring.Attachment, err error) {
	err = f.readFile("attachment", name, followAll, func(_ *transaction, dir *inode) error {
		if !dir.isAttachment() {
			return errNotAttached
		}
		attachment = dir.attachment()
		return nil
	})
	return attachment, err
}

// Detach removes an attached directory.
func (f *FS) Detach(name string) error {
	return f.writePath("detach", name, followAll, func(t *transaction, at place) error {
		if err := at.exists(); err != nil {
			return err
		}
		if !at.node.isAttachment() || at.isDots() {
			return errNotAttached
		}
		t.put(at.dir, at.name, nil)
		return nil
	})
}

func (t *transaction) attachedSource(ino Ino) (source, error) {
	dir, s := t.storedInode(ino), t.store
	if dir == nil || !dir.isAttachment() {
		return nil, syscall.ENOENT
	}
	if s.options.attach == nil {
		return nil, &Failure{syscall.EACCES, "this program cannot read attached buckets"}
	}
	s.sources.mutex.Lock()
	defer s.sources.mutex.Unlock()
	known := s.sources.attached[ino]
	if known.attachment != string(dir.data) {
		known = attachedSource{string(dir.data), s.options.attach(dir.attachment())}
		if s.sources.attached == nil {
			s.sources.attached = map[Ino]attachedSource{}
		}
		s.sources.attached[ino] = known
	}
	return known.source, nil
}
