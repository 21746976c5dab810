package housekeeping

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

func collectGarbage(git *repo.Session) error {
	var auto, aggressive bool
	var expiry string
	operands := git.Parse(
		command.Text("--prune[=DATE]", &expiry, "remove the lost objects that are older (2 weeks ago)"),
		command.Set("--no-prune", &expiry, "never", "remove none"),
		command.Flag("--auto", &auto, "only if there are many loose objects or packs"),
		command.Flag("--aggressive", &aggressive, "make every delta anew"),
		command.Implied("-q --quiet", "only errors are printed"),
	)
	r := git.Repo()
	expiry = cmp.Or(expiry, r.Config().Get("gc.pruneExpire"), "2.weeks.ago")
	cutoff, ok := r.ParseExpiry(expiry)
	switch {
	case len(operands) > 0:
		return command.Usagef("too many arguments")
	case !ok:
		return fmt.Errorf("failed to parse prune expiry value %s", expiry)
	}
	lock, err := lockfile.Take(r.FS, r.CommonDir+"/gc")
	if err != nil {
		return err
	}
	defer lock.Release()
	// The inventory comes first, so that what another git writes meanwhile is left alone.
	inventory := r.Objects.Inventory()
	if auto && !isCluttered(r, inventory) {
		return nil
	}
	if err := r.Git("reflog", "expire", "--all"); err != nil {
		return err
	}
	if r.Config().Bool("extensions.preciousObjects", false) {
		return nil
	}
	r.Objects.CheckNames()
	wanted, spared := survivors(r, inventory.Newer(cutoff))
	contents := packing.Plan(r, wanted)
	contents.Fresh = aggressive
	inventory.Repack(contents, spared)
	for name, attr := range inventory.Garbage {
		if !attr.Mtime.After(cutoff) {
			fatal.Check(r.FS.RemoveAll(name))
		}
	}
	return nil
}

func isCluttered(r *repo.Repo, inventory *objectstore.Inventory) bool {
	loose, packs := r.Config().Int("gc.auto", 6700), r.Config().Int("gc.autoPackLimit", 50)
	return loose > 0 && (len(inventory.Loose) > loose || packs > 0 && len(inventory.Packs) > packs)
}

// survivors returns the objects that are in use, and the others that the recent ones lead to.
func survivors(r *repo.Repo, recent []object.ID) (items []objectstore.Item, spared map[object.ID]bool) {
	tips := append(inProgress(r), r.Objects.Shallow()...)
	for _, root := range roots(r, true) {
		tips = append(tips, root.ID)
	}
	isMissing := func(id object.ID) bool { return !r.Objects.Has(id) }
	wanted := map[object.ID]bool{}
	spared = map[object.ID]bool{}
	// A commit or a tree that is missing here ends the command, since what it leads to is unknown.
	inUse := packing.Choice{Has: func(object.ID) bool { return false }}
	// The last tip is walked first. With the references there, each history comes in its order.
	slices.Reverse(tips)
	items = packing.Choose(r, slices.DeleteFunc(tips, isMissing), inUse)
	for _, item := range items {
		wanted[item.ID] = true
	}
	settled := func(id object.ID) bool { return wanted[id] || isMissing(id) }
	for _, item := range packing.Choose(r, slices.DeleteFunc(recent, settled), packing.Choice{Has: settled}) {
		spared[item.ID] = true
	}
	return items, spared
}
