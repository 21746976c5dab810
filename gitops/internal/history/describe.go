package history

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// landmark is a reference that a commit can be named after.
type landmark struct {
	name string
	// rank is 2 for an annotated tag, 1 for another tag, and 0 for any other reference.
	rank   int
	tagged time.Time
	// ownName is the name in an annotated tag, which counts for more than its reference's.
	ownName string
}

type describer struct {
	*repo.Repo
	all, tags, long, always, firstParent, contains bool
	candidates, abbrev                             int
	matching, excluded                             []string
	landmarks                                      map[object.ID]landmark
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return glob.Compile(pattern, glob.Options{}).Match(name)
	})
}

func runDescribe(git *repo.Session) error {
	d := describer{Repo: git.Repo(), candidates: 10}
	d.abbrev = d.AbbrevLength()
	var dirty, broken *string
	mark := func(name string, target **string, help string) command.Option {
		return command.Func("--"+name+"[=MARK]", func(text string) error {
			if text == "" && !slices.Contains(git.Args, "--"+name+"=") {
				text = "-" + name
			}
			*target = &text
			return nil
		}, help).Negated(func() { *target = nil })
	}
	names := git.Parse(
		command.Flag("--tags", &d.tags, "use lightweight tags too"),
		command.Flag("--all", &d.all, "use any reference"),
		command.Flag("--contains", &d.contains, "use a tag that comes after the commit"),
		command.Flag("--long", &d.long, "show the distance even if it is 0"),
		command.Flag("--always", &d.always, "fall back on the commit's name"),
		command.Flag("--first-parent", &d.firstParent, "follow only first parents"),
		command.Count("--candidates=COUNT", &d.candidates, "how many tags to weigh (10)"),
		command.Set("--exact-match", &d.candidates, 0, "only a tag on the commit itself"),
		command.List("--match=GLOB", &d.matching, "only matching tags"),
		command.List("--exclude=GLOB", &d.excluded, "no matching tags"),
		command.Func("--abbrev[=DIGITS]", func(digits string) (err error) {
			if d.abbrev, err = strconv.Atoi(cmp.Or(digits, "7")); err != nil {
				return command.Usagef("option `abbrev' expects a numerical value")
			}
			if d.abbrev != 0 {
				d.abbrev = min(max(d.abbrev, 4), object.HexSize)
			}
			return nil
		}, "the length of the commit's name, or 0 for the tag alone"),
		mark("dirty", &dirty, "add MARK if the files have changed"),
		mark("broken", &broken, "the same, and MARK if that cannot be told"),
	)
	suffix := ""
	switch {
	case d.long && d.abbrev == 0:
		return errors.New("options '--long' and '--abbrev=0' cannot be used together")
	case dirty != nil && len(names) > 0:
		return errors.New("option '--dirty' and commit-ishes cannot be used together")
	case broken != nil && len(names) > 0:
		return errors.New("option '--broken' and commit-ishes cannot be used together")
	case dirty != nil || broken != nil:
		suffix = dirtMark(git.WorkRepo(), *cmp.Or(dirty, new("-dirty")), broken)
	}
	if len(names) == 0 {
		names = []string{refs.Head}
	}
	d.loadLandmarks()
	if len(d.landmarks) == 0 && !d.always && !d.contains {
		return errors.New("No names found, cannot describe anything.")
	}
	for _, name := range names {
		id, err := revision.ResolveCommitish(d.Repo, name)
		if err != nil || !d.Objects.Has(id) {
			return command.Errorf("Not a valid object name %s", name)
		}
		commit, isCommit := d.Objects.Peel(id, object.TypeCommit)
		switch kind, _ := d.Objects.Info(id); {
		case isCommit:
			git.Stdout.Line(d.describe(commit) + suffix)
		case kind == object.TypeBlob:
			git.Stdout.Line(d.describeBlob(id))
		default:
			return command.Errorf("%s is neither a commit nor blob", name)
		}
	}
	return nil
}

// dirtMark returns what says that the files have changed, or that they cannot be compared, or "".
func dirtMark(r *repo.Repo, dirty string, broken *string) (mark string) {
	err := fatal.Catch(func() error {
		if len(changes.NewPlain(r.Session).TreeToFiles(r.HeadTree())) > 0 {
			mark = dirty
		}
		return nil
	})
	if err != nil && broken != nil {
		return *broken
	}
	fatal.Check(err)
	return mark
}

// describeBlob names the first commit in the history of HEAD that has a blob, and its path there.
func (d *describer) describeBlob(blob object.ID) string {
	w, differ := revwalk.New(d.Repo), changes.NewPlain(d.Session)
	w.Reverse = true
	w.AddHead()
	var before object.ID
	for n := range w.All {
		for _, change := range differ.Trees(before, n.Tree) {
			if change.New.ID == blob {
				return d.describe(n.ID) + ":" + change.New.Path
			}
		}
		before = n.Tree
	}
	return ""
}

