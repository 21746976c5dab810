package search

import (
	"cmp"
	"path"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/ignore"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// ignoreSettings say which ignore files rg reads.
type ignoreSettings struct {
	noDot, noGit, noExclude, noGlobal, noParent, noExtra bool
	outsideGit                                           bool
	extra                                                []string
}

func (s *ignoreSettings) skipAll() { s.noDot, s.noGit = true, true }

func (s *ignoreSettings) options() []command.Option {
	return []command.Option{
		command.Do("--no-ignore", s.skipAll, "read no ignore files"),
		command.Do("--ignore", func() { s.noDot, s.noGit = false, false }, "undo --no-ignore"),
		command.Flag("--no-ignore-dot", &s.noDot, "read no .ignore or .rgignore"),
		command.Flag("--no-ignore-vcs", &s.noGit, "read none of git's ignore files"),
		command.Flag("--no-ignore-exclude", &s.noExclude, "do not read .git/info/exclude"),
		command.Flag("--no-ignore-global", &s.noGlobal, "do not read ~/.config/git/ignore"),
		command.Flag("--no-ignore-parent", &s.noParent, "read none from the directories above"),
		command.Flag("--no-require-git", &s.outsideGit, "read .gitignore outside a repository too"),
		command.List("--ignore-file=FILE", &s.extra, "read this ignore file too"),
		command.Flag("--no-ignore-files", &s.noExtra, "undo --ignore-file"),
		command.Implied("--no-ignore-messages", "no line of an ignore file is an error"),
	}
}

// The kinds of ignore file. Any rule of one kind overrides those of the later kinds.
const (
	rgIgnores = iota
	dotIgnores
	gitIgnores
	globalIgnores
	extraIgnores
	ignoreKinds
)

// ignoreLevel is the rules that apply in a directory.
type ignoreLevel struct {
	// dir is its path from the workspace's root, with no leading slash.
	dir    string
	inGit  bool
	stacks [ignoreKinds]*ignore.Stack
}

func (l *ignoreLevel) match(name string, isDir bool) *ignore.Rule {
	full := ""
	for kind, stack := range l.stacks {
		if stack == nil || kind == globalIgnores && !l.inGit {
			continue
		}
		if full == "" {
			full = path.Join(l.dir, name)
		}
		if rule := stack.Match(full, isDir); rule != nil {
			return rule
		}
	}
	return nil
}

// atRoot returns the rules of an operand, having read those of the directories above it.
func (s *ignoreSettings) atRoot(env *command.Env, root, workingDir string) (ignoreLevel, error) {
	level, err := s.outermost(env, workingDir)
	if err != nil {
		return level, err
	}
	if root, err = env.FS.RealPath(root, sqlfs.MissingNone); err != nil {
		return level, err
	}
	entry, outer := sqlfs.Entry{Attr: sqlfs.Attr{Ino: lowlevel.FS.RootIno()}}, level.stacks
	level = s.below(env.FS, level, entry)
	for name := range strings.FieldsFuncSeq(root, func(r rune) bool { return r == '/' }) {
		if entry.Attr, err = env.FS.Stat("/" + path.Join(level.dir, name)); err != nil {
			return level, err
		}
		entry.Name = name
		if s.noParent {
			level.stacks = outer
		}
		level = s.below(env.FS, level, entry)
	}
	return level, nil
}

// globalIgnoreFile returns git's core.excludesFile. As in ripgrep, any line that sets that name counts.
func globalIgnoreFile(env *command.Env) string {
	home := env.Getenv("HOME")
	settings := cmp.Or(env.Getenv("XDG_CONFIG_HOME"), home+"/.config") + "/git"
	for _, name := range []string{home + "/.gitconfig", settings + "/config"} {
		text, _ := env.FS.ReadFile(name) // most users have neither
		for line := range strings.Lines(string(text)) {
			key, value, _ := strings.Cut(line, "=")
			if !strings.EqualFold(strings.TrimSpace(key), "excludesFile") {
				continue
			}
			value = strings.Trim(value, " \t\r\n\"")
			if rest, atHome := strings.CutPrefix(value, "~/"); atHome {
				return home + "/" + rest
			}
			return value
		}
	}
	return settings + "/ignore"
}

// outermost reads the ignore files that belong to no directory.
func (s *ignoreSettings) outermost(env *command.Env, workingDir string) (ignoreLevel, error) {
	level := ignoreLevel{inGit: s.outsideGit}
	if !s.noGit && !s.noGlobal {
		level.push(globalIgnores, "", readRules(env.FS, globalIgnoreFile(env)))
	}
	for i := 0; i < len(s.extra) && !s.noExtra; i++ {
		text, err := env.FS.ReadFile(s.extra[i])
		if err != nil {
			return level, err
		}
		rules := ignore.Parse(text, s.extra[i])
		level.push(extraIgnores, "", rules)
		level.push(extraIgnores, workingDir[1:], rules)
	}
	return level, nil
}

// below returns the rules of a directory, given its parent's.
func (s *ignoreSettings) below(files *sqlfs.FS, level ignoreLevel, dir sqlfs.Entry) ignoreLevel {
	level.dir = path.Join(level.dir, dir.Name)
	has := func(name string) bool {
		_, err := lowlevel.FS.Inodes(files).Lookup(dir.Ino, name)
		return err == nil
	}
	read := func(kind int, name string) {
		if first, _, _ := strings.Cut(name, "/"); has(first) {
			level.push(kind, level.dir, readRules(files, path.Join("/", level.dir, name)))
		}
	}
	if !s.noDot {
		read(rgIgnores, ".rgignore")
		read(dotIgnores, ".ignore")
	}
	if !s.noGit && has(".git") {
		level.inGit, level.stacks[gitIgnores] = true, nil
		if !s.noExclude {
			read(gitIgnores, ".git/info/exclude")
		}
	}
	if !s.noGit && level.inGit {
		read(gitIgnores, ".gitignore")
	}
	return level
}

func (l *ignoreLevel) push(kind int, dir string, rules *ignore.Rules) {
	l.stacks[kind] = l.stacks[kind].Push(dir, rules)
}

// readRules returns nil for what is not a regular file that can be read.
func readRules(files *sqlfs.FS, name string) *ignore.Rules {
	if attr, err := files.Stat(name); err != nil || !attr.Mode.IsRegular() {
		return nil
	}
	text, err := files.ReadFile(name)
	if err != nil {
		return nil
	}
	return ignore.Parse(text, name)
}
