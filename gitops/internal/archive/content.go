package archive

import (
	"bytes"
	"io"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// copyContent writes a member, as a checkout would, to what start returns for its size.
func (a *archiver) copyContent(file member, start func(size int64) io.Writer) {
	a.CheckInterrupt()
	content := file.content
	if file.path != "" {
		substitutes := a.commit != nil && a.rules.Attribute(file.path, "export-subst") == worktree.Set
		if !file.Mode.IsFile() || !substitutes && !a.rules.Smudges(file.path) {
			stored := a.Objects.Open(file.ID)
			defer stored.Close()
			fatal.Must(io.Copy(start(stored.Size), stored))
			return
		}
		content = a.rules.Smudge(file.path, a.Objects.Blob(file.ID))
		if substitutes {
			content = a.substitute(content)
		}
	}
	fatal.Must(start(int64(len(content))).Write(content))
}

// substitute expands each $Format:TEMPLATE$ as git log would for the commit.
func (a *archiver) substitute(content []byte) (result []byte) {
	printer := pretty.New(a.Repo)
	for {
		before, rest, _ := bytes.Cut(content, []byte("$Format:"))
		template, after, closed := bytes.Cut(rest, []byte("$"))
		if !closed {
			return append(result, content...)
		}
		result = append(append(result, before...), printer.Expand(string(template), &revwalk.Node{Commit: a.commit})...)
		content = after
	}
}
