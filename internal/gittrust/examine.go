package gittrust

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode"

	"github.com/computerfs/computerfs/internal/pure/gitconfig"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	// maxSize is the length of the longest file that can be judged.
	maxSize = 64 << 20
	// maxDepth bounds a chain of redirections. Git gives up sooner.
	maxDepth = 16
)

// finding is one thing that needs trust.
type finding struct {
	// what names it, and detail follows when it is trusted. Only detail has a setting's value, which may be a secret.
	path, what, detail string
	// mark is empty if it cannot be trusted.
	mark string
	trail
}

// trail is the way from the file that was asked about to a finding.
type trail struct {
	// via is the mark of the link or include that leads to it, or elsewhere. It is empty in the file itself.
	via string
	// cause is the setting of the first file that it stems from, if any.
	cause gitconfig.Setting
	// link is the symbolic link that led straight here, if any.
	link  string
	depth int
}

// elsewhere is the way to what lies in another git directory, which is not chosen with the redirection.
const elsewhere = "elsewhere"

// examination lists what needs trust in some files, whether or not it has it.
type examination struct {
	Guard
	findings []finding
	// spare has the marks of what needs no trust now, but may later: a sample that is then renamed, or
	// a redirection on a mount that shows less. They are recorded with the rest.
	spare   []string
	trail   trail
	visited map[visit]bool
	// followed counts the bytes that one file has led to.
	followed int64
	err      error
}

type visit struct {
	location
	name  string
	cause gitconfig.Setting
}

// examine looks at one file. If content is not nil, it stands for that of a regular file.
func (g Guard) examine(name string, content *[]byte) *examination {
	found := &examination{Guard: g}
	if content != nil {
		found.content(g.locate(name, false), name, *content)
		return found
	}
	if !mayMatter(name, true) {
		return found
	}
	attr, err := g.Files.Lstat(name)
	if found.succeeded(err) {
		found.file(g.locate(name, attr.Mode.IsSymlink()), name, attr)
	}
	return found
}

// walk examines a file, and all below it.
func (e *examination) walk(name string, attr sqlfs.Attr) {
	if !attr.Mode.IsDir() {
		e.followed = 0
		e.file(e.locate(name, attr.Mode.IsSymlink()), name, attr)
		return
	}
	if lowlevel.FS.Unstored(attr.Ino) {
		return
	}
	entries, err := e.Files.ReadDir(name)
	if !e.succeeded(err) {
		return
	}
	for _, entry := range entries {
		e.walk(path.Join(name, entry.Name), entry.Attr)
	}
}

// succeeded reports whether err is nil. A missing file is no failure of the examination.
func (e *examination) succeeded(err error) bool {
	if e.err == nil && !isAbsent(err) {
		e.err = err
	}
	return err == nil
}

func (e *examination) anyAt(name string) bool {
	return slices.ContainsFunc(e.findings, func(found finding) bool { return found.path == name })
}

// untrusted returns the findings that have no record, each once.
func (e *examination) untrusted() (untrusted []finding, err error) {
	if e.err != nil {
		return nil, e.err
	}
	type sameness struct {
		mark, path string
		cause      gitconfig.Setting
	}
	seen := map[sameness]bool{}
	for _, found := range e.findings {
		value, err := lowlevel.FS.Setting(e.Files, found.mark)
		if err != nil {
			return nil, err
		}
		if same := (sameness{found.mark, found.path, found.cause}); value == "" && !seen[same] {
			seen[same] = true
			untrusted = append(untrusted, found)
		}
	}
	return untrusted, nil
}

// markOf names a content in one repository.
func markOf(at location, parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return fmt.Sprintf("trust.%d.%x", at.owner, hash.Sum(nil))
}

func (e *examination) note(name, mark, what, detail string) {
	e.findings = append(e.findings, finding{name, what, detail, mark, e.trail})
}

// follow examines the file at name as if it were at a location, which leads to it by way of a mark.
func (e *examination) follow(at location, name, via string) {
	step := visit{at, name, e.trail.cause}
	if e.visited[step] {
		return
	}
	if e.visited == nil {
		e.visited = map[visit]bool{}
	}
	e.visited[step] = true
	defer func(earlier trail) { e.trail = earlier }(e.trail)
	if e.trail.via != elsewhere {
		e.trail.via = via
	}
	e.trail.depth++
	attr, err := e.Files.Lstat(name)
	if !e.succeeded(err) {
		return
	}
	e.followed += attr.Size
	if e.trail.depth > maxDepth || e.followed > maxSize {
		e.note(name, "", "too many redirected files to check", "")
		return
	}
	e.file(at, name, attr)
}

