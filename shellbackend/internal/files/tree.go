package files

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/ignore"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/order"
	"github.com/computerfs/computerfs/sqlfs"
)

var treeCommand = command.Command{
	Name: "tree", Usage: "[OPTION]... [DIRECTORY]...", Summary: "Draw directories as a tree.", Run: tree,
}

// longestListedPath bounds the depth of a drawing by --fromfile.
const longestListedPath = 4096

// treeLister does the work of tree.
type treeLister struct {
	env *command.Env
	treeOptions
	out         *command.Output
	dirs, files int
	// entered holds the directories that have been read, which -l does not read again.
	entered map[sqlfs.Ino]bool
	// listed holds the directories of --fromfile, which have made-up inode numbers.
	listed map[sqlfs.Ino][]sqlfs.Entry
	colors map[string]string
}

// branch is a file in the drawing.
type branch struct {
	sqlfs.Entry
	path string
	// link is what a symbolic link holds, and target the mode of what it leads to.
	link   string
	target sqlfs.Mode
	// note says why a directory was not read.
	note     string
	children []*branch

	rules *ignore.Stack
	// inside is the path from the operand, with a slash at the end unless it is empty.
	inside string
	// matched says that --matchdirs has lifted -P for this directory's entries.
	matched bool
}

func (b *branch) isDir() bool { return b.Mode.IsDir() || b.target.IsDir() }

func tree(env *command.Env) error {
	t := treeLister{env: env, out: env.Stdout, entered: map[sqlfs.Ino]bool{}}
	names, err := t.parse(env)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		names = []string{"."}
	}
	if t.colored {
		t.colors = treeColors(env)
	}
	if t.outputFile == "" {
		t.print(names)
		return nil
	}
	file, err := env.FS.Create(t.outputFile)
	if err != nil {
		return err
	}
	defer file.Close()
	t.out = env.NewOutput(file)
	t.print(names)
	t.out.Flush()
	return nil
}

func (t *treeLister) readRoot(name string) *branch {
	if t.fullPaths {
		name = trimSlashes(name)
	}
	root := &branch{Entry: sqlfs.Entry{Name: name}, path: name}
	var err error
	if t.fromFile {
		root.Attr, err = t.readPaths(name)
	} else {
		root.Attr, err = t.env.FS.Stat(name)
	}
	if err != nil {
		t.env.Status = 2
	}
	if !root.Mode.IsDir() {
		root.note = "error opening dir"
		if err == nil {
			t.files++
		}
		return root
	}
	t.read(root, root.Ino, 1)
	if len(root.children) > 0 || root.note != "" {
		t.count(root)
	}
	return root
}

func (t *treeLister) count(b *branch) {
	if b.isDir() {
		t.dirs++
	} else {
		t.files++
	}
	for _, child := range b.children {
		t.count(child)
	}
}

// read fills in a directory's children, which are at the given level.
func (t *treeLister) read(dir *branch, ino sqlfs.Ino, level int) {
	t.env.CheckInterrupt()
	t.entered[ino] = true
	entries, err := t.list(ino)
	if err != nil {
		dir.note, t.env.Status = "error opening dir", 2
		return
	}
	if t.gitignore {
		text, _ := t.env.FS.ReadFile(join(dir.path, ".gitignore")) // most directories have none
		dir.rules = dir.rules.Push(strings.TrimSuffix(dir.inside, "/"), ignore.Parse(text, ".gitignore"))
	}
	for _, entry := range entries {
		if child := t.newBranch(dir, entry); t.shows(child, dir.matched) {
			dir.children = append(dir.children, child)
		}
	}
	if count := len(dir.children); t.fileLimit > 0 && count > t.fileLimit {
		dir.note, dir.children = strconv.Itoa(count)+" entries exceeds filelimit, not opening dir", nil
		if level > 1 {
			t.env.Status = 2
		}
	}
	dir.children = slices.DeleteFunc(dir.children, func(child *branch) bool {
		t.descend(child, level)
		return t.prune && !t.dirsOnly && child.isDir() && len(child.children) == 0 && !child.matched
	})
	for _, child := range dir.children {
		if t.sumSizes {
			dir.Size += child.Size
		}
	}
	slices.SortStableFunc(dir.children, t.compare)
}

