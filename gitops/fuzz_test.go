package gitops_test

import (
	"testing"

	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

func FuzzRevisionsPathspecsAndAttributes(f *testing.F) {
	shelltest.Fuzz(f, `git init -q; cp f .gitattributes; git add .; git commit -qm "$text"
		git rev-parse "$text"; git ls-files -- "$text"; git log -p --date="$text" -L "$text:f"; git check-attr -a f
		git for-each-ref --format="$text"`, []string{
		"HEAD@{0}^{tree}:f", "@~0...HEAD^{/a}", ":(icase,glob,exclude)**/F", "* text=auto eol=crlf -diff", "/a/,+2",
		"%(if:equals=a)%(refname:strip=-1)%(then)%(align:5)x%(end)%(end)", "format:%Y",
	}, gitops.Command(gitops.Options{Name: "Agent", Email: "agent@example.com"}))
}
