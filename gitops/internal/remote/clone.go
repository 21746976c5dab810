package remote

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/submodule"
	"github.com/computerfs/computerfs/gitops/internal/transport"
)

// cloner is one clone. Its Repo is the new one, once that is made.
type cloner struct {
	*repo.Repo
	talk
	depth                            transport.Depth
	branch, origin, filter, separate string
	settings                         []string
	rejectShallow                    *bool
	single                           *bool
	bare, mirror, noCheckout, noTags bool
	noLocal                          bool
	submodules                       submodule.Recursion

	url string
	// isCopy says that the source is a plain path, of which git copies everything.
	isCopy bool
}

func (c *cloner) options(git *repo.Session) []command.Option {
	return slices.Concat(depthOptions(git, &c.depth), c.submodules.Options(), c.talk.options(
		command.Text("-b --branch=NAME", &c.branch, "check out this branch or tag"),
		command.Text("-o --origin=NAME", &c.origin, "call the remote NAME"),
		command.Set("--single-branch", &c.single, new(true), "fetch only one branch"),
		command.Set("--no-single-branch", &c.single, new(false), "fetch all, even with --depth"),
		git.TemplateOption(),
		command.Set("--reject-shallow", &c.rejectShallow, new(true), "fail if the source is shallow"),
		command.Flag("--bare", &c.bare, "make a repository with no working tree"),
		command.Flag("--mirror", &c.mirror, "as --bare, and copy every reference"),
		command.Flag("-n --no-checkout", &c.noCheckout, "write no working file"),
		command.Flag("--no-tags", &c.noTags, "fetch no tags, now or later"),
		command.List("-c --config=SETTING", &c.settings, "set KEY=VALUE in the new repository"),
		command.Text("--separate-git-dir=DIR", &c.separate, "keep the repository in DIR, and point to it"),
		command.Flag("--no-local", &c.noLocal, "treat a path as a file:// URL"),
		command.Text("--filter=FILTER", &c.filter, "warn, and fetch every object"),
		command.Implied("-l --local --no-hardlinks", "a copy shares its storage, and is independent"),
	))
}

func runClone(git *repo.Session) error {
	_, err := Clone(git)
	return err
}

// Clone is the clone subcommand. It also returns the new repository's directory.
func Clone(git *repo.Session) (dir string, err error) {
	var c cloner
	operands := git.Parse(c.options(git)...)
	if len(operands) == 0 {
		return "", command.Usagef("You must specify a repository to clone.")
	}
	if len(operands) > 2 {
		return "", command.Usagef("Too many arguments.")
	}
	if c.depth.Commits > 0 && !c.depth.Since.IsZero() {
		return "", errDepthAndDate
	}
	c.bare, c.origin = c.bare || c.mirror, cmp.Or(c.origin, git.Config().Get("clone.defaultRemoteName"), "origin")
	if c.bare && c.separate != "" {
		return "", errors.New("options '--bare' and '--separate-git-dir' cannot be used together")
	}
	git.RefuseVariable("GIT_WORK_TREE")
	git.Refuse("core.sharedRepository", "false", "umask")
	if !validRemoteName(c.origin) {
		return "", fmt.Errorf("'%s' is not a valid remote name", c.origin)
	}
	if err := c.locate(git, operands[0]); err != nil {
		return "", err
	}
	shown := directoryFor(operands[0], c.bare)
	if len(operands) > 1 {
		shown = cmp.Or(strings.TrimRight(operands[1], "/"), operands[1])
	} else if shown == "" {
		return "", errors.New("No directory name could be guessed.\nPlease specify a directory on the command line")
	}
	dir, giveUp, err := claim(git, shown)
	if err != nil {
		return "", err
	}
	whole := false
	defer func() {
		if !whole {
			git.Close()
			giveUp()
		}
	}()
	if c.separate != "" {
		separate, giveUpToo, err := claim(git, c.separate)
		if err != nil {
			return "", err
		}
		c.separate = separate
		defer func() {
			if !whole {
				git.Close()
				giveUpToo()
			}
		}()
	}
	if err := c.fill(git, dir, shown); err != nil {
		return "", err
	}
	whole = true
	return dir, c.finish()
}

// locate settles the URL that is stored. That of a plain path is absolute.
func (c *cloner) locate(git *repo.Session, given string) error {
	c.url = given
	rewritten, _ := rewrite(git.Config(), "insteadOf", given)
	c.isCopy = transport.IsPath(rewritten) && !c.noLocal
	if rewritten != given || !transport.IsPath(given) {
		return nil
	}
	if _, ok := transport.Find(git, "", given); !ok || given == "" {
		return fmt.Errorf("repository '%s' does not exist", given)
	}
	if c.url = git.ExpandHome(given); !path.IsAbs(c.url) {
		c.url = strings.TrimSuffix(git.RealPath("."), "/") + "/" + given
	}
	return nil
}

