package remote

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/transport"
)

// fetchOptions is what fetch and pull share.
type fetchOptions struct {
	talk
	depth                                  transport.Depth
	all, tags, prune, pruneTags            *bool
	force, unshallow, dryRun, setUpstream  bool
	submodules                             string
	deepen                                 int
	appends, noFetchHead, multiple, atomic bool
	// refmap, if there is one, stands for remote.NAME.fetch in updating the remote-tracking branches.
	refmap []string
	// movesHead lets the current branch be fetched into, and movesAnyHead that of every working tree.
	movesHead, movesAnyHead bool
}

func depthOptions(git *repo.Session, depth *transport.Depth) []command.Option {
	return []command.Option{
		command.Func("--depth=N", func(value string) error { return setDepth(depth, value) }, "keep N commits of history"),
		command.Func("--shallow-since=DATE", func(value string) error {
			depth.Since, _ = git.ParseDate(value)
			return nil
		}, "keep the history since DATE"),
	}
}

func setDepth(depth *transport.Depth, value string) error {
	count, err := strconv.ParseInt(value, 10, 32)
	if err != nil || count < 1 {
		return fmt.Errorf("depth %s is not a positive number", value)
	}
	depth.Commits = int(count)
	return nil
}

func (o *fetchOptions) options(git *repo.Session, others ...command.Option) []command.Option {
	return slices.Concat(others, depthOptions(git, &o.depth), o.talk.options(
		command.Func("--deepen=N", func(value string) error {
			count, err := strconv.ParseInt(value, 10, 32)
			if err != nil {
				return command.Usagef("option `deepen' expects a numerical value")
			}
			o.deepen = int(count)
			return nil
		}, "add N commits to a shallow history"),
		command.Flag("--unshallow", &o.unshallow, "fetch all the history"),
		command.Set("--all", &o.all, new(true), "fetch from every remote"),
		command.List("--refmap=REFSPEC", &o.refmap, "track what is named by this, and not as configured"),
		command.Implied("-k --keep", "a pack is kept as it came"),
		command.Implied("--update-shallow", "a shallow remote's boundary is always taken"),
		command.Implied("--show-forced-updates", "they are always found"),
		command.Set("-t --tags", &o.tags, new(true), "fetch every tag"),
		command.Set("-p --prune", &o.prune, new(true), "remove what the remote no longer has"),
		command.Set("--no-prune", &o.prune, new(false), "do not"),
		command.Flag("-f --force", &o.force, "allow updates that lose commits"),
		command.Flag("-a --append", &o.appends, "add to FETCH_HEAD"),
		command.Flag("--dry-run", &o.dryRun, "change no reference"),
		command.Flag("--set-upstream", &o.setUpstream, "make the current branch follow what is fetched"),
		recursionOption(&o.submodules, "fetch in submodules too: yes, no or on-demand"),
		command.Implied("-j --jobs=N", "remotes are fetched in turn"),
	))
}

func runFetch(git *repo.Session) error {
	_, err := Fetch(git)
	return err
}

// Fetch is the fetch subcommand. It also returns the changes to references.
func Fetch(git *repo.Session) ([]Change, error) {
	var o fetchOptions
	operands := git.Parse(o.options(git,
		command.Set("-n --no-tags", &o.tags, new(false), "fetch no tag that is not named"),
		command.Set("-P --prune-tags", &o.pruneTags, new(true), "with --prune, remove tags too"),
		command.Flag("-m --multiple", &o.multiple, "take each operand as a remote"),
		command.Flag("-u --update-head-ok", &o.movesAnyHead, "allow fetching into a branch that is checked out"),
		command.Flag("--no-write-fetch-head", &o.noFetchHead, "leave FETCH_HEAD alone"),
		command.Flag("--atomic", &o.atomic, "make every update or none"),
		command.Implied("--no-auto-gc --no-auto-maintenance", "there is none"),
	)...)
	r := git.Repo()
	r.Setenv("GIT_REFLOG_ACTION", r.ReflogAction(commandLine(git)))
	return o.fetch(r, operands)
}

// commandLine is what a reflog says of a fetch or a pull. It holds no password.
func commandLine(git *repo.Session) string {
	words := []string{git.Subcommand.Name}
	for _, word := range git.Args {
		words = append(words, transport.Anonymous(word))
	}
	return strings.Join(words, " ")
}

