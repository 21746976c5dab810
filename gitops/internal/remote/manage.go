package remote

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

const (
	statusNoRemote     = command.Exit(2)
	statusRemoteExists = command.Exit(3)
	anyNumber          = 1 << 30
)

// action is a word after "git remote".
type action struct {
	name, usage string
	run         func(r *repo.Repo) error
}

var actions = []action{
	{"add", "[OPTION]... NAME URL", addRemote}, {"remove", "NAME", removeRemote}, {"rm", "NAME", removeRemote},
	{"rename", "OLD NEW", renameRemote}, {"get-url", "[--push] [--all] NAME", getURL},
	{"set-url", "[--push] [--add | --delete] NAME URL [OLD]", setURL}, {"set-head", "NAME (-a | -d | BRANCH)", setHead},
	{"set-branches", "[--add] NAME BRANCH...", setBranches}, {"show", "[-n] [NAME]...", showRemotes},
	{"prune", "[-n] NAME...", pruneRemotes}, {"update", "[-p] [NAME]...", updateRemotes},
}

func manage(git *repo.Session) error {
	var verbose bool
	git.Subcommand.Summary += " The actions:"
	for _, action := range actions {
		git.Subcommand.Summary += "\n  " + action.name + " " + action.usage
	}
	words := git.ParseWith(command.Parser{
		InOrder: true, Options: []command.Option{command.Flag("-v --verbose", &verbose, "list the URLs too")},
	})
	r := git.Repo()
	if len(words) == 0 || slices.Equal(words, []string{"show"}) {
		listRemotes(r, verbose)
		return nil
	}
	for _, action := range actions {
		if action.name == words[0] {
			git.Args, git.Subcommand = words[1:], repo.Subcommand{Name: "remote " + action.name, Usage: action.usage}
			return action.run(r)
		}
	}
	return command.Usagef("unknown subcommand: `%s'", words[0])
}

func listRemotes(r *repo.Repo, verbose bool) {
	for _, name := range slices.Sorted(slices.Values(r.Config().Subsections("remote"))) {
		if !verbose {
			r.Stdout.Line(name)
			continue
		}
		r.Stdout.Printf("%s\t%s (fetch)\n", name, remoteOf(r, name).url())
		for _, url := range remoteOf(r, name).urls(true) {
			r.Stdout.Printf("%s\t%s (push)\n", name, url)
		}
	}
}

func operandsOf(r *repo.Repo, least, most int, options ...command.Option) []string {
	operands := r.Parse(options...)
	if len(operands) < least || len(operands) > most {
		fatal.Check(command.Usagef("wrong number of arguments"))
	}
	return operands
}

// existing returns a remote that must be configured. Some actions put a colon in their complaint.
func existing(r *repo.Repo, name, colon string) remote {
	found := remoteOf(r, name)
	if !found.isLocal() {
		r.Notef("error: No such remote%s '%s'", colon, name)
		fatal.Check(statusNoRemote)
	}
	return found
}

func validRemoteName(name string) bool { return refs.ValidName(refs.Remotes + name + "/test") }

func checkNewName(r *repo.Repo, name string) error {
	if remoteOf(r, name).isLocal() {
		r.Notef("error: remote %s already exists.", name)
		return statusRemoteExists
	}
	if !validRemoteName(name) {
		return fmt.Errorf("'%s' is not a valid remote name", name)
	}
	return nil
}

func (m remote) trackingPrefix() string { return refs.Remotes + m.name + "/" }

func (m remote) addBranches(file *config.File, branches []string, mirrors bool) {
	from, to := refs.Heads, m.trackingPrefix()
	if mirrors {
		from, to = "refs/", "refs/"
	}
	for _, branch := range branches {
		file.Add(m.key("fetch"), "+"+from+branch+":"+to+branch)
	}
}

func addRemote(r *repo.Repo) error {
	var fetch bool
	var branches []string
	var head, tags, mirror string
	operands := operandsOf(r, 2, 2,
		command.Flag("-f --fetch", &fetch, "fetch from it at once"),
		command.List("-t --track=BRANCH", &branches, "fetch only these branches"),
		command.Text("-m --master=BRANCH", &head, "make this its HEAD"),
		command.Set("--tags", &tags, "--tags", "always fetch every tag"),
		command.Set("--no-tags", &tags, "--no-tags", "never fetch tags"),
		command.Func("--mirror[=fetch|push]", func(way string) (err error) {
			mirror = "both"
			if way != "" {
				mirror, err = command.Choose("--mirror", way, "fetch", "push")
			}
			return err
		}, "copy every reference"),
	)
	if mirror == "both" {
		r.Notef("warning: --mirror is dangerous and deprecated; please\n\t use --mirror=fetch or --mirror=push instead")
	}
	if mirror != "" && head != "" {
		return errors.New("specifying a master branch makes no sense with --mirror")
	}
	if mirror == "push" && len(branches) > 0 {
		return errors.New("specifying branches to track makes sense only with fetch mirrors")
	}
	added := remoteOf(r, operands[0])
	if err := checkNewName(r, added.name); err != nil {
		return err
	}
	if len(branches) == 0 {
		branches = []string{"*"}
	}
	r.EditConfig(func(file *config.File) {
		file.Set(added.key("url"), operands[1])
		if mirror != "push" {
			added.addBranches(file, branches, mirror != "")
		}
		if mirror == "push" || mirror == "both" {
			file.Set(added.key("mirror"), "true")
		}
		if tags != "" {
			file.Set(added.key("tagOpt"), tags)
		}
	})
	moveRecord(r, added.name, "")
	recordURL(r, added.key("url"), operands[1])
	if fetch {
		r.Stdout.Line("Updating " + added.name)
		if r.Git("fetch", "--", added.name) != nil {
			return r.Failf("Could not fetch %s", added.name)
		}
	}
	if head != "" {
		return r.Refs.SetSymbolic(added.trackingPrefix()+refs.Head, added.trackingPrefix()+head, "remote add")
	}
	return nil
}