func (d *describer) loadLandmarks() {
	d.landmarks = map[object.ID]landmark{}
	for _, ref := range d.Refs.List("refs/") {
		short, isTag := refs.Short(ref.Name), strings.HasPrefix(ref.Name, refs.Tags)
		if !isTag && !d.all || matchesAny(d.excluded, short) || len(d.matching) > 0 && !matchesAny(d.matching, short) {
			continue
		}
		if short == ref.Name && len(d.excluded)+len(d.matching) > 0 {
			continue // patterns are only for tags and branches
		}
		mark := landmark{name: short}
		if d.all {
			mark.name = strings.TrimPrefix(ref.Name, "refs/")
		}
		id, _ := d.Objects.Peel(ref.ID, 0)
		if id != ref.ID {
			tag := d.Objects.Tag(ref.ID)
			mark.rank, mark.tagged, mark.ownName = 2, tag.Tagger.When, tag.Name
			if d.all {
				mark.ownName = "tags/" + tag.Name
			}
		} else if isTag {
			mark.rank = 1
		}
		if known, ok := d.landmarks[id]; !ok || cmp.Or(mark.rank-known.rank, mark.tagged.Compare(known.tagged)) > 0 {
			d.landmarks[id] = mark
		}
	}
}

func (d *describer) usable(id object.ID) bool {
	mark, ok := d.landmarks[id]
	return ok && (d.tags || d.all || mark.rank == 2)
}

func (d *describer) describe(id object.ID) string {
	if d.contains {
		names := namer{Repo: d.Repo, tagsOnly: !d.all, bare: true, matching: d.matching, excluded: d.excluded}
		return cmp.Or(names.name(id), d.fallBack(id, names.name(id) == "", "cannot describe '%s'"))
	}
	if d.candidates == 0 && !d.usable(id) {
		fatal.Stopf("no tag exactly matches '%s'", id)
	}
	best, distance, sawOthers := d.nearest(id)
	switch {
	case best.IsZero() && sawOthers:
		return d.fallBack(id, true, "No annotated tags can describe '%s'.\nHowever, there were unannotated tags: try --tags.")
	case best.IsZero():
		return d.fallBack(id, true, "No tags can describe '%s'.\nTry --always, or create some tags.")
	}
	mark := d.landmarks[best]
	misnamed := mark.rank == 2 && mark.ownName != mark.name
	if misnamed {
		d.Notef("warning: tag '%s' is externally known as '%s'", mark.name, mark.ownName)
		mark.name = mark.ownName
	}
	if !misnamed && (d.abbrev == 0 || distance == 0 && !d.long) {
		return mark.name
	}
	return fmt.Sprintf("%s-%d-g%s", mark.name, distance, d.Objects.Abbreviate(id, cmp.Or(d.abbrev, object.HexSize)))
}

func (d *describer) fallBack(id object.ID, needed bool, complaint string) string {
	if needed && !d.always {
		fatal.Stopf(complaint, id)
	}
	return d.Objects.Abbreviate(id, cmp.Or(d.abbrev, object.HexSize))
}

// contender is a landmark, and how many of the commits that were walked are not known to be in
// its history. Equal dates can make that more than the truth, as they do for git.
type contender struct {
	id       object.ID
	bit      uint64
	distance int
}

// mostContenders is as many as git weighs.
const mostContenders = 27

// nearest returns the landmark that leaves the fewest commits unaccounted for.
func (d *describer) nearest(id object.ID) (best object.ID, distance int, sawOthers bool) {
	if d.usable(id) {
		return id, 0, false
	}
	w := revwalk.New(d.Repo)
	w.Tips, w.FirstParent = []revwalk.Tip{{ID: id}}, d.firstParent
	var contenders []*contender
	leader := func() *contender {
		return slices.MinFunc(contenders, func(a, b *contender) int { return a.distance - b.distance })
	}
	// waiting holds, for each commit that is yet to be walked, the contenders that reach it.
	waiting, walked, full := map[object.ID]uint64{}, map[object.ID]bool{}, false
	for n := range w.All {
		reached := waiting[n.ID]
		delete(waiting, n.ID)
		_, named := d.landmarks[n.ID]
		sawOthers = sawOthers || named
		if d.usable(n.ID) && !full {
			if full = len(contenders) == min(d.candidates, mostContenders); full {
				contenders = []*contender{leader()}
			} else {
				reached |= 1 << len(contenders)
				contenders = append(contenders, &contender{n.ID, 1 << len(contenders), len(walked)})
			}
		}
		for _, c := range contenders {
			if reached&c.bit == 0 {
				c.distance++
			}
		}
		walked[n.ID] = true
		for i, parent := range n.Parents {
			if !walked[parent] && (i == 0 || !d.firstParent) {
				waiting[parent] |= reached
			}
		}
		if len(contenders) > 0 && reachesAll(leader().bit, waiting) {
			break
		}
	}
	if len(contenders) == 0 {
		return object.ID{}, 0, sawOthers
	}
	return leader().id, leader().distance, sawOthers
}

func reachesAll(bit uint64, waiting map[object.ID]uint64) bool {
	for _, reached := range waiting {
		if reached&bit == 0 {
			return false
		}
	}
	return true
}