// directoryFor returns the name of a clone that was given none, or "".
func directoryFor(url string, bare bool) string {
	url = strings.TrimSuffix(strings.TrimRight(transport.Anonymous(url), "/ "), "/.git")
	url = strings.TrimRight(url, "/")
	name := strings.TrimSuffix(url[strings.LastIndexAny(url, "/:")+1:], ".git")
	if bare && name != "" {
		name += ".git"
	}
	return name
}

// claim makes a clone's directory, or takes an empty one. giveUp leaves things as they were.
func claim(git *repo.Session, shown string) (dir string, giveUp func(), err error) {
	// A failure to clean up cannot be mended, and the clone's own is the one to tell.
	dir, steady := git.RealPath(shown), git.Steady()
	if git.Exists(shown) {
		if entries, err := git.FS.ReadDir(dir); err != nil || len(entries) > 0 {
			return "", nil, fmt.Errorf("destination path '%s' already exists and is not an empty directory.", shown)
		}
		return dir, func() {
			entries, _ := steady.ReadDir(dir)
			for _, entry := range entries {
				_ = steady.RemoveAll(dir + "/" + entry.Name)
			}
		}, nil
	}
	existing := path.Dir(dir)
	for !git.Exists(existing) {
		existing = path.Dir(existing)
	}
	if err = git.FS.MkdirAll(path.Dir(dir), 0o777); err == nil {
		err = git.FS.Mkdir(dir, 0o777)
	}
	if err != nil {
		return "", nil, command.Errorf("could not create work tree dir '%s': %w", shown, err)
	}
	return dir, func() {
		_ = steady.RemoveAll(dir)
		for above := path.Dir(dir); above != existing; above = path.Dir(above) {
			_ = steady.Rmdir(above)
		}
	}, nil
}

// fill makes the repository, and gives it its objects, references and files.
func (c *cloner) fill(git *repo.Session, dir, shown string) error {
	gitDir, kind := dir+"/.git", ""
	if c.bare {
		gitDir, kind = dir, "bare repository "
	}
	if !c.quiet {
		git.Notef("Cloning into %s'%s'...", kind, shown)
	}
	if c.separate != "" {
		fatal.Check(git.FS.WriteFile(gitDir, []byte("gitdir: "+c.separate+"\n"), 0o666))
		gitDir = c.separate
	}
	fatal.Check(git.Create(gitDir, git.DefaultBranch(), c.bare))
	c.Repo = fatal.Must(git.OpenRepo(dir))
	from := remote{git: c.Session, name: c.origin, dir: git.RealPath(".")}
	c.configure(from)
	editRecord(c.Repo, func(typed typedURLs) { clear(typed) })
	recordURL(c.Repo, from.key("url"), c.url)
	single := choose(c.single, c.depth.IsSet())
	c.warnOfIgnored()
	connection, err := from.connect(c.showsProgress(git))
	if err != nil {
		return err
	}
	defer connection.Close()
	prefixes := []string{refs.Head, refs.Heads, refs.Tags}
	if c.mirror {
		prefixes = nil
	}
	list, err := connection.List(prefixes...)
	if err != nil {
		return err
	}
	return c.receive(from, connection, list, single)
}

func (c *cloner) configure(from remote) {
	c.EditConfig(func(file *config.File) {
		for _, setting := range c.settings {
			key, value, hasValue := strings.Cut(setting, "=")
			fatal.Check(config.CheckKey(key))
			if !hasValue {
				value = "true"
			}
			file.Add(key, value)
		}
		c.submodules.Record(file, c.Config())
		file.Set(from.key("url"), c.url)
		if c.noTags {
			file.Set(from.key("tagOpt"), "--no-tags")
		}
	})
}

func (c *cloner) warnOfIgnored() {
	if c.isCopy && c.depth.IsSet() {
		option := "--depth"
		if c.depth.Commits == 0 {
			option = "--shallow-since"
		}
		c.Notef("warning: %s is ignored in local clones; use file:// instead.", option)
		c.depth = transport.Depth{}
	}
	// A filter only saves space, and git too goes on without one that the other side does not offer.
	if c.filter != "" && c.isCopy {
		c.Notef("warning: --filter is ignored in local clones; use file:// instead.")
	} else if c.filter != "" {
		c.Notef("warning: --filter is not supported, so every object is fetched")
	}
}

// finish does what may fail without spoiling the clone.
func (c *cloner) finish() error {
	head := c.HeadID()
	if c.bare || c.noCheckout || head.IsZero() {
		return nil
	}
	if !c.Hook("post-checkout", "", object.ID{}.String(), head.String(), "1") {
		return command.Exit(1)
	}
	return c.submodules.Clone(c.Repo, c.quiet)
}
