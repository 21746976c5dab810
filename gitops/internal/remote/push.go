package remote

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/transport"
)

// Why a push refuses an update before the remote is asked.
const (
	refusedBehind     = "non-fast-forward"
	refusedFetchFirst = "fetch first"
	refusedExists     = "already exists"
	refusedNeedsForce = "needs force"
	refusedStale      = "stale info"
	refusedUnseen     = "remote ref updated since checkout"
	refusedAtomic     = "atomic push failed"
)

type pusher struct {
	*repo.Repo
	talk
	all, mirror, tags, deletes, prune, force, ifIncludes bool
	dryRun, porcelain, setUpstream, noVerify, atomic     bool
	selfContained, unsigned                              bool
	repository, submodules                               string
	followTags                                           *bool
	leases, serverOptions                                []string

	to      remote
	changes []Change
}

// pushed is an update to one of the remote's references.
type pushed struct {
	transport.Update
	// source is our reference's full name, or else the revision as it was given.
	source string
	// force allows the loss of commits, and forced says that there is such a loss.
	force, forced bool
	// sent says that any Refusal is the remote's.
	sent bool
}

func (u *pushed) isUpToDate() bool { return u.Old == u.New && !u.New.IsZero() }

func (p *pusher) options() []command.Option {
	return p.talk.options(
		command.Flag("-u --set-upstream", &p.setUpstream, "make each branch follow what it is pushed to"),
		command.Flag("-f --force", &p.force, "allow updates that lose commits"),
		command.List("--force-with-lease[=REF[:EXPECTED]]", &p.leases, "force if the remote is as it was last seen"),
		command.Flag("--force-if-includes", &p.ifIncludes, "with a lease, also if the branch once had that commit"),
		command.Flag("-d --delete", &p.deletes, "delete the named references"),
		command.Flag("--all", &p.all, "push every branch"),
		command.Flag("--tags", &p.tags, "push every tag"),
		command.Set("--follow-tags", &p.followTags, new(true), "add the annotated tags of what is pushed"),
		command.Set("--no-follow-tags", &p.followTags, new(false), "do not"),
		command.Flag("--mirror", &p.mirror, "make the remote's references the same as ours"),
		command.Flag("--prune", &p.prune, "delete what a pattern matches there and not here"),
		command.Flag("-n --dry-run", &p.dryRun, "send nothing"),
		command.Flag("--porcelain", &p.porcelain, "report in a form for programs"),
		command.Flag("--atomic", &p.atomic, "make every update or none"),
		command.Flag("--no-verify", &p.noVerify, "skip the pre-push hook"),
		command.Set("--verify", &p.noVerify, false, "do not"),
		command.List("-o --push-option=TEXT", &p.serverOptions, "pass TEXT to the remote's hooks"),
		command.Text("--recurse-submodules=MODE", &p.submodules, "check, or push on-demand, the commits that they need").
			Negated(func() { p.submodules = "false" }),
		command.Flag("--no-thin", &p.selfContained, "send no delta on what only the remote has"),
		command.Do("--no-signed", func() { p.unsigned = true }, "pushes are never signed"),
		command.Text("--repo=REMOTE", &p.repository, "push there, if no operand names a remote"),
	)
}

func runPush(git *repo.Session) error {
	_, err := Push(git)
	return err
}

// Push is the push subcommand. It also returns the changes to the remote's references.
func Push(git *repo.Session) (changes []Change, failure error) {
	var p pusher
	operands := git.Parse(p.options()...)
	p.Repo = git.Repo()
	if len(operands) == 0 && p.repository != "" {
		operands = []string{p.repository}
	}
	if len(operands) > 0 {
		p.to, operands = operandRemote(p.Repo, operands[0]), operands[1:]
	} else if err := p.chooseRemote(); err != nil {
		return nil, err
	}
	p.readSettings()
	if err := p.checkOptions(operands); err != nil {
		return nil, err
	}
	specs := p.refspecs(operands)
	for _, url := range p.to.urls(true) {
		err := p.pushTo(url, specs)
		if _, told := errors.AsType[command.Exit](err); told {
			failure = err
		} else if err != nil {
			return p.changes, err
		}
	}
	return p.changes, failure
}

func (p *pusher) readSettings() {
	settings := p.Config()
	p.mirror = p.mirror || settings.Bool(p.to.key("mirror"), false)
	if p.unsigned {
		p.Override("push.gpgSign", "false")
	}
	p.Refuse("push.gpgSign", "false", "if-asked")
	modes := []string{"nothing", "current", "upstream", "tracking", "simple", "matching"}
	if mode, isSet := settings.Lookup("push.default"); isSet && !slices.Contains(modes, mode.Value) {
		fatal.Stopf("malformed value for push.default: %s", mode.Value)
	}
	if len(p.serverOptions) > 0 {
		return
	}
	for _, option := range settings.All("push.pushOption") {
		p.serverOptions = append(p.serverOptions, option)
		if option == "" {
			p.serverOptions = nil
		}
	}
}

func (p *pusher) chooseRemote() error {
	branch := "branch." + currentBranch(p.Repo)
	named := cmp.Or(p.Config().Get(branch+".pushRemote"), p.Config().Get("remote.pushDefault"),
		p.Config().Get(branch+".remote"))
	if p.to = remoteOf(p.Repo, cmp.Or(named, defaultRemote(p.Repo))); named != "" || p.to.isConfigured() {
		return nil
	}
	return errors.New("No configured push destination.\n" +
		"Either specify the URL from the command-line or configure a remote repository using\n\n" +
		"    git remote add <name> <url>\n\nand then push using the remote name\n\n    git push <name>\n")
}

