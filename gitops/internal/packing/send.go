package packing

import (
	"path"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// maxLoose is how many objects are copied to files of their own. More make a pack.
const maxLoose = 32

// Plan returns the contents of a pack of items, with the repository's settings for deltas.
func Plan(r *repo.Repo, items []objectstore.Item) objectstore.Contents {
	return objectstore.Contents{
		Items: items, Window: r.Config().Int("pack.window", 10), Depth: min(r.Config().Int("pack.depth", 50), 4095),
	}
}

// Copy copies objects in the order that Choose gave, so that a failure leaves none incomplete.
func Copy(from, to *repo.Repo, items []objectstore.Item) {
	if len(items) > maxLoose {
		to.Objects.TakePack(from.Objects, Plan(from, items))
		return
	}
	for _, item := range items {
		content := from.Objects.OpenSound(item.ID)
		to.Objects.WriteStream(content.Type, content.Size, content)
		content.Close()
	}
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