func (e *examination) file(at location, name string, attr sqlfs.Attr) {
	switch {
	case at.role == ordinary || at.role == sampleHook && attr.Size > maxSize:
	case attr.Mode.IsSymlink():
		e.link(at, name)
	case attr.Mode.IsDir() && at.role == hook && e.trail.depth > 0:
		e.hooksIn(at, name)
	case !attr.Mode.IsRegular() || at.role == innerLink:
	case attr.Size > maxSize:
		e.note(name, "", "a file that is too large to check", "")
	default:
		if content, err := readFile(e.Files, name); e.succeeded(err) {
			e.content(at, name, content)
		}
	}
}

// hooksIn examines a directory of hooks that a redirection leads to.
func (e *examination) hooksIn(at location, dir string) {
	entries, err := e.Files.ReadDir(dir)
	if !e.succeeded(err) {
		return
	}
	for _, entry := range entries {
		inner := at
		inner.relative += "/" + entry.Name
		if !entry.Mode.IsDir() && !strings.HasSuffix(entry.Name, ".sample") {
			e.follow(inner, path.Join(dir, entry.Name), e.trail.via)
		}
	}
}

func (e *examination) content(at location, name string, content []byte) {
	switch at.role {
	case configFile:
		e.config(at, name, content)
	case hook:
		if len(content) > 0 {
			e.note(name, markOf(at, "hook", at.relative, string(content)), "the hook "+printable(path.Base(at.relative)), "")
		}
	case sampleHook:
		e.spare = append(e.spare, markOf(at, "sample", string(content)))
	case gitFile:
		if target, found := strings.CutPrefix(string(content), "gitdir: "); found {
			e.redirection(at, name, strings.TrimRight(target, "\r\n"))
		}
	case commonDirFile:
		e.redirection(at, name, strings.TrimRight(string(content), "\r\n"))
	case rebaseTodo:
		e.todo(at, name, string(content))
	case rebaseStrategy:
		if strategy := strings.TrimRight(string(content), "\r\n"); !isBuiltInStrategy(strategy) {
			e.note(name, markOf(at, "strategy", strategy), "the merge strategy "+printable(strategy), "")
		}
	}
}

func (e *examination) todo(at location, name, text string) {
	for line := range strings.Lines(text) {
		words := strings.FieldsFunc(line, func(r rune) bool { return r <= ' ' })
		if len(words) > 0 && (words[0] == "x" || strings.HasPrefix(words[0], "exec")) {
			command := strings.TrimSpace(strings.TrimSpace(line)[len(words[0]):])
			e.note(name, markOf(at, "exec", command), "an exec line of a rebase", ": "+printable(command))
		}
	}
}

func (e *examination) config(at location, name string, content []byte) {
	settings, err := gitconfig.Parse(content, name)
	// Git cuts a key short at a NUL, and so would read another key than we do.
	if err != nil || slices.Contains(content, 0) {
		e.note(name, markOf(at, "config", string(content)), "text that is not a valid config", "")
		return
	}
	cause := e.trail.cause
	for _, setting := range settings {
		if isHarmless(setting) || setting.Key == "core.worktree" && e.isOwnWorkingTree(at.dir, setting.Value) {
			continue
		}
		if cause.Key == "" {
			e.trail.cause = setting
		}
		mark := markOf(at, "setting", setting.Key, setting.Value)
		e.note(name, mark, "the setting "+printable(setting.Key), " = "+printable(setting.Value))
		if isInclude(setting.Key) && !strings.HasPrefix(setting.Value, "~") {
			e.include(at, path.Dir(cmp.Or(e.trail.link, name)), setting.Value, mark)
		}
	}
	e.trail.cause = cause
}

// include examines an included file. If that is a link, git reads its own includes from beside the link.
func (e *examination) include(at location, dir, target, via string) {
	defer func(link string) { e.trail.link = link }(e.trail.link)
	e.trail.link = ""
	parent, last := path.Split(target)
	if parent, inside := e.resolve(dir, parent); inside {
		e.follow(at, path.Join(parent, last), via)
	}
}

// ReadAll returns as much of an open file as can be judged, or fails with EFBIG.
func ReadAll(file *sqlfs.File) ([]byte, error) {
	content, err := io.ReadAll(io.NewSectionReader(file, 0, maxSize+1))
	if len(content) > maxSize {
		return nil, syscall.EFBIG
	}
	return content, err
}

func readFile(files *sqlfs.FS, name string) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	content, err := ReadAll(file)
	return content, errors.Join(err, file.Close())
}

// printable keeps what a script chose from driving the terminal, or passing for other text.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(text)
	}
	return text
}
