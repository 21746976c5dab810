package housekeeping

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

func looseObjects(inventory *objectstore.Inventory) []object.ID {
	return slices.SortedFunc(maps.Keys(inventory.Loose), object.ID.Compare)
}

func prune(git *repo.Session) error {
	var dryRun, verbose bool
	expiry := "now"
	operands := git.Parse(
		command.Flag("-n --dry-run", &dryRun, "only list them"),
		command.Flag("-v --verbose", &verbose, "list them"),
		command.Text("--expire=DATE", &expiry, "remove only those that are older").Negated(func() { expiry = "never" }),
		command.Implied("--progress --no-progress", "there is no progress to show"),
	)
	r := git.Repo()
	cutoff, ok := r.ParseExpiry(expiry)
	if !ok {
		return fmt.Errorf("malformed expiration date '%s'", expiry)
	}
	if isPrecious(r) {
		return errors.New("cannot prune in a precious-objects repo")
	}
	var tips []object.ID
	for _, name := range operands {
		id, err := revision.Resolve(r, name)
		if err != nil {
			return fmt.Errorf("unrecognized argument: %s", name)
		}
		tips = append(tips, id)
	}
	inventory, release := takeStock(r)
	defer release()
	_, wanted := inUse(r, tips...)
	// What a pack holds stays, so all that it refers to must stay too.
	spared := spare(r, wanted, append(inventory.Newer(cutoff), inventory.Packed()...))
	for _, id := range looseObjects(inventory) {
		if wanted[id] || spared[id] {
			continue
		}
		if dryRun || verbose {
			kind, _ := r.Objects.Info(id)
			r.Stdout.Printf("%s %s\n", id, kind)
		}
		if !dryRun {
			inventory.RemoveLoose(id)
		}
	}
	removePacked(r, inventory, dryRun)
	if !dryRun {
		removeGarbage(r, inventory, cutoff)
	}
	return nil
}

func prunePacked(git *repo.Session) error {
	var dryRun bool
	operands := git.Parse(
		command.Flag("-n --dry-run", &dryRun, "only list them"),
		command.Implied("-q --quiet", "only errors are printed"),
	)
	if len(operands) > 0 {
		return command.Usagef("too many arguments")
	}
	r := git.Repo()
	inventory, release := takeStock(r)
	defer release()
	removePacked(r, inventory, dryRun)
	return nil
}

// removePacked removes the loose objects of which a pack has a sound copy.
func removePacked(r *repo.Repo, inventory *objectstore.Inventory, dryRun bool) {
	for _, id := range looseObjects(inventory) {
		if !r.Objects.HasSoundPacked(id) {
			continue
		}
		if dryRun {
			r.Stdout.Printf("rm -f %s/%s/%s\n", r.FromTop(r.Objects.Dir()), id.String()[:2], id.String()[2:])
		} else {
			inventory.RemoveLoose(id)
		}
	}
}

func repack(git *repo.Session) error {
	var all, loosens, deletes, fresh, local, quiet bool
	window, depth := -1, -1
	operands := git.Parse(
		command.Flag("-a", &all, "pack all that is in use, and not only what is loose"),
		command.Flag("-A", &loosens, "as -a, but with -d leave the lost objects of old packs loose"),
		command.Flag("-d", &deletes, "remove the packs and loose objects that are no longer needed"),
		command.Flag("-f -F", &fresh, "make every delta anew"),
		command.Flag("-l --local", &local, "leave out what is borrowed from another repository"),
		command.Flag("-q --quiet", &quiet, "print only errors"),
		command.Count("--window=N", &window, "try N bases for each delta"),
		command.Count("--depth=N", &depth, "make chains of up to N deltas"),
		command.Implied("-n --no-write-bitmap-index", "no lists for a server are written"),
	)
	r := git.Repo()
	all = all || loosens
	switch {
	case len(operands) > 0:
		return command.Usagef("too many arguments")
	case deletes && isPrecious(r):
		return errors.New("cannot delete packs in a precious-objects repo")
	}
	r.Refuse("pack.packSizeLimit", "0")
	inventory, release := takeStock(r)
	defer release()
	items, wanted := inUse(r)
	contents := packing.Plan(r, slices.DeleteFunc(items, func(item objectstore.Item) bool {
		return !all && r.Objects.IsPacked(item.ID)
	}))
	contents.Fresh, contents.Borrowed = fresh, !local
	if window >= 0 {
		contents.Window = window
	}
	if depth >= 0 {
		contents.Depth = depth
	}
	if len(contents.Items) == 0 && !quiet {
		r.Stdout.Line("Nothing new to pack.")
	}
	if all && deletes {
		kept := looseObjects(inventory)
		if loosens {
			kept = inventory.Newer(time.Time{})
		}
		inventory.Repack(contents, spare(r, wanted, append(kept, inventory.Kept()...)))
		return nil
	}
	inventory.Pack(contents)
	if deletes {
		removePacked(r, inventory, false)
	}
	return nil
}
