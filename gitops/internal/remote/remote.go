// Package remote holds the subcommands that work with another repository: clone, fetch, pull, push,
// remote and ls-remote. Package transport does the talking.
package remote

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/branch"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/transport"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "clone", Usage: "[OPTION]... URL [DIRECTORY]", Summary: "Copy a repository.", Run: runClone},
	{Name: "fetch", Usage: "[OPTION]... [REMOTE [REFSPEC]...]", Summary: "Get a remote's commits.", Run: runFetch},
	{Name: "pull", Usage: "[OPTION]... [REMOTE [REFSPEC]...]", Summary: "Fetch, then merge or rebase.", Run: runPull},
	{Name: "push", Usage: "[OPTION]... [REMOTE [REFSPEC]...]", Summary: "Send commits to a remote.", Run: runPush},
	{Name: "remote", Usage: "[-v] [ACTION [ARGUMENT]...]", Summary: "List and change the remotes.", Run: manage},
	{Name: "ls-remote", Usage: "[OPTION]... [REMOTE [PATTERN]...]", Summary: "List a remote's references.", Run: list},
}

// remote is another repository, by its name in the configuration or by a URL.
type remote struct {
	git  *repo.Session
	name string
	// dir is where a relative path starts.
	dir string
	// isOperand says that the command line gives the name, and no setting.
	isOperand bool
}

func remoteOf(r *repo.Repo, name string) remote {
	return remote{git: r.Session, name: name, dir: r.WorkTree}
}

// operandRemote is remoteOf for a name on the command line.
func operandRemote(r *repo.Repo, name string) remote {
	named := remoteOf(r, name)
	named.isOperand = true
	return named
}

func (m remote) key(name string) string { return "remote." + m.name + "." + name }

func (m remote) isConfigured() bool {
	return slices.Contains(m.git.Config().Subsections("remote"), m.name)
}

// isLocal reports whether the repository's own configuration has the remote, so that it can be changed.
func (m remote) isLocal() bool {
	local := slices.DeleteFunc(slices.Clone(m.git.Config()), func(entry config.Entry) bool {
		return entry.Scope != "local" && entry.Scope != "worktree"
	})
	return slices.Contains(local.Subsections("remote"), m.name)
}

// refspecs returns those of remote.NAME.fetch or remote.NAME.push.
func (m remote) refspecs(name string) refspecs {
	return parseRefspecs(m.git.Config().All(m.key(name)), name == "push")
}

// urls returns the URLs to push to, or those of which a fetch uses the first.
func (m remote) urls(pushing bool) []string { return m.urlsBy(m.git.Config(), pushing) }

func (m remote) urlsBy(settings config.Config, pushing bool) (all []string) {
	urls, own := settings.All(m.key("url")), settings.All(m.key("pushurl"))
	if pushing && len(own) > 0 {
		urls = own
	} else if len(urls) == 0 {
		urls = []string{m.name}
	}
	var special []string
	for _, given := range urls {
		url, _ := rewrite(settings, "insteadOf", given)
		all = append(all, url)
		if url, ok := rewrite(settings, "pushInsteadOf", given); ok && pushing && len(own) == 0 {
			special = append(special, url)
		}
	}
	// If pushInsteadOf covers some of the URLs, git pushes to those alone.
	if len(special) > 0 {
		return special
	}
	return all
}

func (m remote) url() string { return m.urls(false)[0] }

// connect opens the remote for fetching.
func (m remote) connect(progress bool) (transport.Connection, error) {
	return m.open(m.url(), false, progress)
}

// list returns the remote's references.
func (m remote) list(prefixes ...string) []transport.Ref {
	connection := fatal.Must(m.connect(false))
	defer connection.Close()
	return fatal.Must(connection.List(prefixes...))
}

// rewrite applies the longest url.BASE.insteadOf, or the like, that starts a URL.
func rewrite(settings config.Config, rule, url string) (rewritten string, found bool) {
	rewritten, longest := url, -1
	for _, base := range settings.Subsections("url") {
		for _, prefix := range settings.All("url." + base + "." + rule) {
			if rest, ok := strings.CutPrefix(url, prefix); ok && len(prefix) > longest {
				rewritten, longest = base+rest, len(prefix)
			}
		}
	}
	return rewritten, longest >= 0
}

// currentBranch returns a short name, or "" if HEAD is detached.
func currentBranch(r *repo.Repo) string {
	name, _ := r.Head()
	return refs.Short(name)
}

// defaultRemote returns the name of the remote to fetch from when none is given. It may not exist.
func defaultRemote(r *repo.Repo) string {
	fallback := "origin"
	if all := r.Config().Subsections("remote"); len(all) == 1 {
		fallback = all[0]
	}
	return cmp.Or(r.Config().Get("branch."+currentBranch(r)+".remote"), fallback)
}

// follow makes a branch, given by its short name, follow a remote's reference. It reports whether
// that is by rebasing.
func follow(r *repo.Repo, name, remote, theirs string) (rebases bool) {
	rebases = branch.AutoRebase(r, remote == ".")
	r.EditConfig(func(file *config.File) {
		file.Set("branch."+name+".remote", remote)
		file.Replace("branch."+name+".merge", theirs, nil)
		if rebases {
			file.Set("branch."+name+".rebase", "true")
		}
	})
	return rebases
}

// talk is how much a transfer says.
type talk struct {
	quiet, verbose bool
	progress       *bool
}

func (t *talk) options(others ...command.Option) []command.Option {
	return append(others,
		command.Do("-q --quiet", func() { t.quiet, t.verbose = true, false }, "print only errors"),
		command.Do("-v --verbose", func() { t.quiet, t.verbose = false, true }, "also list what is up to date"),
		command.Set("--progress", &t.progress, new(true), "show progress, as on a terminal"),
		command.Set("--no-progress", &t.progress, new(false), "do not"),
	)
}

func (t *talk) showsProgress(git *repo.Session) bool {
	return choose(t.progress, git.Defaults.Progress && !t.quiet)
}

// choose returns an option's value if it was given.
func choose(given *bool, fallback bool) bool {
	if given != nil {
		return *given
	}
	return fallback
}
