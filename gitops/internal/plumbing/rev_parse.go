package plumbing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

const endOfOptions = "--end-of-options"

// revParser answers each argument where it stands, as options change how later names are printed.
type revParser struct {
	*repo.Session
	verify, quiet, negate, quotes bool
	// These leave a kind of argument out of the output.
	noRevisions, noFlags, noOthers bool
	// optionsEnded is set by --end-of-options, sawDashes by "--", and pathsOnly by that or the first path.
	optionsEnded, sawDashes, pathsOnly bool

	// symbolic is "", "given" or "full". shortens is the mode of --abbrev-ref, if that was given.
	symbolic, shortens string
	// length is that of an object's name, or 0 for the usual short one.
	length int
	// pathFormat is "", "absolute" or "relative", and prefix is the value of --prefix.
	pathFormat, prefix string
	// fallback is the value of --default, until a revision is met.
	fallback string
	hidden   []*glob.Pattern
	// held is the output of --verify, which must be one name.
	held []func()
}

func revParse(git *repo.Session) error {
	if len(git.Args) > 0 && git.Args[0] == "--sq-quote" {
		for _, word := range git.Args[1:] {
			git.Stdout.Text(" " + repo.ShellQuote(word))
		}
		git.Stdout.Byte('\n')
		return nil
	}
	if len(git.Args) == 0 {
		git.Repo()
	}
	p := revParser{Session: git, length: object.HexSize}
	parser := command.Parser{
		Usage: "rev-parse " + git.Subcommand.Usage, Summary: git.Subcommand.Summary,
		Options:    slices.Concat(p.outputOptions(), p.listingOptions(), p.questions()),
		KeepDashes: true, Exact: true, OnOperand: p.operand,
		IsOperand: func(word string) bool { return word == endOfOptions || p.optionsEnded || p.pathsOnly },
	}
	if _, err := parser.Parse(git.Env, git.Args); err != nil {
		return err
	}
	if len(p.held) == 0 {
		p.useFallback()
	}
	if p.verify && len(p.held) != 1 {
		return p.unverified()
	}
	for _, show := range p.held {
		show()
	}
	return nil
}

func (p *revParser) unverified() error {
	if p.quiet {
		return command.Exit(1)
	}
	return errors.New("Needed a single revision")
}

func (p *revParser) outputOptions() []command.Option {
	verify := func() { p.verify, p.noOthers = true, true }
	return []command.Option{
		command.Do("--verify", verify, "demand exactly one name"),
		command.Flag("-q --quiet", &p.quiet, "with --verify, fail silently"),
		command.Func("--short[=N]", func(value string) error {
			verify()
			p.length = 0
			if value != "" {
				digits, _ := strconv.Atoi(value) // git takes anything else for the least length
				p.length = max(digits, 4)
			}
			return nil
		}, "print a short object name"),
		command.Func("--abbrev-ref[=MODE]", p.setShortening, "print a short reference name: strict or loose"),
		command.Set("--symbolic", &p.symbolic, "given", "print names as given"),
		command.Set("--symbolic-full-name", &p.symbolic, "full", "print full names"),
		command.Do("--not", func() { p.negate = !p.negate }, "flip the ^ of the names that follow"),
		command.Flag("--revs-only", &p.noOthers, "leave out what is not a revision"),
		command.Flag("--no-revs", &p.noRevisions, "leave out revisions"),
		command.Flag("--no-flags", &p.noFlags, "leave out options"),
		command.Flag("--sq", &p.quotes, "print one line, quoted for a shell"),
		command.Text("--default=REVISION", &p.fallback, "use this if no revision is given"),
		command.Func("--prefix=DIR", func(dir string) error {
			p.prefix, p.Repo().Prefix = dir, dir
			return nil
		}, "act as if run in DIR, and print paths from the top"),
	}
}

func (p *revParser) setShortening(mode string) error {
	p.shortens = cmp.Or(mode, "strict")
	if mode == "" && !p.Repo().Config().Bool("core.warnAmbiguousRefs", true) {
		p.shortens = "loose"
	}
	if p.shortens != "strict" && p.shortens != "loose" {
		return fmt.Errorf("unknown mode for --abbrev-ref: %s", mode)
	}
	return nil
}

func (p *revParser) listingOptions() []command.Option {
	listing := func(spelling, prefix, help string) command.Option {
		return command.Func(spelling, func(pattern string) error {
			for _, tip := range revwalk.MatchingRefs(p.Repo(), prefix, pattern, p.hidden) {
				p.showRevision(tip.ID, tip.Name, false)
			}
			p.hidden = nil
			return nil
		}, help)
	}
	age := func(spelling, printed string) command.Option {
		return command.Func(spelling, func(date string) error {
			when, _ := p.ParseDate(date)
			if !p.noFlags && !p.noRevisions && !p.verify {
				p.show(fmt.Sprintf("%s=%d", printed, when.Unix()))
			}
			return nil
		}, "print the date as "+printed)
	}
	return []command.Option{
		age("--since --after=DATE", "--max-age"), age("--until --before=DATE", "--min-age"),
		listing("--all", "", "print every reference"),
		listing("--branches[=GLOB]", refs.Heads, "print the branches"),
		listing("--tags[=GLOB]", refs.Tags, "print the tags"),
		listing("--remotes[=GLOB]", refs.Remotes, "print the remote branches"),
		listing("--glob=GLOB", "", "print the matching references"),
		command.Func("--exclude=GLOB", func(pattern string) error {
			p.hidden = append(p.hidden, glob.Compile(pattern, glob.Options{}))
			return nil
		}, "hide references from the next of those"),
		command.Func("--disambiguate=DIGITS", func(digits string) error {
			if len(digits) < 4 || len(digits) > object.HexSize {
				return nil
			}
			for _, id := range p.Repo().Objects.WithPrefix(strings.ToLower(digits)) {
				p.showRevision(id, "", false)
			}
			return nil
		}, "print each object whose name starts so"),
	}
}

