package packing

import (
	"crypto/sha1"
	"io"
	"path"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// maxBatched is the size above which a copied object is streamed to a file of its own.
const maxBatched = 8 << 20

// Write writes a pack of whole objects. It may run on a goroutine of its own.
func Write(to io.Writer, store *objectstore.Store, ids []object.ID) error {
	return fatal.Catch(func() error {
		sum := sha1.New()
		summed := io.MultiWriter(to, sum)
		fatal.Must(summed.Write(objectstore.PackHeader(len(ids))))
		for _, id := range ids {
			content := store.Open(id)
			err := objectstore.WriteEntry(summed, content.Type, content.Size, content)
			content.Close()
			fatal.Check(err)
		}
		_, err := to.Write(sum.Sum(nil))
		return err
	})
}

// Copy copies objects in the order that Choose gave, so that a failure leaves none incomplete.
func Copy(from, to *repo.Repo, ids []object.ID) {
	to.Objects.WriteBatch(func(batch *objectstore.Batch) {
		for _, id := range ids {
			from.CheckInterrupt()
			if copyObject(from.Objects, to.Objects, batch, id) != id {
				fatal.Stopf("object %s is corrupt: its content has another name", id)
			}
		}
	})
}

func copyObject(from, to *objectstore.Store, batch *objectstore.Batch, id object.ID) object.ID {
	content := from.Open(id)
	defer content.Close()
	if content.Size > maxBatched && content.Type == object.TypeBlob {
		return to.WriteStream(content.Type, content.Size, content)
	}
	return batch.Write(content.Type, fatal.Must(io.ReadAll(content)))
}

// Share gives a new repository the files of another's objects, which takes no space. It declines
// one that is shallow or borrows objects.
func Share(from, to *repo.Repo) bool {
	source := from.Objects.Dir()
	if from.Exists(source+"/info/alternates") || from.Exists(from.CommonDir+"/shallow") {
		return false
	}
	for _, dir := range lockfile.List(from.FS, source) {
		if !dir.Mode.IsDir() || dir.Name != "pack" && len(dir.Name) != 2 {
			continue
		}
		target := path.Join(to.Objects.Dir(), dir.Name)
		fatal.Check(to.FS.MkdirAll(target, 0o777))
		for _, file := range lockfile.List(from.FS, path.Join(source, dir.Name)) {
			if !file.Mode.IsRegular() || strings.HasPrefix(file.Name, "tmp_") {
				continue
			}
			if err := to.FS.CopyFile(path.Join(source, dir.Name, file.Name), target+"/"+file.Name, 0o444); err != nil {
				fatal.Check(command.Errorf("failed to copy file to '%s/%s': %w", target, file.Name, err))
			}
		}
	}
	to.Objects.Reload()
	return true
}
