package repo

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
)

// Pathspec reads patterns that were given in the current directory.
func (r *Repo) Pathspec(words []string) pathspec.Set {
	if literal, _ := config.ParseBool(r.Getenv("GIT_LITERAL_PATHSPECS")); literal {
		var paths []string
		for _, word := range words {
			paths = append(paths, r.TreePath(word))
		}
		return pathspec.Literal(paths...)
	}
	spec := fatal.Must(pathspec.Parse(r.WorkTree, r.Prefix, words, r.usualMagic()...))
	spec.AllowSubmodules(r.isSubmodule)
	return spec
}

// usualMagic returns the magic words that the environment gives to every pathspec.
func (r *Repo) usualMagic() (magic []string) {
	for _, pair := range [...][2]string{{"GLOB", "glob"}, {"NOGLOB", "literal"}, {"ICASE", "icase"}} {
		if on, _ := config.ParseBool(r.Getenv("GIT_" + pair[0] + "_PATHSPECS")); on {
			magic = append(magic, pair[1])
		}
	}
	return magic
}

// isSubmodule reads the index only where there is a sign of one.
func (r *Repo) isSubmodule(name string) bool {
	if r.WorkTree == "" || !r.Exists(r.FullPath(name)+"/.git") && !r.Exists(r.FullPath(".gitmodules")) {
		return false
	}
	stages := r.Index().Stages(name)
	return len(stages) > 0 && stages[0].Mode == object.ModeSubmodule
}

// PathspecHere is Pathspec for a subcommand that keeps to the current directory when given none.
func (r *Repo) PathspecHere(words []string) pathspec.Set {
	if len(words) == 0 && r.Prefix != "" {
		return pathspec.Literal(strings.TrimSuffix(r.Prefix, "/"))
	}
	return r.Pathspec(words).KeepTo(strings.TrimSuffix(r.Prefix, "/"))
}

// TreePath returns the path from the top of the tree of a name given in the current directory.
func (r *Repo) TreePath(name string) string {
	inside, ok := pathspec.Resolve(r.WorkTree, r.Prefix, name)
	if !ok {
		fatal.Stopf("%s: '%s' is outside repository at '%s'", name, name, r.WorkTree)
	}
	return inside
}

// FullPath returns the absolute path of a file in the working tree.
func (r *Repo) FullPath(name string) string { return path.Join(r.WorkTree, name) }

// Relative returns a path as it is reached from the current directory.
func (r *Repo) Relative(name string) string {
	dir, up := r.Prefix, ""
	for !strings.HasPrefix(name, dir) {
		dir, up = dir[:strings.LastIndexByte(dir[:len(dir)-1], '/')+1], up+"../"
	}
	if name = up + name[len(dir):]; name == "" {
		return "./"
	}
	return name
}

// Show returns a path as git prints it to a person: relative, and quoted if need be.
func (r *Repo) Show(name string) string { return r.Quote(r.Relative(name)) }

// Quote puts a path in C's quotes if it has an unusual byte, as core.quotePath defines them.
func (s *Session) Quote(name string) string {
	high := func() bool { return s.Config().Bool("core.quotePath", true) }
	if !strings.ContainsFunc(name, func(r rune) bool {
		return r < ' ' || r == '"' || r == '\\' || r == 0x7f || r > 0x7f && high()
	}) {
		return name
	}
	quoted, escapeHigh := []byte{'"'}, high()
	for _, c := range []byte(name) {
		if i := strings.IndexByte("\a\b\t\n\v\f\r\"\\", c); i >= 0 {
			quoted = append(quoted, '\\', `abtnvfr"\`[i])
		} else if c < ' ' || c == 0x7f || c > 0x7f && escapeHigh {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}

// Unquote reads a path from a line of input, which may be in C's quotes unless lines end in NUL.
func Unquote(line string, nul bool) string {
	if nul || !strings.HasPrefix(line, `"`) {
		return line
	}
	name, err := strconv.Unquote(line)
	if err != nil {
		fatal.Stopf("line is badly quoted: %s", line)
	}
	return name
}

// PrintPath ends a line of output with a path: quoted and with a newline, or for -z raw with a NUL.
func (s *Session) PrintPath(name string, nul bool) {
	if nul {
		s.Stdout.Text(name)
		s.Stdout.Byte(0)
	} else {
		s.Stdout.Line(s.Quote(name))
	}
}

// PathspecFile is the options that read pathspecs from a file.
type PathspecFile struct {
	name string
	nul  bool
}

// Options returns the given options, and those of p.
func (p *PathspecFile) Options(others ...command.Option) []command.Option {
	return append(others,
		command.Text("--pathspec-from-file=FILE", &p.name, "read the paths from FILE"),
		command.Flag("--pathspec-file-nul", &p.nul, "those paths end in NUL"))
}

// Words returns the file's pathspecs if one was named, and otherwise those of the command line.
func (p *PathspecFile) Words(s *Session, given []string) []string {
	if p.name == "" && p.nul {
		fatal.Stopf("the option '--pathspec-file-nul' requires '--pathspec-from-file'")
	}
	if p.name == "" {
		return given
	}
	if len(given) > 0 {
		fatal.Stopf("'--pathspec-from-file' and pathspec arguments cannot be used together")
	}
	words := s.Records(p.name, p.nul)
	for i := 0; !p.nul && i < len(words); i++ {
		words[i] = Unquote(strings.TrimSuffix(words[i], "\r"), false)
	}
	return words
}

// Excludes refuses --pathspec-from-file together with another option, if that was given.
func (p *PathspecFile) Excludes(option string, given bool) {
	if p.name != "" && given {
		fatal.Stopf("options '--pathspec-from-file' and '%s' cannot be used together", option)
	}
}

// RequireKnown says which patterns match none of the paths, and then returns status 1.
func (s *Session) RequireKnown(spec pathspec.Set, paths ...[]string) (err error) {
	for _, pattern := range spec.Unmatched(paths...) {
		err = s.Failf("pathspec '%s' did not match any file(s) known to git", pattern.Original)
	}
	return err
}
