package remote

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/transport"
)

// role is what FETCH_HEAD says of a fetched reference, and the order in which they are reported.
type role int

const (
	forMerge role = iota
	notForMerge
	unlisted
)

// fetched is a remote's reference, and where it goes: nowhere but FETCH_HEAD if local is "".
type fetched struct {
	transport.Ref
	local string
	force bool
	role  role
}

// fetcher is one fetch from one remote.
type fetcher struct {
	*fetchOptions
	*repo.Repo
	from       remote
	connection transport.Connection
	list       []transport.Ref
	theirs     advertised

	changes []Change
	// column is the width of the remote's names in the report, which has begun if begun is set.
	column int
	begun  bool
	// compact shortens the names in the report.
	compact bool
	// spoilt says that an atomic fetch has an update that is refused, and so makes none.
	spoilt bool
}

func (o *fetchOptions) fetchFrom(r *repo.Repo, from remote, given refspecs) ([]Change, error) {
	r.Refuse("fetch.showForcedUpdates", "true")
	r.Refuse("fetch.followRemoteHEAD", "never")
	if from.isConfigured() {
		r.Refuse(from.key("followRemoteHEAD"), "never")
	}
	form := cmp.Or(r.Config().Get("fetch.output"), "full")
	f := &fetcher{fetchOptions: o, Repo: r, from: from, compact: strings.EqualFold(form, "compact")}
	if !f.compact && !strings.EqualFold(form, "full") {
		return nil, fmt.Errorf("invalid value for 'fetch.output': '%s'", form)
	}
	if !o.appends && !o.dryRun && !o.noFetchHead {
		r.SetState(fetchHead, "") // a failed fetch must leave nothing old to merge
	}
	var err error
	if f.connection, err = from.connect(o.showsProgress(r.Session)); err != nil {
		return nil, err
	}
	defer f.connection.Close()
	err = f.run(given)
	return f.changes, err
}

func (f *fetcher) setting(name string) bool {
	return f.Config().Bool(f.from.key(name), f.Config().Bool("fetch."+name, false))
}

func (f *fetcher) run(given refspecs) (err error) {
	specs, prunes, tags := given, choose(f.prune, f.setting("prune")), f.tags
	if len(given) == 0 {
		specs = f.from.refspecs("fetch")
	}
	// Refspecs on the command line say all that may be pruned.
	if prunes && len(given) == 0 && choose(f.pruneTags, f.setting("pruneTags")) {
		specs = append(specs, allTags())
	}
	if option := f.Config().Get(f.from.key("tagOpt")); tags == nil && (option == "--tags" || option == "--no-tags") {
		tags = new(option == "--tags")
	}
	follows := tags == nil && slices.ContainsFunc(specs, func(spec refspec) bool { return spec.destination != "" })
	prefixes := append(specs.prefixes(), refs.Head)
	prefixes = append(prefixes, f.merges()...)
	if follows || choose(tags, false) {
		prefixes = append(prefixes, refs.Tags)
	}
	if f.list, err = f.connection.List(prefixes...); err != nil {
		return err
	}
	f.theirs = byName(f.list)
	plan := f.plan(specs, len(given) > 0)
	if choose(tags, false) {
		plan = append(plan, f.match(refspecs{allTags()}, notForMerge)...)
	}
	plan = f.settle(plan)
	if err := f.transfer(plan, f.depth, follows); err != nil {
		return err
	}
	if follows {
		followed := followTags(f.Repo, f.list, plan)
		if err := f.transfer(followed, transport.Depth{}, false); err != nil {
			return err
		}
		plan = append(plan, followed...)
	}
	f.spoilt = f.atomic && slices.ContainsFunc(plan, f.wouldRefuse)
	failure := fatal.Catch(func() error {
		if prunes {
			f.removeStale(specs)
		}
		return f.store(plan)
	})
	if failure != nil && f.atomic {
		f.takeBack()
	}
	return failure
}

// merges returns what the current branch follows at this remote.
func (f *fetcher) merges() []string {
	branch := "branch." + currentBranch(f.Repo)
	if f.Config().Get(branch+".remote") != f.from.name {
		return nil
	}
	return f.Config().All(branch + ".merge")
}

// plan says what goes where, for refspecs that were given or else configured.
func (f *fetcher) plan(specs refspecs, given bool) []fetched {
	merges := f.merges()
	if given {
		plan := f.match(specs, forMerge)
		return append(plan, f.alsoTracked(plan)...)
	}
	if len(specs)+len(merges) == 0 {
		if !f.theirs.has(refs.Head) {
			fatal.Stopf("couldn't find remote ref HEAD")
		}
		return []fetched{{Ref: f.theirs[refs.Head]}}
	}
	plan := f.match(specs, notForMerge)
	if len(merges) == 0 && len(plan) > 0 && !specs[0].isPattern() {
		plan[0].role = forMerge
	}
	for _, merge := range merges {
		names := f.theirs.expand(merge)
		if len(names) == 0 {
			continue
		}
		if at := slices.IndexFunc(plan, func(one fetched) bool { return one.Name == names[0] }); at >= 0 {
			plan[at].role = forMerge
		} else {
			plan = append(plan, fetched{Ref: f.theirs[names[0]]})
		}
	}
	return plan
}

