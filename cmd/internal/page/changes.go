package page

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/computerfs/computerfs/internal/pure/review"
	"github.com/computerfs/computerfs/internal/wiring"
)

// maxListedFiles is how many changes one answer has.
const maxListedFiles = 10_000

type changeList struct {
	Files []changedFile `json:"files"`
	// Unlisted counts the changes that did not fit.
	Unlisted int `json:"unlisted"`
}

type changedFile struct {
	Path text `json:"path"`
	// Kind is added, modified, deleted or renamed, and for an export also merged.
	Kind string `json:"kind"`
	From text   `json:"from,omitempty"`
	// IsGitData marks what the page folds away.
	IsGitData bool `json:"isGitData,omitempty"`
}

// listChanges keeps to the paths that have a text in them. It joins the two names of a renamed file,
// and leaves out a directory that came or went with its files, which speak for it.
func listChanges(changed []wiring.ChangedPath, wanted string) changeList {
	parents := map[string]bool{}
	for _, change := range changed {
		parents[path.Dir(change.Path)] = true
	}
	wanted = strings.ToLower(wanted)
	var files, gitData []changedFile
	for _, pair := range review.PairRenames(changed) {
		file := changedFile{Path: text(pair.To), Kind: "modified", IsGitData: isGitData(pair.From) && isGitData(pair.To)}
		switch {
		case pair.From != pair.To:
			file.Kind = "renamed"
			file.From = text(pair.From)
		case pair.Before == 0:
			file.Kind = "added"
		case pair.After == 0:
			file.Kind = "deleted"
		}
		switch {
		case file.Kind != "modified" && parents[pair.To]:
		case !strings.Contains(strings.ToLower(pair.From+"\x00"+pair.To), wanted):
		case file.IsGitData:
			gitData = append(gitData, file)
		default:
			files = append(files, file)
		}
	}
	// Git's data comes last, so that it is the first to be cut.
	files = append(files, gitData...)
	listed := min(len(files), maxListedFiles)
	return changeList{append([]changedFile{}, files[:listed]...), len(files) - listed}
}

// gitDataPattern matches the places in a git directory, or in that of a submodule or a linked worktree, where git
// keeps objects, references and the index.
var gitDataPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((modules/.+|worktrees/[^/]+)/)?(` +
		`objects(/info|/pack|/[0-9a-f]{2}(/[0-9a-f]{38,62})?|/pack/pack-[0-9a-f]+\.(pack|idx|rev))?|` +
		`refs(/.+)?|logs(/HEAD|/refs(/.+)?)?|packed-refs|([A-Z_]+_)?HEAD|index|COMMIT_EDITMSG|description|branches|` +
		`hooks|hooks/[a-z0-9-]+\.sample)$`)
})

// isGitData reports whether a path is git's own bookkeeping. Nothing else in a git directory is: it may run
// a program, keep a file out of git's sight, or have been put there to go unseen.
func isGitData(name string) bool {
	_, inside, found := strings.Cut(name, "/.git/")
	isHook := strings.Contains("/"+inside, "/hooks/") && !strings.HasSuffix(inside, ".sample")
	return found && !isHook && !strings.HasPrefix(path.Base(inside), "config") && gitDataPattern().MatchString(inside)
}
