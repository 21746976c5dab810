package merge

import (
	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// mergeFile exits with the number of conflicts.
func mergeFile(git *repo.Session) error {
	const statusError, mostConflicts = command.Exit(255), 127
	var toOutput bool
	var labels []string
	_, _ = git.FindRepo() // its settings count, if there is one
	options := diff.MergeOptions{JoinAcrossPunctuation: true, Style: Style(git, "")}
	names := git.Parse(
		command.Flag("-p --stdout", &toOutput, "print the result, and change no file"),
		command.List("-L LABEL", &labels, "name the next file in the markers"),
		command.Set("--ours", &options.Favor, diff.FavorOurs, "settle conflicts with our lines"),
		command.Set("--theirs", &options.Favor, diff.FavorTheirs, "with theirs"),
		command.Set("--union", &options.Favor, diff.FavorUnion, "with both"),
		command.Set("--diff3", &options.Style, diff.StyleDiff3, "show the base's lines too"),
		command.Set("--zdiff3", &options.Style, diff.StyleZealousDiff3, "the same, without lines that both share"),
		command.Count("--marker-size=LENGTH", &options.MarkerSize, "in place of 7"),
		command.Implied("-q --quiet", "conflicts are not announced"),
	)
	if len(names) != 3 || len(labels) > 3 {
		return command.Usagef("three files are needed")
	}
	var texts [3][]byte
	for i, name := range names {
		var err error
		if texts[i], err = git.ReadInput(name); err != nil {
			git.Notef("error: Could not stat %s: %w", name, err)
			return statusError
		}
		if diff.IsBinary(texts[i]) {
			git.Notef("error: Cannot merge binary files: %s", name)
			return statusError
		}
	}
	options.MarkerSize = min(options.MarkerSize, longestMarker)
	labels = append(labels, names[len(labels):]...)
	options.OursLabel, options.BaseLabel, options.TheirsLabel = labels[0], labels[1], labels[2]
	merged, conflicts, err := diff.Merge(git.Context, texts[1], texts[0], texts[2], options)
	git.Status = min(conflicts, mostConflicts)
	if err != nil || toOutput {
		git.Stdout.Bytes(merged)
		return err
	}
	return git.FS.WriteFile(names[0], merged, 0o666)
}
