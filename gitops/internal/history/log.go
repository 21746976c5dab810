package history

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

// parse reads the arguments of git log and its kin, which start at HEAD unless told otherwise.
func (l *logger) parse(more ...command.Option) {
	var ranges []string
	var quiet bool
	named := l.walk.Parse(slices.Concat(more, l.table(), []command.Option{
		command.List("-L RANGE:FILE", &ranges, "trace some lines of a file"),
		command.Flag("-q --quiet", &quiet, "show no changes"),
	})...)
	if !named {
		l.walk.AddHead()
	}
	if quiet && l.differ.Format == 0 {
		l.differ.Format = changes.NoOutput
	}
	if len(ranges) > 0 {
		l.traceLines(ranges)
	}
	l.settle()
}

func runLog(git *repo.Session) error {
	l := newPorcelain(git.Repo())
	l.walk.PrefersCommits = true
	l.parse()
	return l.run(l.showAll)
}

func runWhatChanged(git *repo.Session) error {
	l := newPorcelain(git.Repo())
	l.parse()
	l.differ.Format, l.hidesUnchanged = cmp.Or(l.differ.Format, changes.Raw), true
	return l.run(l.showAll)
}

func runShow(git *repo.Session) error {
	l := newPorcelain(git.Repo())
	l.walk.NoWalk = true
	l.parse()
	l.differ.Format, l.merges = cmp.Or(l.differ.Format, changes.Patch), cmp.Or(l.merges, mergesDense)
	tips := l.walk.Tips
	if !l.walk.NoWalk || slices.ContainsFunc(tips, func(tip revwalk.Tip) bool { return tip.Excluded }) {
		return l.run(l.showAll)
	}
	return l.run(func() {
		for _, tip := range tips {
			l.showObject(tip)
		}
	})
}

func (l *logger) openObject(kind object.Type, name string) {
	if l.shownOne {
		l.out.Byte('\n')
	}
	l.shownOne = true
	l.out.Line(l.differ.Paint(changes.Commit, kind.String()+" "+name))
}

func (l *logger) showObject(tip revwalk.Tip) {
	kind, _ := l.Objects.Info(tip.ID)
	for ; kind == object.TypeTag; kind, _ = l.Objects.Info(tip.ID) {
		tag := l.Objects.Tag(tip.ID)
		l.openObject(kind, tag.Name)
		l.out.Text(l.format.Person("Tagger", tag.Tagger) + "\n" + tag.Message)
		tip.ID = tag.Target
	}
	switch kind {
	case object.TypeBlob:
		if slices.Contains(l.Args, "--textconv") && strings.Contains(tip.Name, ":") {
			text, _ := l.differ.Convert(blobVersion(l.Repo, tip).Path, l.Objects.Blob(tip.ID))
			l.out.Bytes(text)
			return
		}
		content := l.Objects.Open(tip.ID)
		defer content.Close()
		fatal.Must(io.Copy(l.out, content))
	case object.TypeTree:
		l.openObject(kind, tip.Name)
		l.out.Byte('\n')
		for _, entry := range l.Objects.Tree(tip.ID) {
			l.out.Text(entry.Name)
			if entry.Mode == object.ModeTree {
				l.out.Byte('/')
			}
			l.out.Byte('\n')
		}
	default:
		l.walk.Tips = []revwalk.Tip{tip}
		l.showAll()
	}
}
