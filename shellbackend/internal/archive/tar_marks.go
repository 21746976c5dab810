package archive

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// tarMarks is the exclusions that come from files in the directories being stored.
type tarMarks struct {
	tags        []tag
	ignoreFiles []ignoreFile
	// rules holds what the open directories' files say, from the outermost in.
	rules []directoryRule
}

// tag is a file that marks its directory. The scope is "", "-under" or "-all", as in the option.
type tag struct{ name, scope, signature string }

type ignoreFile struct {
	name      string
	recursive bool
}

// directoryRule excludes names below a directory.
type directoryRule struct {
	depth     int
	recursive bool
	excludes  func(node *command.Node) bool
}

const cacheSignature = "Signature: 8a477f597d28d172789f06886806bc55"

func (m *tarMarks) options() (options []command.Option) {
	for _, row := range [...][2]string{
		{"", "the rest of"}, {"-under", "all that is in"}, {"-all", "the whole of"},
	} {
		scope, help := row[0], "pass over "+row[1]+" a directory that has "
		options = append(options,
			command.Do("--exclude-caches"+scope, func() {
				m.tags = append(m.tags, tag{"CACHEDIR.TAG", scope, cacheSignature})
			}, help+"a CACHEDIR.TAG"),
			command.Func("--exclude-tag"+scope+"=FILE", func(name string) error {
				m.tags = append(m.tags, tag{name, scope, ""})
				return nil
			}, help+"FILE"))
	}
	return append(options,
		// GNU's manual has the first apply to one directory alone, but tar 1.34 treats them alike.
		command.Func("--exclude-ignore=FILE --exclude-ignore-recursive=FILE", func(name string) error {
			m.ignoreFiles = append(m.ignoreFiles, ignoreFile{name, true})
			return nil
		}, "read globs for each directory, and all below it, from its FILE"),
		command.Do("--exclude-vcs-ignores", func() {
			m.ignoreFiles = append(m.ignoreFiles, ignoreFile{".cvsignore", false}, ignoreFile{".gitignore", true},
				ignoreFile{".bzrignore", true}, ignoreFile{".hgignore", true})
		}, "read globs from .gitignore and its like, as GNU tar does and not as git does"))
}

// marked reports whether a file of some directory above excludes a node. Nodes come in a walk's order.
func (m *tarMarks) marked(node *command.Node) bool {
	for len(m.rules) > 0 && m.rules[len(m.rules)-1].depth >= node.Depth {
		m.rules = m.rules[:len(m.rules)-1]
	}
	return slices.ContainsFunc(m.rules, func(rule directoryRule) bool {
		return (rule.recursive || rule.depth == node.Depth-1) && rule.excludes(node)
	})
}

// readMarks notes the rules of a directory, and reports whether it is itself to be stored.
func (t *tarRun) readMarks(operand *tarOperand, dir *command.Node) bool {
	within := func(name string) string { return inDirectory(operand.dir, dir.Path+"/"+name) }
	for _, mark := range slices.Backward(t.tags) {
		start, err := t.readStart(within(mark.name), len(mark.signature))
		if err != nil || start != mark.signature {
			continue
		}
		t.rules = append(t.rules, directoryRule{dir.Depth, false, func(node *command.Node) bool {
			return mark.scope != "" || node.Name != mark.name
		}})
		return mark.scope != "-all"
	}
	for _, file := range t.ignoreFiles {
		const largest = 16 << 20
		text, err := t.readStart(within(file.name), largest)
		if err == nil && file.name == ".hgignore" {
			err = errors.New("its syntax is not supported")
		}
		if err == nil {
			t.rules = append(t.rules, directoryRule{dir.Depth, file.recursive, ignoreRule(file.name, text)})
		} else if !errors.Is(err, fs.ErrNotExist) {
			t.unreadable(dir.Path+"/"+file.name, "read", err)
		}
	}
	return true
}

func (t *tarRun) readStart(name string, size int) (string, error) {
	file, err := t.env.FS.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(size)))
	return string(start), err
}

// ignoreRule matches each glob against a file's whole name, and its last name.
func ignoreRule(fileName, text string) func(*command.Node) bool {
	lines := strings.Split(text, "\n")
	if fileName == ".cvsignore" {
		lines = strings.Fields(text)
	}
	var patterns []*glob.Pattern
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if line != "" && (line[0] != '#' || fileName != ".gitignore" && fileName != ".bzrignore") {
			patterns = append(patterns, glob.Compile(line, glob.Options{Pathname: true}))
		}
	}
	return func(node *command.Node) bool {
		return slices.ContainsFunc(patterns, func(pattern *glob.Pattern) bool {
			return pattern.Match(node.Path) || pattern.Match(path.Clean(node.Path)) || pattern.Match(node.Name)
		})
	}
}