func (p *revParser) show(word string) {
	if p.quotes {
		p.Stdout.Text("'" + strings.ReplaceAll(word, "'", `'\''`) + "' ")
		return
	}
	p.Stdout.Line(word)
}

func (p *revParser) useFallback() {
	name := p.fallback
	p.fallback = ""
	if name == "" {
		return
	}
	if id, err := revision.Resolve(p.Repo(), name); err == nil {
		p.accept(id, name, false)
	}
}

func (p *revParser) operand(word string) {
	p.Repo()
	switch {
	case p.pathsOnly:
		p.showPath(word, false)
	case word == "--" || word == endOfOptions && !p.optionsEnded:
		p.optionsEnded, p.sawDashes, p.pathsOnly = true, word == "--", word == "--"
		if !p.noOthers {
			p.useFallback()
			p.show(word)
		}
	default:
		p.revisionOrPath(word)
	}
}

func (p *revParser) revisionOrPath(word string) {
	if p.quiet {
		p.Silence()
	}
	err := p.revision(word)
	switch {
	case err == nil:
		return
	case !errors.Is(err, revision.ErrUnknown) && strings.Contains(word, "@{") && !p.quiet:
		fatal.Check(err)
	case p.verify:
		fatal.Check(p.unverified())
	case slices.Contains(p.Args, "--"):
		fatal.Stopf("bad revision '%s'", word)
	}
	p.pathsOnly = true
	p.showPath(word, true)
}

func (p *revParser) showPath(word string, first bool) {
	if !p.verify {
		p.useFallback()
	}
	if p.noOthers {
		return
	}
	p.show(p.prefix + word)
	if !p.sawDashes && (p.prefix == "" || !p.Exists(p.prefix+word)) {
		revwalk.CheckPath(p.Repo(), word, first)
	}
}

func (p *revParser) revision(word string) error {
	r := p.Repo()
	if from, to, symmetric, ok := revision.SplitRange(word); ok && p.span(from, to, symmetric) {
		return nil
	}
	if name, id, parents, ok := revision.SplitParents(r, word); ok {
		excludes := !strings.HasSuffix(word, "^@")
		if excludes {
			p.showRevision(id, name, false)
		}
		all := r.Objects.Commit(id).Parents
		for _, parent := range parents {
			p.showRevision(parent, p.parentName(name, slices.Index(all, parent)+1), excludes)
		}
		return nil
	}
	name, negated := strings.CutPrefix(word, "^")
	id, err := revision.Resolve(r, name)
	if err == nil {
		p.accept(id, name, negated)
	}
	return err
}

func (p *revParser) parentName(child string, number int) string {
	if p.symbolic == "" {
		return ""
	}
	return child + "^" + strconv.Itoa(number)
}

// span prints a range, if both its ends are revisions.
func (p *revParser) span(from, to string, symmetric bool) bool {
	r := p.Repo()
	start, badStart := revision.ResolveCommitish(r, from)
	end, badEnd := revision.ResolveCommitish(r, to)
	if badStart != nil || badEnd != nil {
		return false
	}
	var bases []object.ID
	if symmetric {
		one, isCommit := revision.Commit(r, start.String())
		other, otherIsCommit := revision.Commit(r, end.String())
		if !isCommit || !otherIsCommit {
			return false
		}
		bases = revision.MergeBases(r, one, other)
	}
	p.showRevision(end, to, false)
	p.showRevision(start, from, !symmetric)
	for _, base := range bases {
		p.showRevision(base, "", true)
	}
	return true
}

// accept takes a single revision, which --verify holds back until it knows that there is no other.
func (p *revParser) accept(id object.ID, name string, negated bool) {
	if p.verify {
		p.held = append(p.held, func() { p.showRevision(id, name, negated) })
		return
	}
	p.showRevision(id, name, negated)
}

func (p *revParser) showRevision(id object.ID, name string, negated bool) {
	if p.noRevisions {
		return
	}
	p.fallback = ""
	text := name
	switch {
	case name == "" || p.symbolic == "" && p.shortens == "":
		text = p.Repo().AbbrevTo(id, p.length)
	case p.symbolic == "full" || p.shortens != "":
		text = p.refName(name)
	}
	switch {
	case text == "":
	case negated != p.negate:
		p.Stdout.Byte('^')
		p.show(text)
	default:
		p.show(text)
	}
}

// refName returns the reference that a name stands for, or "" if there is not just one.
func (p *revParser) refName(name string) string {
	r := p.Repo()
	expanded, _ := revision.ExpandBranch(r, name)
	meanings := r.Refs.Expand(expanded)
	if len(meanings) == 0 {
		return ""
	}
	if len(meanings) > 1 && r.Config().Bool("core.warnAmbiguousRefs", true) {
		p.Notef("error: refname '%s' is ambiguous", name)
		return ""
	}
	ref, _ := r.Refs.Resolve(meanings[0])
	if short := refs.Short(ref.Name); p.shortens == "loose" && revision.FullName(r, short) == ref.Name {
		return short
	}
	if p.shortens != "" {
		return r.Refs.Shorten(ref.Name)
	}
	return ref.Name
}
