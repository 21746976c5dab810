package housekeeping

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// The bits of fsck's status.
const (
	badObject = 1 << iota
	badLink
	badPack
	badReference
)

// checker reads objects, and notes which are missing and which are pointed at.
type checker struct {
	*repo.Repo
	rules *packing.Rules
	// kinds holds the type of each object that has been looked for, which is 0 if it cannot be read.
	kinds map[object.ID]object.Type
	// showRoots and showTags list the commits with no parent, and what each tag names.
	showRoots, showTags bool
}

func checkObjects(git *repo.Session) error {
	var unreachable, noReflogs, noDangling, save, strict, linksOnly bool
	c := checker{kinds: map[object.ID]object.Type{}}
	operands := git.Parse(
		command.Flag("--root", &c.showRoots, "list the commits that have no parent"),
		command.Flag("--tags", &c.showTags, "list what each tag names"),
		command.Flag("--unreachable", &unreachable, "list every object that nothing leads to"),
		command.Flag("--no-reflogs", &noReflogs, "do not start from reflogs"),
		command.Flag("--no-dangling", &noDangling, "do not list lost objects"),
		command.Flag("--lost-found", &save, "also copy them into .git/lost-found"),
		command.Flag("--strict", &strict, "take warnings for errors"),
		command.Flag("--connectivity-only", &linksOnly, "check no packs, no fields and no files"),
		command.Implied("--full --no-progress", "every object is read and hashed"),
	)
	c.Repo = git.Repo()
	if !linksOnly {
		c.rules = packing.NewRules(c.Repo, "fsck", strict)
		for _, damage := range c.Objects.Inventory().Check() {
			c.Notef("error: %w", damage.Err)
			c.Status |= map[bool]int{false: badObject, true: badPack}[damage.InPack]
		}
	}
	pending := c.named(operands)
	if len(operands) == 0 {
		pending = c.usualRoots(!noReflogs && !save)
	}
	for len(pending) > 0 {
		last := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if _, reached := c.kinds[last.ID]; !reached {
			links := c.read(last)
			c.tellOfBroken(last.ID, links)
			pending = append(pending, links...)
		}
		if kind := c.kinds[last.ID]; kind != 0 && last.Type != anyType && kind != last.Type {
			c.Notef("error: object %s is a %s, not a %s", last.ID, kind, last.Type)
			c.Status |= badObject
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

// tellOfBroken says where each missing object is first wanted.
func (c checker) tellOfBroken(from object.ID, links []packing.Link) {
	for _, link := range links {
		if _, reached := c.kinds[link.ID]; !reached && link.ID != object.EmptyTree && !c.Objects.Has(link.ID) {
			c.Stdout.Printf("broken link from %7s %s\n              to %7s %s\n", c.kinds[from], from, link.Type, link.ID)
		}
	}
}

// named returns the objects that the operands name.
func (c checker) named(operands []string) (links []packing.Link) {
	for _, name := range operands {
		id, err := revision.Resolve(c.Repo, name)
		switch {
		case err != nil:
			c.Notef("error: invalid parameter: expected sha1, got '%s'", name)
			c.Status |= badObject
		case !c.Objects.Has(id):
			c.Notef("error: %s: object missing", id)
			c.Status |= badObject
		default:
			links = append(links, packing.Link{ID: id})
		}
	}
	return links
}

// usualRoots checks the references, and returns all that keeps objects in use.
func (c checker) usualRoots(withReflogs bool) []packing.Link {
	links, broken := roots(c.Repo, withReflogs)
	for _, err := range broken {
		c.Notef("error: %w", err)
		c.Status |= badLink
	}
	for _, ref := range c.Refs.List(refs.Heads) {
		_ = fatal.Catch(func() error { // an object that cannot be read is reported by the walk
			if kind, _ := c.Objects.Info(ref.ID); kind != object.TypeCommit {
				c.Notef("error: %s: not a commit", ref.Name)
				c.Status |= badReference
			}
			return nil
		})
	}
	for _, checkout := range c.Checkouts() {
		c.checkHead(checkout)
	}
	if len(c.Refs.List("refs/")) == 0 && c.HeadID().IsZero() {
		c.Notef("notice: No default references")
	}
	return links
}

func (c checker) checkHead(checkout repo.Checkout) {
	name := headName(c.Repo, checkout)
	switch head, _ := c.RefsAt(checkout.GitDir).Resolve(refs.Head); {
	case head.Name == refs.Head && head.ID.IsZero():
		c.Notef("error: %s: detached HEAD points at nothing", name)
		c.Status |= badReference
	case head.Name == refs.Head:
	case !strings.HasPrefix(head.Name, refs.Heads):
		c.Notef("error: %s points to something strange (%s)", name, head.Name)
		c.Status |= badReference
	case head.ID.IsZero():
		c.Notef("notice: %s points to an unborn branch (%s)", name, refs.Short(head.Name))
	}
}

// read checks one object, and returns those that it points at.
func (c checker) read(target packing.Link) (links []packing.Link) {
	c.CheckInterrupt()
	c.kinds[target.ID] = 0
	if !c.Objects.Has(target.ID) && target.ID != object.EmptyTree {
		c.Stdout.Printf("missing %s %s\n", cmp.Or(target.Type, object.TypeCommit), target.ID)
		c.Status |= badLink
		return nil
	}
	if c.rules == nil && target.Type == object.TypeBlob {
		c.kinds[target.ID] = object.TypeBlob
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
		if c.showRoots && content.Type == object.TypeCommit && len(links) == 1 {
			c.Stdout.Printf("root %s\n", target.ID)
		}
		if c.showTags && content.Type == object.TypeTag {
			tag := c.Objects.Tag(target.ID)
			c.Stdout.Printf("tagged %s %s (%s) in %s\n", tag.TargetType, tag.Target, tag.Name, target.ID)
		}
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
