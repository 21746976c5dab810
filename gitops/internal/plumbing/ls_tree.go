package plumbing

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

type treeLister struct {
	*repo.Repo
	recursive, showTrees, treesOnly, long, namesOnly, nul, fullName bool
	abbrev                                                          int
	format                                                          string
	// paths are from the top. One that ends in a slash asks for what is in a directory.
	paths []string
}

func listTree(git *repo.Session) error {
	var fullTree bool
	var form string
	l := treeLister{abbrev: object.HexSize}
	operands := git.Parse(
		command.Flag("-r", &l.recursive, "enter subtrees"),
		command.Flag("-t", &l.showTrees, "also list the subtrees that are entered"),
		command.Flag("-d", &l.treesOnly, "list only subtrees"),
		modeOption("-l --long", &form, "show sizes"),
		modeOption("--name-only", &form, "print only paths"),
		modeOption("--name-status", &form, "the same"),
		modeOption("--object-only", &form, "print only object names"),
		command.Text("--format=FORMAT", &l.format, "print %(objectmode), %(objectname), %(path) and the like"),
		command.Flag("-z", &l.nul, "end each line with NUL"),
		command.Flag("--full-name", &l.fullName, "print paths from the top"),
		command.Flag("--full-tree", &fullTree, "act as if run at the top"),
		repo.AbbrevOption(&l.abbrev),
	)
	if len(operands) == 0 {
		return command.Usagef("a tree is needed")
	}
	if form != "" && l.format != "" {
		return command.Usagef("--format can't be combined with other format-altering options")
	}
	l.long, l.namesOnly = form == "--long", strings.HasPrefix(form, "--name")
	if form == "--object-only" {
		l.format = "%(objectname)"
	}
	l.Repo = git.Repo()
	if fullTree {
		l.Prefix = ""
	}
	l.showTrees = l.showTrees || l.treesOnly && l.recursive
	for _, word := range operands[1:] {
		name := l.TreePath(word)
		if base := path.Base(word); name != "" && (strings.HasSuffix(word, "/") || base == "." || base == "..") {
			name += "/"
		}
		l.paths = append(l.paths, name)
	}
	if len(l.paths) == 0 {
		l.paths = []string{l.Prefix}
	}
	l.Objects.Walk(mustResolve(l.Repo, operands[0], object.TypeTree), l.visit)
	return nil
}

func (l *treeLister) visit(entry object.Entry) bool {
	isTree := entry.Mode == object.ModeTree
	leadsOn := isTree && slices.ContainsFunc(l.paths, func(name string) bool {
		return strings.HasPrefix(name, entry.Name+"/")
	})
	wanted := slices.ContainsFunc(l.paths, func(name string) bool {
		return name == "" || name == entry.Name || strings.HasPrefix(entry.Name, strings.TrimSuffix(name, "/")+"/")
	})
	enter := leadsOn || wanted && isTree && l.recursive
	if enter && l.showTrees || !enter && wanted && (entry.Mode.Type() != object.TypeBlob || !l.treesOnly) {
		l.print(entry)
	}
	return enter
}

func (l *treeLister) print(entry object.Entry) {
	name, size := entry.Name, "-"
	if !l.fullName {
		name = l.Relative(name)
	}
	if entry.Mode.Type() == object.TypeBlob && (l.long || strings.Contains(l.format, "size")) {
		_, bytes := l.Objects.Info(entry.ID)
		size = strconv.FormatInt(bytes, 10)
	}
	id := l.AbbrevTo(entry.ID, l.abbrev)
	switch {
	case l.format != "":
		l.Stdout.Text(repo.FillFormat(l.format, map[string]string{
			"objectmode": entry.Mode.String(), "objecttype": entry.Mode.Type().String(), "objectname": id,
			"objectsize": size, "objectsize:padded": fmt.Sprintf("%7s", size), "path": l.Quote(name),
		}))
		l.PrintPath("", l.nul)
		return
	case l.long:
		l.Stdout.Printf("%s %s %s %7s\t", entry.Mode, entry.Mode.Type(), id, size)
	case !l.namesOnly:
		l.Stdout.Printf("%s %s %s\t", entry.Mode, entry.Mode.Type(), id)
	}
	l.PrintPath(name, l.nul)
}
