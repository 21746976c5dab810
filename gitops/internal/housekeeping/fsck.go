package housekeeping

import (
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// checker reads objects, and notes which are missing and which are pointed at.
type checker struct {
	*repo.Repo
	reached map[object.ID]bool
}

func checkObjects(git *repo.Session) error {
	var unreachable, noReflogs, noDangling, save bool
	git.Parse(
		command.Flag("--unreachable", &unreachable, "list every object that nothing leads to"),
		command.Flag("--no-reflogs", &noReflogs, "do not start from reflogs"),
		command.Flag("--no-dangling", &noDangling, "do not list lost objects"),
		command.Set("--dangling", &noDangling, false, "do"),
		command.Flag("--lost-found", &save, "also copy them into .git/lost-found"),
		command.Implied("--full --strict --no-progress", "every object is read and hashed"),
	)
	c := checker{git.Repo(), map[object.ID]bool{}}
	for pending := roots(c.Repo, !noReflogs && !save); len(pending) > 0; {
		last := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !c.reached[last.ID] {
			c.reached[last.ID] = true
			pending = append(pending, c.read(last)...)
		}
	}
	lost, pointedAt := slices.DeleteFunc(c.Objects.All(), func(id object.ID) bool {
		return c.reached[id]
	}), map[object.ID]bool{}
	for _, id := range lost {
		for _, target := range c.read(packing.Link{ID: id}) {
			pointedAt[target.ID] = true
		}
	}
	for _, id := range lost {
		kind, _ := c.Objects.Info(id)
		switch {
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
func (c checker) read(target packing.Link) []packing.Link {
	c.CheckInterrupt()
	if !c.Objects.Has(target.ID) && target.ID != object.EmptyTree {
		c.Stdout.Printf("missing %s %s\n", target.Type, target.ID)
		c.Status |= 2
		return nil
	}
	content := c.Objects.Open(target.ID)
	defer content.Close()
	if objectstore.HashStream(content.Type, content.Size, content) != target.ID {
		c.Notef("error: hash mismatch for %s", target.ID)
		c.Status |= 1
	}
	return packing.Links(c.Repo, packing.Link{ID: target.ID, Type: content.Type})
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
