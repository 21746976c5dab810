package plumbing

import (
	"cmp"
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// revParser answers each argument where it stands, as options change how later names are printed.
type revParser struct {
	*repo.Session
	verify, quiet, negate, absolute, pathsOnly, revisionsOnly bool
	// style is "", "short", "abbrev-ref", "symbolic" or "symbolic-full-name".
	style  string
	length int
	// held is the output of --verify, which must be one name.
	held []string
}

func revParse(git *repo.Session) error {
	p := revParser{Session: git}
	if len(git.Args) == 0 {
		git.Repo()
	}
	git.ParseWith(command.Parser{Options: append(p.nameOptions(), p.questions()...), KeepDashes: true,
		Exact: true, OnOperand: p.operand})
	if p.verify && len(p.held) != 1 {
		return p.unverified()
	}
	for _, line := range p.held {
		git.Stdout.Line(line)
	}
	return nil
}

func (p *revParser) unverified() error {
	if p.quiet {
		return command.Exit(1)
	}
	return errors.New("Needed a single revision")
}

func (p *revParser) nameOptions() []command.Option {
	listing := func(spelling, prefix string) command.Option {
		return command.Func(spelling, func(pattern string) error {
			for _, ref := range p.Repo().Refs.List(prefix) {
				short := ref.Name
				if prefix != "refs/" {
					short = short[len(prefix):]
				}
				if pattern == "" || glob.Compile(pattern, glob.Options{}).Match(short) ||
					strings.HasPrefix(short, strings.TrimSuffix(pattern, "/")+"/") {
					p.emit(ref.ID, short, false)
				}
			}
			return nil
		}, "print the references in "+prefix)
	}
	age := func(spelling, printed string) command.Option {
		return command.Func(spelling, func(date string) error {
			when, _ := p.ParseDate(date)
			p.Stdout.Printf("%s=%d\n", printed, when.Unix())
			return nil
		}, "print the date as "+printed)
	}
	return []command.Option{
		age("--since --after=DATE", "--max-age"), age("--until --before=DATE", "--min-age"),
		command.Flag("--verify", &p.verify, "demand exactly one name"),
		command.Flag("-q --quiet", &p.quiet, "with --verify, fail silently"),
		command.Func("--short[=N]", func(value string) error {
			p.style, p.verify = "short", true
			p.length, _ = strconv.Atoi(value) // git takes anything else for the usual length
			return nil
		}, "print a short object name"),
		command.Set("--abbrev-ref[=MODE]", &p.style, "abbrev-ref", "print a short reference name"),
		command.Set("--symbolic", &p.style, "symbolic", "print names as given"),
		command.Do("--symbolic-full-name", func() { p.style = cmp.Or(p.style, "symbolic-full-name") }, "print full names"),
		command.Do("--not", func() { p.negate = !p.negate }, "flip the ^ of the names that follow"),
		command.Flag("--revs-only", &p.revisionsOnly, "leave out what is not a revision"),
		command.Func("--path-format=FORMAT", func(format string) error {
			p.absolute = format == "absolute"
			return nil
		}, "absolute or relative"),
		listing("--all", "refs/"), listing("--branches[=GLOB]", refs.Heads),
		listing("--tags[=GLOB]", refs.Tags), listing("--remotes[=GLOB]", refs.Remotes),
	}
}

func (p *revParser) questions() []command.Option {
	ask := func(spelling string, answer func(r *repo.Repo) string, help string) command.Option {
		return command.Do(spelling, func() { p.Stdout.Line(answer(p.Repo())) }, help)
	}
	test := func(spelling string, answer func(r *repo.Repo) bool) command.Option {
		return ask(spelling, func(r *repo.Repo) string { return strconv.FormatBool(answer(r)) }, "print true or false")
	}
	within := func(dir string) bool { return dir != "" && strings.HasPrefix(p.RealPath(".")+"/", dir+"/") }
	return []command.Option{
		ask("--show-toplevel", func(*repo.Repo) string { return p.WorkRepo().WorkTree }, "print the working tree"),
		ask("--show-prefix", func(r *repo.Repo) string { return r.Prefix }, "print the path from the top"),
		ask("--show-cdup", func(r *repo.Repo) string { return strings.Repeat("../", strings.Count(r.Prefix, "/")) },
			"print the path to the top"),
		ask("--git-dir", func(r *repo.Repo) string {
			if r.Prefix != "" {
				return r.GitDir
			}
			return p.gitPath(r, r.GitDir)
		}, "print the git directory"),
		ask("--absolute-git-dir", func(r *repo.Repo) string { return r.GitDir }, "print it as an absolute path"),
		ask("--git-common-dir", func(r *repo.Repo) string { return p.gitPath(r, r.CommonDir) }, "print the shared one"),
		command.Func("--git-path=PATH", func(name string) error {
			p.Stdout.Line(p.gitPath(p.Repo(), placeOf(p.Repo(), name)))
			return nil
		}, "print where a file of the git directory is"),
		ask("--show-object-format", func(*repo.Repo) string { return "sha1" }, "print sha1"),
		command.Do("--show-superproject-working-tree", func() { p.Repo() }, "print nothing: there are no submodules"),
		test("--is-inside-work-tree", func(r *repo.Repo) bool { return within(r.WorkTree) }),
		test("--is-inside-git-dir", func(r *repo.Repo) bool { return within(r.GitDir) }),
		test("--is-bare-repository", (*repo.Repo).IsBare),
		test("--is-shallow-repository", func(r *repo.Repo) bool { return r.Exists(r.CommonDir + "/shallow") }),
	}
}

func placeOf(r *repo.Repo, name string) string {
	switch first, _, _ := strings.Cut(name, "/"); first {
	case "hooks":
		if dir := r.Config().Get("core.hooksPath"); dir != "" {
			return dir + name[len(first):]
		}
		fallthrough
	case "objects", "refs", "info", "config", "packed-refs", "shallow", "worktrees":
		return r.CommonDir + "/" + name
	}
	return r.GitDir + "/" + name
}

// gitPath is relative where git's is: in the main working tree, and at the top of a bare repository.
func (p *revParser) gitPath(r *repo.Repo, name string) string {
	if inside, ok := strings.CutPrefix(name+"/", p.RealPath(".")+"/"); ok && !p.absolute && r.WorkTree == "" {
		return path.Clean(inside)
	}
	if r.GitDir == r.WorkTree+"/.git" && !p.absolute {
		return r.Relative(r.FromTop(name))
	}
	return name
}

func (p *revParser) operand(word string) {
	var err error
	if p.pathsOnly = p.pathsOnly || word == "--"; !p.pathsOnly {
		if err = p.revision(word); err == nil {
			return
		}
		if !errors.Is(err, revision.ErrUnknown) && strings.Contains(word, "@{") && !p.quiet {
			fatal.Check(err)
		} else if p.verify {
			fatal.Check(p.unverified())
		}
	}
	if p.revisionsOnly || p.verify {
		return
	}
	p.Stdout.Line(word)
	if p.pathsOnly || p.Exists(word) {
		p.pathsOnly = true
	} else if errors.Is(err, revision.ErrUnknown) {
		fatal.Check(revision.NeitherError(word))
	} else {
		fatal.Check(err)
	}
}

func (p *revParser) revision(word string) error {
	r := p.Repo()
	if from, to, symmetric, ok := revision.SplitRange(word); ok {
		return p.span(r, from, to, symmetric)
	}
	if name, found := strings.CutSuffix(word, "^@"); found || strings.HasSuffix(word, "^!") {
		commit, ok := revision.Commit(r, strings.TrimSuffix(name, "^!"))
		if !ok {
			return revision.ErrUnknown
		}
		if !found {
			p.emit(commit, word[:len(word)-2], false)
		}
		for _, parent := range r.Objects.Commit(commit).Parents {
			p.emit(parent, "", !found)
		}
		return nil
	}
	name, negated := strings.CutPrefix(word, "^")
	id, err := revision.Resolve(r, name)
	if err == nil {
		p.emit(id, name, negated)
	}
	return err
}

func (p *revParser) span(r *repo.Repo, from, to string, symmetric bool) error {
	start, hasStart := revision.Commit(r, from)
	end, hasEnd := revision.Commit(r, to)
	if !hasStart || !hasEnd {
		return revision.ErrUnknown
	}
	p.emit(fatal.Must(revision.Resolve(r, to)), to, false)
	p.emit(fatal.Must(revision.Resolve(r, from)), from, !symmetric)
	if symmetric {
		for _, base := range revision.MergeBases(r, start, end) {
			p.emit(base, "", true)
		}
	}
	return nil
}

func (p *revParser) emit(id object.ID, name string, negated bool) {
	r, line := p.Repo(), id.String()
	switch {
	case p.style == "short":
		line = r.AbbrevTo(id, p.length)
	case p.style == "" || name == "":
	case p.style == "symbolic":
		line = name
	default:
		ref, ok := r.Refs.Resolve(revision.FullName(r, name))
		line = ref.Name
		if !ok {
			return
		}
		if p.style == "abbrev-ref" {
			line = r.Refs.Shorten(line)
		}
	}
	if negated != p.negate {
		line = "^" + line
	}
	if p.verify {
		p.held = append(p.held, line)
	} else {
		p.Stdout.Line(line)
	}
}