func getURL(r *repo.Repo) error {
	var pushing, all bool
	name := operandsOf(r, 1, 1,
		command.Flag("--push", &pushing, "the URL to push to"), command.Flag("--all", &all, "not only the first"))[0]
	found := remoteOf(r, name)
	if !found.isConfigured() {
		r.Notef("error: No such remote '%s'", name)
		return statusNoRemote
	}
	for i, url := range found.urls(pushing) {
		if i == 0 || all {
			r.Stdout.Line(url)
		}
	}
	return nil
}

func setURL(r *repo.Repo) error {
	var pushing, adds, deletes bool
	operands := operandsOf(r, 2, 3,
		command.Flag("--push", &pushing, "change the URL to push to"),
		command.Flag("--add", &adds, "add one more"), command.Flag("--delete", &deletes, "remove those that match"))
	if adds && deletes {
		return errors.New("--add --delete doesn't make sense")
	}
	changed, url := existing(r, operands[0], ""), operands[1]
	key := changed.key(map[bool]string{false: "url", true: "pushurl"}[pushing])
	var filter config.Filter
	pattern := operands[len(operands)-1]
	if deletes || len(operands) == 3 {
		compiled, err := regex.Compile(pattern, regex.Options{Syntax: regex.Extended})
		if err != nil {
			return fmt.Errorf("Invalid old URL pattern: %s", pattern)
		}
		if filter = compiled.MatchString; !slices.ContainsFunc(r.Config().All(key), filter) {
			return fmt.Errorf("No such URL found: %s", pattern)
		}
	}
	r.EditConfig(func(file *config.File) {
		switch {
		case adds:
			file.Add(key, url)
		case deletes && !pushing && file.Count(key, filter) == file.Count(key, nil):
			fatal.Stopf("Will not delete all non-push URLs")
		case deletes:
			file.Unset(key, filter)
		case file.Count(key, filter) > 1:
			fatal.Stopf("could not set '%s' to '%s': it has multiple values", key, url)
		default:
			file.Replace(key, url, filter)
		}
	})
	recordURL(r, key, url)
	return nil
}

func setBranches(r *repo.Repo) error {
	var adds bool
	operands := operandsOf(r, 1, anyNumber, command.Flag("--add", &adds, "keep those that are fetched now"))
	changed := existing(r, operands[0], "")
	mirrors := r.Config().Bool(changed.key("mirror"), false)
	r.EditConfig(func(file *config.File) {
		if !adds {
			file.Unset(changed.key("fetch"), nil)
		}
		changed.addBranches(file, operands[1:], mirrors)
	})
	return nil
}

func setHead(r *repo.Repo) error {
	var asks, deletes bool
	operands := operandsOf(r, 1, 2,
		command.Flag("-a --auto", &asks, "ask the remote"), command.Flag("-d --delete", &deletes, "remove it"))
	changed, branch := remoteOf(r, operands[0]), operands[len(operands)-1]
	switch {
	case (asks || deletes) == (len(operands) == 2):
		return command.Usagef("give one of -a, -d and a branch")
	case deletes:
		return r.Refs.Delete(changed.trackingPrefix() + refs.Head)
	case asks:
		head := remoteHead(changed.list(refs.Head, refs.Heads), r.DefaultBranch())
		if branch = refs.Short(head.Name); head.ID.IsZero() || branch == head.Name {
			return r.Failf("Cannot determine remote HEAD")
		}
	}
	target := changed.trackingPrefix() + branch
	if !r.Refs.Exists(target) {
		return r.Failf("Not a valid ref: %s", target)
	}
	if asks {
		r.Stdout.Printf("%s/HEAD set to %s\n", changed.name, branch)
	}
	return r.Refs.SetSymbolic(changed.trackingPrefix()+refs.Head, target, "remote set-head")
}

func pruneRemotes(r *repo.Repo) error {
	var dryRun bool
	for _, name := range operandsOf(r, 1, anyNumber, command.Flag("-n --dry-run", &dryRun, "only list them")) {
		pruned, verb, fate := operandRemote(r, name), "would prune", "will become"
		for i, ref := range staleRefs(r, pruned.refspecs("fetch"), byName(pruned.list())) {
			if i == 0 {
				r.Stdout.Printf("Pruning %s\nURL: %s\n", name, pruned.url())
			}
			if !dryRun {
				verb, fate = "pruned", "has become"
				fatal.Check(r.Refs.Delete(ref.Name))
			}
			r.Stdout.Printf(" * [%s] %s\n", verb, strings.TrimPrefix(ref.Name, refs.Remotes))
			if head, _ := r.Refs.Read(pruned.trackingPrefix() + refs.Head); head.Target == ref.Name {
				r.Stdout.Printf(" %s %s dangling!\n", head.Name, fate)
			}
		}
	}
	return nil
}

func updateRemotes(r *repo.Repo) error {
	var o fetchOptions
	names := r.Parse(command.Set("-p --prune", &o.prune, new(true), "remove what a remote no longer has"))
	if len(names) == 0 {
		names = []string{"default"}
	}
	if slices.Equal(names, []string{"default"}) && r.Config().Get("remotes.default") == "" {
		names = activeRemotes(r)
	} else {
		names = expandGroups(r, names)
	}
	_, err := o.fetchEach(r, names)
	return err
}
