package commit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// AuthorScript returns the file in which a stopped rebase or am keeps the author of its next commit.
func AuthorScript(author object.Signature) string {
	return fmt.Sprintf("GIT_AUTHOR_NAME=%s\nGIT_AUTHOR_EMAIL=%s\nGIT_AUTHOR_DATE=%s\n",
		repo.ShellQuote(author.Name), repo.ShellQuote(author.Email), repo.ShellQuote("@"+author.Stamp()))
}

// UseAuthorScript sets the variables of such a file, and no others, for a session.
func UseAuthorScript(git *repo.Session, script string) {
	words, err := repo.SplitWords(script)
	if err != nil || len(words) != 3 {
		fatal.Stopf("could not parse author script")
	}
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		if !slices.Contains([]string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"}, name) {
			fatal.Stopf("unknown variable '%s' in author script", name)
		}
		git.Setenv(name, value)
	}
}
