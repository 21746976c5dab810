package transfer

import (
	"cmp"
	"context"
	"errors"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/base"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// Fork writes a new workspace at hostPath, with the files of this one, or of a snapshot if one is
// named. It has no history or snapshots, and remembers those files as its base for [Merge]. If the
// workspace has been given to [WithIgnored], the fork lacks what git ignores in that tree.
func Fork(ctx context.Context, files *sqlfs.FS, hostPath, snapshot string) error {
	prune := func(fork *sqlfs.FS) error { return pruneIgnored(ctx, fork) }
	prepare := func(fork *sqlfs.FS) error { return recordOrigin(ctx, fork) }
	return lowlevel.FS.Fork(ctx, files, hostPath, snapshot, prune, prepare)
}

// Merge gives a workspace what has changed in a fork since it was made, or last merged here. It covers
// all but /tmp, the caches in $HOME and attached buckets. It does not change the fork.
func Merge(ctx context.Context, files, fork *sqlfs.FS, options Options) (Report, error) {
	forkPath := lowlevel.FS.StorePath(fork)
	if forkPath == lowlevel.FS.StorePath(files) {
		return Report{}, errors.New("a workspace cannot be merged into itself")
	}
	lineage, err := readLineage(fork)
	if err != nil {
		return Report{}, err
	}
	if len(lineage) == 0 {
		return Report{}, errors.New(forkPath + " has no base to merge from, since it is not a fork, " +
			"or was forked by an older release: export its files, and import them here")
	}
	start, err := sharedStart(files, lineage)
	if err != nil {
		return Report{}, err
	}
	j := newJob(ctx, files, repository.MergeFork, options)
	j.source, j.target, j.writer = side.NewWorkspace(ctx, fork), j.own, j.own
	j.sourceTop, j.targetTop = "/", "/"
	source, sourceErr := mustStat(j.source, "/")
	target, targetErr := mustStat(j.target, "/")
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return Report{}, err
	}
	j.loadBase("/", lineage[len(lineage)-1].peer(), start)
	return j.run(source, target)
}

// origin describes a new fork's files. It reads none: both workspaces know each by its stamp.
type origin struct {
	on        *side.Workspace
	checkouts *checkouts
	// nodes has each directory before what is in it.
	nodes []placedNode
	texts textKeeper
}

type placedNode struct {
	dir   string
	node  *base.Node
	state repository.State
}

func recordOrigin(ctx context.Context, fork *sqlfs.FS) error {
	o := &origin{on: side.NewWorkspace(ctx, fork)}
	o.checkouts = newCheckouts(o.on, "/")
	root, err := mustStat(o.on, "/")
	if err != nil {
		return err
	}
	if err := cmp.Or(o.add("", base.Root, root), o.texts.keep(o.on.FS)); err != nil {
		return err
	}
	layer := base.Empty()
	for _, placed := range o.nodes {
		if placed.state != nil {
			placed.state.Record(layer, placed.dir, placed.node.Name)
		} else {
			layer.Set(placed.dir, *placed.node)
		}
	}
	return addGeneration(fork, layer.Encode())
}

func (o *origin) add(dir, name string, file *side.File) error {
	if isScratch(file.Path) || file.IsDir() && o.on.IsAttached(file) {
		return nil
	}
	node := &base.Node{Name: name, Version: base.Version{Mode: versionMode(file.Mode)}}
	if name == repository.DotGit {
		o.addRepository(dir, node, file)
		return nil
	}
	if file.IsDir() {
		return o.addDirectory(dir, node, file)
	}
	node.Size, node.Stamps = file.Size, [2]base.Stamp{file.Stamp, file.Stamp}
	o.nodes = append(o.nodes, placedNode{dir: dir, node: node})
	if !file.IsRegular() {
		digest, err := side.Read(o.on, file, nil)
		node.Sum = digest.Sum
		return err
	}
	if file.Size > 0 && file.Size <= maxText {
		o.texts.add(node, file)
	}
	return nil
}

func (o *origin) addRepository(dir string, node *base.Node, file *side.File) {
	if state := repository.CurrentState(o.on, file.Path); state != nil {
		o.nodes = append(o.nodes, placedNode{dir, node, state})
	}
}

func (o *origin) addDirectory(dir string, node *base.Node, file *side.File) error {
	listing, err := o.on.List(file)
	if err != nil {
		return err
	}
	if looksLikeRepository(listing.Files) && !o.checkouts.tracks(file.Path+"/HEAD") {
		o.addRepository(dir, node, file)
		return nil
	}
	stamp := file.Stamp.WithNames(listing.NameSum())
	node.Stamps = [2]base.Stamp{stamp, stamp}
	o.nodes = append(o.nodes, placedNode{dir: dir, node: node})
	dir = base.Join(dir, node.Name)
	for _, child := range listing.Files {
		if err := o.add(dir, child.Name(), child); err != nil {
			return err
		}
	}
	return nil
}
