package housekeeping

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

func collectGarbage(git *repo.Session) error {
	var auto, aggressive, keepLargest, force bool
	var expiry string
	operands := git.Parse(
		command.Text("--prune[=DATE]", &expiry, "remove the lost objects that are older (2 weeks ago)"),
		command.Set("--no-prune", &expiry, "never", "remove none"),
		command.Flag("--auto", &auto, "only if there are many loose objects or packs"),
		command.Flag("--aggressive", &aggressive, "make every delta anew"),
		command.Flag("--keep-largest-pack", &keepLargest, "leave the largest pack as it is"),
		command.Flag("--force", &force, "run even if real git's gc may be running"),
		command.Implied("-q --quiet --no-quiet", "only errors are printed"),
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
	r.Refuse("pack.packSizeLimit", "0")
	r.Refuse("gc.recentObjectsHook")
	r.Refuse("gc.repackFilter", "")
	if err := checkAlone(r); err != nil && !force {
		if auto {
			return nil
		}
		return err
	}
	inventory, release := takeStock(r)
	defer release()
	if auto && !(isCluttered(r, inventory) && r.Hook("pre-auto-gc", "")) {
		return nil
	}
	if err := tidyReferences(r); err != nil || isPrecious(r) {
		return err
	}
	keepLarge(r, inventory, keepLargest, auto)
	items, wanted := inUse(r)
	contents := packing.Plan(r, items)
	if aggressive {
		contents.Fresh = true
		contents.Window = r.Config().Int("gc.aggressiveWindow", 250)
		contents.Depth = r.Config().Int("gc.aggressiveDepth", 50)
	}
	// What a kept pack holds stays, so all that it refers to must stay too.
	inventory.Repack(contents, spare(r, wanted, append(inventory.Newer(cutoff), inventory.Kept()...)))
	removeGarbage(r, inventory, cutoff)
	return nil
}

// checkAlone looks for the file that real git's gc keeps while it runs. Whether that process still
// lives cannot be seen from here, so the file counts for as long as git counts another machine's.
func checkAlone(r *repo.Repo) error {
	name := r.CommonDir + "/gc.pid"
	text, _ := lockfile.Read(r.FS, name)
	pid, machine, ok := strings.Cut(strings.TrimSpace(string(text)), " ")
	if attr, err := r.FS.Stat(name); !ok || err != nil || time.Since(attr.Mtime) > 12*time.Hour {
		return nil
	}
	return fmt.Errorf("gc is already running on machine '%s' pid %s (use --force if not)", machine, pid)
}

// keepLarge marks the packs that --keep-largest-pack or gc.bigPackThreshold leaves alone.
func keepLarge(r *repo.Repo, inventory *objectstore.Inventory, largest, auto bool) {
	threshold := int64(r.Config().Int("gc.bigPackThreshold", 0))
	if largest {
		threshold = 0
		for _, pack := range inventory.Packs {
			threshold = max(threshold, pack.Size)
		}
	}
	var large []int
	for at, pack := range inventory.Packs {
		if threshold > 0 && pack.Size >= threshold {
			large = append(large, at)
		}
	}
	// Otherwise there would be too many packs again at once.
	if limit := r.Config().Int("gc.autoPackLimit", 50); auto && limit > 0 && len(large) >= limit {
		return
	}
	for _, at := range large {
		inventory.Packs[at].Kept = true
	}
}

// takeStock keeps out others who would delete objects, and lists the files. That comes before all
// else, so that what another git writes meanwhile is left alone.
func takeStock(r *repo.Repo) (inventory *objectstore.Inventory, release func()) {
	lock := fatal.Must(lockfile.Take(r.FS, r.CommonDir+"/gc"))
	defer func() {
		if inventory == nil {
			lock.Release()
		}
	}()
	r.Objects.CheckNames()
	return r.Objects.Inventory(), func() { lock.Release() }
}

func tidyReferences(r *repo.Repo) error {
	packs := cmp.Or(r.Config().Word("gc.packRefs"), "true")
	if packs == "true" || packs == "notbare" && !r.IsBare() {
		if err := r.Git("pack-refs", "--all"); err != nil {
			return err
		}
	}
	if err := r.Git("reflog", "expire", "--all"); err != nil {
		return err
	}
	return r.Git("worktree", "prune", "--expire", cmp.Or(r.Config().Get("gc.worktreePruneExpire"), "3.months.ago"))
}

func isPrecious(r *repo.Repo) bool { return r.Config().Bool("extensions.preciousObjects", false) }

func removeGarbage(r *repo.Repo, inventory *objectstore.Inventory, cutoff time.Time) {
	for name, attr := range inventory.Garbage {
		if !attr.Mtime.After(cutoff) {
			fatal.Check(r.FS.RemoveAll(name))
		}
	}
}

func isCluttered(r *repo.Repo, inventory *objectstore.Inventory) bool {
	loose, packs := r.Config().Int("gc.auto", 6700), r.Config().Int("gc.autoPackLimit", 50)
	return loose > 0 && (len(inventory.Loose) > loose || packs > 0 && len(inventory.Replaceable()) > packs)
}

// inUse returns the objects that the references, the indexes, unfinished work and more lead to.
// A reference, commit or tree that cannot be read ends the command, since what it leads to is unknown.
func inUse(r *repo.Repo, more ...object.ID) (items []objectstore.Item, wanted map[object.ID]bool) {
	links, broken := roots(r, true)
	if len(broken) > 0 {
		fatal.Stopf("%w, so no object is removed", broken[0])
	}
	tips := slices.Concat(inProgress(r), r.Objects.Shallow(), more)
	// The last tip is walked first. With the references there, each history comes in its order.
	for _, link := range slices.Backward(links) {
		tips = append(tips, link.ID)
	}
	tips = slices.DeleteFunc(tips, func(id object.ID) bool { return !r.Objects.Has(id) })
	items = packing.Choose(r, tips, packing.Choice{Has: func(object.ID) bool { return false }})
	wanted = make(map[object.ID]bool, len(items))
	for _, item := range items {
		wanted[item.ID] = true
	}
	return items, wanted
}

// spare returns the objects that are not wanted, but that the recent ones are or lead to.
func spare(r *repo.Repo, wanted map[object.ID]bool, recent []object.ID) map[object.ID]bool {
	spared := map[object.ID]bool{}
	settled := func(id object.ID) bool { return wanted[id] || !r.Objects.Has(id) }
	for _, item := range packing.Choose(r, slices.DeleteFunc(recent, settled), packing.Choice{Has: settled}) {
		spared[item.ID] = true
	}
	return spared
}
