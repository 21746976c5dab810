package housekeeping

import (
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// The bits of fsck's status.
const (
	badObject = 1 << iota
	badLink
	badPack
)

// checker reads objects, and notes which are missing and which are pointed at.
type checker struct {
	*repo.Repo
	rules *packing.Rules
	// kinds holds the type of each object that has been looked for, which is 0 if it cannot be read.
	kinds map[object.ID]object.Type
}

func checkObjects(git *repo.Session) error {
	var unreachable, noReflogs, noDangling, save, strict, linksOnly bool
	operands := git.Parse(
		command.Flag("--unreachable", &unreachable, "list every object that nothing leads to"),
		command.Flag("--no-reflogs", &noReflogs, "do not start from reflogs"),
		command.Flag("--no-dangling", &noDangling, "do not list lost objects"),
		command.Flag("--lost-found", &save, "also copy them into .git/lost-found"),
		command.Flag("--strict", &strict, "take warnings for errors"),
		command.Flag("--connectivity-only", &linksOnly, "check no packs, and no fields"),
		command.Implied("--full --no-progress", "every object is read and hashed"),
	)
	if len(operands) > 0 {
		return command.Usagef("starting from given objects is not supported")
	}
	c := checker{Repo: git.Repo(), kinds: map[object.ID]object.Type{}}
	if !linksOnly {
		c.rules = packing.NewRules(c.Repo, "fsck", strict)
		for _, damage := range c.Objects.Inventory().Check() {
			c.Notef("error: %w", damage.Err)
			c.Status |= map[bool]int{false: badObject, true: badPack}[damage.InPack]
		}
	}
	pending, broken := roots(c.Repo, !noReflogs && !save)
	for _, err := range broken {
		c.Notef("error: %w", err)
		c.Status |= badLink
	}
	for len(pending) > 0 {
		last := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if _, reached := c.kinds[last.ID]; !reached {
			pending = append(pending, c.read(last)...)
		}
	}
	lost := slices.DeleteFunc(c.Objects.All(), func(id object.ID) bool {
		_, reached := c.kinds[id]
		return reached
	})
	pointedAt := map[object.ID]bool{}
	for _, id := range lost {
		for _, target := range c.read(packing.Link{ID: id}) {
			pointedAt[target.ID] = true
		}
	}
	for _, id := range lost {
		switch kind := c.kinds[id]; {
		case kind == 0:
		case unreachable:
			git.Stdout.Printf("unreachable %s %s\n", kind, id)
		case pointedAt[id] || noDangling:
		default:
			git.Stdout.Printf("dangling %s %s\n", kind, id)
			if save {
				c.saveLost(id, kind)
			}
		}
	}
	return nil
}

// read checks one object, and returns those that it points at.
func (c checker) read(target packing.Link) (links []packing.Link) {
	c.CheckInterrupt()
	c.kinds[target.ID] = 0
	if !c.Objects.Has(target.ID) && target.ID != object.EmptyTree {
		c.Stdout.Printf("missing %s %s\n", target.Type, target.ID)
		c.Status |= badLink
		return nil
	}
	err := fatal.Catch(func() error {
		content := c.Objects.OpenSound(target.ID)
		content.Close()
		c.kinds[target.ID] = content.Type
		if c.rules != nil && !c.rules.Check(c.Repo, target.ID, content.Type) {
			c.Status |= badObject
		}
		links = packing.Links(c.Repo, packing.Link{ID: target.ID, Type: content.Type})
		return nil
	})
	c.CheckInterrupt()
	if err != nil {
		c.Notef("error: %w", err)
		c.Status |= badObject
	}
	return links
}

func (c checker) saveLost(id object.ID, kind object.Type) {
	switch kind {
	case object.TypeCommit:
		c.SetState("lost-found/commit/"+id.String(), id.String()+"\n")
	case object.TypeBlob:
		c.SetState("lost-found/other/"+id.String(), string(c.Objects.Blob(id)))
	default:
		c.SetState("lost-found/other/"+id.String(), id.String()+"\n")
	}
}