// settleDepth makes one depth of the options that move the boundary.
func (o *fetchOptions) settleDepth(r *repo.Repo) error {
	isShallow := len(r.Objects.Shallow()) > 0
	switch {
	case o.deepen < 0:
		return errors.New("negative depth in --deepen is not supported")
	case o.deepen > 0 && o.depth.Commits > 0:
		return errors.New("options '--deepen' and '--depth' cannot be used together")
	case o.unshallow && (o.depth.IsSet() || o.deepen > 0):
		return errors.New("options '--depth' and '--unshallow' cannot be used together")
	case !o.depth.Since.IsZero() && o.depth.Commits+o.deepen > 0:
		return errDepthAndDate
	case o.unshallow && !isShallow:
		return errors.New("--unshallow on a complete repository does not make sense")
	case o.unshallow:
		o.depth.Commits = math.MaxInt32
	case o.deepen > 0 && isShallow:
		o.depth = transport.Depth{Commits: o.deepen, Relative: true}
	}
	return nil
}

var errDepthAndDate = errors.New("a depth and --shallow-since cannot be used together")

// fetch fetches what the operands of fetch or pull name.
func (o *fetchOptions) fetch(r *repo.Repo, operands []string) ([]Change, error) {
	if err := o.settleDepth(r); err != nil {
		return nil, err
	}
	changes, err := o.fetchNamed(r, operands)
	if err != nil {
		return changes, err
	}
	return changes, o.fetchSubmodules(r, changes)
}

func (o *fetchOptions) fetchNamed(r *repo.Repo, operands []string) ([]Change, error) {
	all := choose(o.all, len(operands) == 0 && r.Config().Bool("fetch.all", false))
	switch {
	case all && len(operands) == 1:
		return nil, errors.New("fetch --all does not take a repository argument")
	case all && len(operands) > 1:
		return nil, errors.New("fetch --all does not make sense with refspecs")
	case len(o.refmap) > 0 && (len(operands) < 2 || o.multiple):
		return nil, errors.New("--refmap option is only meaningful with command-line refspec(s)")
	case all:
		return o.fetchEach(r, activeRemotes(r))
	case o.multiple:
		return o.fetchEach(r, expandGroups(r, operands))
	case len(operands) == 0:
		name := defaultRemote(r)
		if from := remoteOf(r, name); from.isConfigured() || r.Config().Get("branch."+currentBranch(r)+".remote") != "" {
			return o.fetchFrom(r, from, nil)
		}
		r.SetState(fetchHead, "")
		return nil, nil
	case r.Config().Get("remotes."+operands[0]) == "":
	case len(operands) == 1:
		return o.fetchEach(r, expandGroups(r, operands))
	case len(expandGroups(r, operands[:1])) > 1:
		return nil, errors.New("fetching a group and specifying refspecs does not make sense")
	default:
		return o.fetchFrom(r, remoteOf(r, expandGroups(r, operands[:1])[0]), parseRefspecs(operands[1:], false))
	}
	return o.fetchFrom(r, operandRemote(r, operands[0]), parseRefspecs(operands[1:], false))
}

// activeRemotes returns the remotes that are not to be skipped. Git has two names for that setting.
func activeRemotes(r *repo.Repo) []string {
	return slices.DeleteFunc(r.Config().Subsections("remote"), func(name string) (skips bool) {
		for _, entry := range r.Config() {
			if entry.Key == "remote."+name+".skipfetchall" || entry.Key == "remote."+name+".skipdefaultupdate" {
				skips = entry.Bool()
			}
		}
		return skips
	})
}

func expandGroups(r *repo.Repo, words []string) (names []string) {
	for _, word := range words {
		members := strings.FieldsFunc(strings.Join(r.Config().All("remotes."+word), " "), func(c rune) bool {
			return c == ' ' || c == '\t' || c == '\n'
		})
		if len(members) > 0 {
			names = append(names, members...)
		} else {
			names = append(names, word)
			if !remoteOf(r, word).isConfigured() {
				fatal.Stopf("no such remote or remote group: %s", word)
			}
		}
	}
	return names
}

// fetchEach fetches from several remotes, and goes on after one that fails.
func (o *fetchOptions) fetchEach(r *repo.Repo, names []string) (changes []Change, failure error) {
	if len(names) == 1 && !o.multiple {
		return o.fetchFrom(r, remoteOf(r, names[0]), nil)
	}
	if o.atomic {
		return nil, errors.New("--atomic can only be used when fetching from one remote")
	}
	for _, name := range names {
		if !o.quiet {
			r.Stdout.Line("Fetching " + name)
			r.Stdout.Flush()
		}
		err := fatal.Catch(func() error {
			made, err := o.fetchFrom(r, remoteOf(r, name), nil)
			changes = append(changes, made...)
			return err
		})
		o.appends = true
		if err == nil {
			continue
		}
		r.CheckInterrupt()
		if _, told := errors.AsType[command.Exit](err); !told {
			r.Notef("fatal: %w", err)
		}
		failure = r.Failf("could not fetch %s", name)
	}
	return changes, failure
}