func (f *fetcher) match(specs refspecs, role role) []fetched {
	return matchFetched(specs, f.list, f.theirs, role)
}

func matchFetched(specs refspecs, list []transport.Ref, theirs advertised, role role) (plan []fetched) {
	for _, spec := range specs {
		id, isID := object.ParseID(spec.source)
		switch names := theirs.expand(spec.source); {
		case spec.negative:
		case spec.isPattern():
			for _, ref := range list {
				local, ok := refs.Map(spec.source, spec.destination, ref.Name)
				if ok && !ref.ID.IsZero() && strings.HasPrefix(local, "refs/") && refs.ValidName(local) {
					plan = append(plan, fetched{ref, local, spec.force, role})
				}
			}
		case isID:
			plan = append(plan, fetched{transport.Ref{Name: spec.source, ID: id}, localName(spec.destination), spec.force, role})
		case len(names) == 0:
			fatal.Stopf("couldn't find remote ref %s", spec.source)
		default:
			plan = append(plan, fetched{theirs[names[0]], localName(spec.destination), spec.force, role})
		}
	}
	return slices.DeleteFunc(plan, func(one fetched) bool { return specs.excludes(one.Name) })
}

func localName(name string) string {
	switch first, _, nested := strings.Cut(name, "/"); {
	case name == "", nested && first == "refs":
		return name
	case nested && (first == "heads" || first == "tags" || first == "remotes"):
		return "refs/" + name
	}
	return refs.Heads + name
}

// alsoTracked keeps the remote-tracking branches of what was named up to date.
func (f *fetcher) alsoTracked(plan []fetched) (more []fetched) {
	configured := f.from.refspecs("fetch")
	if len(f.refmap) > 0 {
		words := slices.DeleteFunc(slices.Clone(f.refmap), func(word string) bool { return word == "" })
		configured = parseRefspecs(words, false)
	}
	for _, spec := range configured {
		for _, one := range plan {
			local, ok := refs.Map(spec.source, spec.destination, one.Name)
			if ok && spec.destination != "" && !configured.excludes(one.Name) {
				more = append(more, fetched{one.Ref, localName(local), spec.force, unlisted})
			}
		}
	}
	return more
}

// settle drops what is planned twice. A plan that cannot be carried out is fatal.
func (f *fetcher) settle(plan []fetched) (settled []fetched) {
	sources := map[string]string{}
	for _, one := range plan {
		switch source, taken := sources[one.local]; {
		case !taken || one.local == "":
			sources[one.local], settled = one.Name, append(settled, one)
		case source != one.Name && one.role != unlisted:
			fatal.Stopf("Cannot fetch both %s and %s to %s", source, one.Name, one.local)
		}
		if strings.HasPrefix(one.local, refs.Heads) {
			checkout, busy := f.CheckedOut(one.local)
			if busy && !f.movesAnyHead && !(f.movesHead && checkout.GitDir == f.GitDir) {
				fatal.Stopf("refusing to fetch into branch '%s' checked out at '%s'", one.local, checkout.Dir)
			}
		}
	}
	return settled
}

func (f *fetcher) transfer(plan []fetched, depth transport.Depth, tags bool) error {
	return transfer(f.Repo, f.connection, plan, transport.FetchRequest{Depth: depth, Tags: tags})
}

// transfer fetches the objects of a plan that a repository lacks.
func transfer(r *repo.Repo, from transport.Connection, plan []fetched, request transport.FetchRequest) error {
	for _, one := range plan {
		if request.Depth.IsSet() || !r.Objects.Has(one.ID) {
			request.Wants = append(request.Wants, one.ID)
		}
	}
	if len(request.Wants) == 0 {
		return nil
	}
	slices.SortFunc(request.Wants, object.ID.Compare)
	request.Wants = slices.Compact(request.Wants)
	return from.Fetch(r, request)
}

// followTags returns the remote's new tags of what a repository has.
func followTags(r *repo.Repo, list []transport.Ref, plan []fetched) (tags []fetched) {
	taken := map[string]bool{}
	for _, one := range plan {
		taken[one.local] = true
	}
	for _, ref := range r.Refs.List(refs.Tags) {
		taken[ref.Name] = true
	}
	for _, ref := range list {
		if strings.HasPrefix(ref.Name, refs.Tags) && !taken[ref.Name] && r.Objects.Has(cmp.Or(ref.Peeled, ref.ID)) {
			tags = append(tags, fetched{Ref: ref, local: ref.Name, role: notForMerge})
		}
	}
	return tags
}

// staleRefs returns the references that were fetched from ones that the remote no longer has.
func staleRefs(r *repo.Repo, specs refspecs, theirs advertised) []refs.Ref {
	return slices.DeleteFunc(r.Refs.List("refs/"), func(ref refs.Ref) bool {
		sources := specs.sources(ref.Name)
		lives := func(source string) bool { return len(theirs.expand(source)) > 0 }
		return ref.Target != "" || len(sources) == 0 || slices.ContainsFunc(sources, lives)
	})
}