func (t *treeLister) list(ino sqlfs.Ino) ([]sqlfs.Entry, error) {
	if t.fromFile {
		return t.listed[ino], nil
	}
	return lowlevel.FS.Inodes(t.env.FS).List(ino, "", 0)
}

// readPaths fills t.listed from a file of paths, and returns the directory that holds them.
func (t *treeLister) readPaths(name string) (sqlfs.Attr, error) {
	if name == "." {
		name = "-"
	}
	input, err := t.env.Open(name)
	if err != nil {
		return sqlfs.Attr{}, err
	}
	defer input.Close()
	type place struct {
		dir  sqlfs.Ino
		name string
	}
	root, indexes := sqlfs.Attr{Ino: 1, Mode: syscall.S_IFDIR | 0o755}, map[place]int{}
	t.listed = map[sqlfs.Ino][]sqlfs.Entry{}
	lines := command.NewLines(input, '\n')
	for lines.Next() {
		path, dir := strings.TrimSuffix(string(lines.Bytes()), "\r"), root.Ino
		if len(path) > longestListedPath {
			return sqlfs.Attr{}, syscall.ENAMETOOLONG
		}
		for part := range strings.SplitAfterSeq(path, "/") {
			name, isDir := strings.CutSuffix(part, "/")
			if name == "" {
				continue
			}
			at, known := indexes[place{dir, name}]
			if !known {
				at = len(t.listed[dir])
				indexes[place{dir, name}] = at
				attr := sqlfs.Attr{Ino: root.Ino + sqlfs.Ino(len(indexes)), Mode: syscall.S_IFREG | 0o644}
				t.listed[dir] = append(t.listed[dir], sqlfs.Entry{Name: name, Attr: attr})
			}
			if isDir {
				t.listed[dir][at].Mode = root.Mode
			}
			dir = t.listed[dir][at].Ino
		}
	}
	return root, lines.Err()
}

func (t *treeLister) newBranch(dir *branch, entry sqlfs.Entry) *branch {
	b := &branch{
		Entry: entry, path: join(dir.path, entry.Name), rules: dir.rules, inside: dir.inside + entry.Name + "/",
	}
	if b.Mode.IsSymlink() {
		b.link, _ = lowlevel.FS.Inodes(t.env.FS).Readlink(b.Ino) // it was listed a moment ago
		target, _ := t.env.FS.Stat(b.path)                       // a dangling link's target has no mode
		b.target = target.Mode
	}
	b.matched = t.matchDirs && b.isDir() && t.include.matches(b)
	return b
}

func (t *treeLister) shows(b *branch, inMatched bool) bool {
	// The first names of --fromfile always show, as find starts each path with a dot.
	hidden := b.Name[0] == '.' && (!t.fromFile || b.inside != b.Name+"/")
	switch {
	case hidden && !t.all, t.dirsOnly && !b.isDir(), t.exclude.matches(b):
		return false
	case b.rules.Match(strings.TrimSuffix(b.inside, "/"), b.isDir()).Ignores():
		return false
	}
	return t.include == nil || inMatched || b.Mode.IsDir() || t.followLinks && b.isDir() || t.include.matches(b)
}

func (t *treeLister) descend(b *branch, level int) {
	switch {
	case level == t.maxLevel:
	case b.Mode.IsDir():
		t.read(b, b.Ino, level+1)
	case b.isDir() && t.followLinks:
		if target, err := t.env.FS.Stat(b.path); err != nil || t.entered[target.Ino] {
			b.note = "recursive, not followed"
		} else {
			t.read(b, target.Ino, level+1)
		}
	}
}

func (t *treeLister) compare(a, b *branch) int {
	if t.grouping != 0 && a.isDir() != b.isDir() {
		if a.isDir() {
			return -t.grouping
		}
		return t.grouping
	}
	result := 0
	switch t.order {
	case "version":
		result = order.CompareVersions(a.Name, b.Name)
	case "size":
		result = cmp.Compare(b.Size, a.Size)
	case "mtime":
		result = cmp.Compare(a.Mtime.Unix(), b.Mtime.Unix())
	case "ctime":
		result = cmp.Compare(a.Ctime.Unix(), b.Ctime.Unix())
	}
	result = cmp.Or(result, strings.Compare(a.Name, b.Name))
	if t.reverse {
		return -result
	}
	return result
}