func (p *pusher) checkOptions(operands []string) error {
	const clash = "options '%s' and '%s' cannot be used together"
	whole := map[bool]string{true: "--all", false: "--mirror"}[p.all]
	switch {
	case p.deletes && (p.all || p.mirror || p.tags):
		return fmt.Errorf(clash, "--delete", "--all/--mirror/--tags")
	case p.deletes && len(operands) == 0:
		return errors.New("--delete doesn't make sense without any refs")
	case p.all && p.mirror:
		return fmt.Errorf(clash, "--all", "--mirror")
	case (p.all || p.mirror) && p.tags:
		return fmt.Errorf(clash, whole, "--tags")
	case (p.all || p.mirror) && len(operands) > 0:
		return fmt.Errorf("%s can't be combined with refspecs", whole)
	case slices.ContainsFunc(p.serverOptions, func(text string) bool {
		return strings.Contains(text, "\n") || len(text) > 60_000
	}):
		return errors.New("push options must not have new line characters, nor exceed the limit of 60000 bytes")
	}
	return nil
}

func (p *pusher) pushTo(target string, specs refspecs) error {
	url := transport.Anonymous(target)
	if p.verbose {
		p.Notef("Pushing to %s", url)
	}
	connection, err := p.to.open(target, true, p.showsProgress(p.Session))
	if err != nil {
		return err
	}
	defer connection.Close()
	list := slices.DeleteFunc(fatal.Must(connection.List()), func(ref transport.Ref) bool { return ref.Name == refs.Head })
	updates, ok := p.plan(specs, list)
	for _, update := range updates {
		update.Refusal = p.judge(update)
	}
	if ok && len(list)+len(updates) == 0 {
		p.Notef("No refs in common and none specified; doing nothing.\nPerhaps you should specify a branch.")
		ok = false
	}
	if !ok || !p.noVerify && !p.Hook("pre-push", hookInput(updates), p.to.name, target) {
		return p.Failf("failed to push some refs to '%s'", url)
	}
	if err := p.checkSubmodules(updates); err != nil {
		return err
	}
	if err := p.send(connection, updates); err != nil {
		return err
	}
	p.report(url, updates)
	return p.conclude(url, updates)
}

// judge returns why an update must not be sent, or "".
func (p *pusher) judge(update *pushed) string {
	if update.isUpToDate() {
		return ""
	}
	forward, commits := isForward(p.Repo, update.Old, update.New)
	leased, refusal := p.checkLease(update)
	switch {
	case refusal != "", update.Old.IsZero(), update.New.IsZero():
	case strings.HasPrefix(update.Name, refs.Tags):
		refusal = refusedExists
	case !p.Objects.Has(update.Old):
		refusal = refusedFetchFirst
	case !commits:
		refusal = refusedNeedsForce
	case !forward:
		refusal = refusedBehind
	}
	update.forced = refusal != ""
	if update.force || p.force || p.mirror || leased {
		return ""
	}
	return refusal
}

// checkLease reports whether a lease covers an update and holds, or else why it does not hold.
func (p *pusher) checkLease(update *pushed) (holds bool, refusal string) {
	at := slices.IndexFunc(p.leases, func(lease string) bool {
		name, _, _ := strings.Cut(lease, ":")
		return slices.Contains(refs.Meanings(name), update.Name)
	})
	if at < 0 {
		if at = slices.Index(p.leases, ""); at < 0 {
			return false, ""
		}
	}
	_, given, stated := strings.Cut(p.leases[at], ":")
	expected := p.Refs.ID(p.TrackingRef(p.to.name, update.Name))
	if stated {
		var err error
		if expected, err = revision.Resolve(p.Repo, given); err != nil && given != "" {
			fatal.Stopf("cannot parse expected object name '%s'", given)
		}
	}
	switch {
	case expected != update.Old:
		return false, refusedStale
	case !stated && !expected.IsZero() && !update.New.IsZero() &&
		(p.ifIncludes || p.Config().Bool("push.useForceIfIncludes", false)) && !p.onceHad(update.source, expected):
		return false, refusedUnseen
	}
	return true, ""
}

// onceHad reports whether a commit was ever in a branch's history, by its reflog.
func (p *pusher) onceHad(branch string, commit object.ID) bool {
	return slices.ContainsFunc(p.Refs.Log(branch), func(entry refs.LogEntry) bool {
		forward, _ := isForward(p.Repo, commit, entry.New)
		return forward
	})
}

func hookInput(updates []*pushed) string {
	var text strings.Builder
	for _, update := range updates {
		if !update.isUpToDate() && !slices.Contains([]string{refusedBehind, refusedStale, refusedUnseen}, update.Refusal) {
			fmt.Fprintln(&text, cmp.Or(update.source, "(delete)"), update.New, update.Name, update.Old)
		}
	}
	return text.String()
}

func (p *pusher) send(connection transport.Connection, updates []*pushed) error {
	spoilt := p.atomic && slices.ContainsFunc(updates, func(update *pushed) bool { return update.Refusal != "" })
	request := transport.PushRequest{Atomic: p.atomic, Options: p.serverOptions, SelfContained: p.selfContained}
	for _, update := range updates {
		switch {
		case update.Refusal != "" || update.isUpToDate():
		case spoilt:
			update.Refusal = refusedAtomic
		default:
			update.sent, request.Updates = true, append(request.Updates, &update.Update)
		}
	}
	if p.dryRun || len(request.Updates) == 0 {
		return nil
	}
	return connection.Push(p.Repo, request)
}
