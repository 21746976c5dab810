package remote

import (
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/checkout"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/transport"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// remoteHead returns the branch that a remote's HEAD is on, or else that HEAD. A branch with no
// commit has no ID.
func remoteHead(list []transport.Ref, likeliest string) transport.Ref {
	if len(list) == 0 || list[0].Name != refs.Head {
		return transport.Ref{}
	}
	head := list[0]
	if strings.HasPrefix(head.Target, refs.Heads) {
		return transport.Ref{Name: head.Target, ID: head.ID}
	}
	for _, name := range [...]string{refs.Heads + likeliest, refs.Heads + "master", ""} {
		at := slices.IndexFunc(list, func(ref transport.Ref) bool {
			return ref.ID == head.ID && (ref.Name == name || name == "" && strings.HasPrefix(ref.Name, refs.Heads))
		})
		if at >= 0 {
			return list[at]
		}
	}
	return head
}

// receive fetches what a clone starts with, and puts it in place.
func (c *cloner) receive(from remote, connection transport.Connection, list []transport.Ref, single bool) error {
	theirs, usual := byName(list), remoteHead(list, c.DefaultBranch())
	start := usual
	if c.branch != "" {
		if start = theirs[refs.Heads+c.branch]; start.Name == "" {
			start = theirs[refs.Tags+c.branch]
		}
		if start.Name == "" {
			return fmt.Errorf("Remote branch %s not found in upstream %s", c.branch, c.origin)
		}
	}
	specs := c.chooseRefspec(from, start, single && len(theirs) > 0)
	if !single && !c.noTags && !c.mirror {
		specs = append(specs, allTags())
	}
	plan := matchFetched(specs, list, theirs, notForMerge)
	if start.Name == refs.Head && !start.ID.IsZero() {
		plan = append(plan, fetched{Ref: start})
	}
	request := transport.FetchRequest{Depth: c.depth, Tags: !c.noTags, Everything: c.isCopy || !single}
	request.Complete = choose(c.rejectShallow, c.Config().Bool("clone.rejectShallow", false))
	if err := transfer(c.Repo, connection, plan, request); err != nil {
		return err
	}
	if single && !c.noTags {
		// A copy has every object, but a tag belongs only if the branch leads to it.
		tags := slices.DeleteFunc(followTags(c.Repo, list, plan), func(tag fetched) bool {
			forward, _ := isForward(c.Repo, tag.ID, start.ID)
			return c.isCopy && !forward
		})
		if err := transfer(c.Repo, connection, tags, transport.FetchRequest{}); err != nil {
			return err
		}
		plan = append(plan, tags...)
	}
	if len(theirs) == 0 {
		c.Notef("warning: You appear to have cloned an empty repository.")
	} else if err := packRefs(c.Repo, plan); err != nil {
		return err
	}
	if c.isCopy && !c.quiet {
		c.Notef("done.")
	}
	if start.ID.IsZero() && len(theirs) > 0 && !c.bare {
		c.Notef("warning: remote HEAD refers to nonexistent ref, unable to checkout")
	}
	c.setHead(start, usual)
	return c.checkOut()
}

// chooseRefspec returns what the clone fetches, having stored it for later fetches.
func (c *cloner) chooseRefspec(from remote, start transport.Ref, single bool) refspecs {
	spec := refspec{source: refs.Heads + "*", destination: refs.Remotes + c.origin + "/*"}
	if c.mirror {
		spec.source, spec.destination = "refs/*", "refs/*"
	} else if c.bare {
		spec.destination = spec.source
	}
	if single {
		local, isBranch := refs.Map(spec.source, spec.destination, start.Name)
		if start.ID.IsZero() || start.Name == refs.Head {
			return nil
		}
		if !isBranch {
			local = start.Name
		}
		spec.source, spec.destination = start.Name, local
	}
	c.EditConfig(func(file *config.File) {
		if !c.bare || c.mirror {
			file.Add(from.key("fetch"), "+"+spec.source+":"+spec.destination)
		}
		if c.mirror {
			file.Set(from.key("mirror"), "true")
		}
	})
	if c.bare && !c.mirror {
		return refspecs{spec}
	}
	return from.refspecs("fetch")
}

// setHead puts HEAD on start, and the remote-tracking HEAD on the remote's usual branch.
func (c *cloner) setHead(start, usual transport.Ref) {
	message := "clone: from " + transport.Anonymous(c.url)
	if tracking := c.TrackingRef(c.origin, usual.Name); !c.bare && c.Refs.Exists(tracking) {
		fatal.Check(c.Refs.SetSymbolic(refs.Remotes+c.origin+"/HEAD", tracking, message))
	}
	branch, isBranch := strings.CutPrefix(start.Name, refs.Heads)
	if !isBranch && !start.ID.IsZero() {
		commit, ok := c.Objects.Peel(start.ID, object.TypeCommit)
		if !ok {
			fatal.Stopf("%s %s is not a commit!", start.Name, start.ID)
		}
		fatal.Check(c.Refs.Update(refs.Update{Name: refs.Head, New: commit, NoDeref: true, Message: message}))
		if !c.bare && !c.noCheckout && c.Config().Bool("advice.detachedHead", true) {
			c.Notef(checkout.DetachedAdvice, commit)
		}
		return
	}
	if !isBranch {
		branch = c.DefaultBranch()
	}
	fatal.Check(c.Refs.SetSymbolic(refs.Head, refs.Heads+branch, ""))
	if c.bare {
		return
	}
	if !start.ID.IsZero() {
		fatal.Check(c.Refs.Set(refs.Head, start.ID, message))
	}
	follow(c.Repo, branch, c.origin, refs.Heads+branch)
}

func (c *cloner) checkOut() error {
	if c.bare || c.noCheckout || c.HeadID().IsZero() {
		return nil
	}
	return worktree.Edit(c.Repo, func(tx *worktree.Transaction) error {
		tx.Reset(c.HeadTree())
		return nil
	})
}

// packRefs writes the first references of a repository in one file.
func packRefs(r *repo.Repo, plan []fetched) error {
	slices.SortFunc(plan, func(a, b fetched) int { return strings.Compare(a.local, b.local) })
	plan = slices.CompactFunc(plan, func(a, b fetched) bool { return a.local == b.local })
	text := []byte("# pack-refs with: peeled fully-peeled sorted \n")
	for _, one := range plan {
		if one.local == "" {
			continue
		}
		text = fmt.Appendf(text, "%s %s\n", one.ID, one.local)
		if peeled, _ := r.Objects.Peel(one.ID, 0); peeled != one.ID {
			text = fmt.Appendf(text, "^%s\n", peeled)
		}
	}
	return lockfile.Edit(r.FS, r.CommonDir+"/packed-refs", func([]byte) ([]byte, error) { return text, nil })
}
