package changes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/gitmodules"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// IgnoreSubmodulesOption returns --ignore-submodules, which stores its value.
func IgnoreSubmodulesOption(level *string) command.Option {
	return command.Func("--ignore-submodules[=WHEN]", func(value string) error {
		*level = cmp.Or(value, "all")
		return checkIgnoreLevel(*level)
	}, "ignore changes in submodules: none, untracked, dirty or all")
}

func checkIgnoreLevel(level string) error {
	if !gitmodules.ValidIgnore(level) {
		return fmt.Errorf("bad --ignore-submodules argument: %s", level)
	}
	return nil
}

// ignoreLevel returns which changes of a submodule are left out.
func (d *Differ) ignoreLevel(path string) string {
	level := d.IgnoreSubmodules
	if level == "" {
		level = cmp.Or(d.files().IgnoreLevel(path), d.UsuallyIgnored, "untracked")
		fatal.Check(checkIgnoreLevel(level))
	}
	return level
}

// DropIgnored removes the changes of the submodules that are ignored altogether.
func (d *Differ) DropIgnored(list []Change) []Change {
	return slices.DeleteFunc(list, func(c Change) bool {
		return d.repo != nil && cmp.Or(c.Old.Mode, c.New.Mode) == object.ModeSubmodule && c.Status != TypeChanged &&
			c.Status != Unmerged && d.ignoreLevel(c.New.Path) == "all"
	})
}

// withDirt adds what has changed inside submodules to a list of how the working files differ.
func (d *Differ) withDirt(list []Change) []Change {
	sorted := len(list)
	for _, entry := range d.files().Submodules() {
		if entry.Stage != index.Merged || entry.AssumeUnchanged || entry.SkipWorktree || !d.Paths.Match(entry.Path) {
			continue
		}
		level := d.ignoreLevel(entry.Path)
		if level == "all" || level == "dirty" {
			continue
		}
		dirt := d.files().Dirt(entry.Path, level == "none")
		if !dirt.Any() {
			continue
		}
		at, listed := slices.BinarySearchFunc(list[:sorted], entry.Path, func(c Change, path string) int {
			return cmp.Compare(c.New.Path, path)
		})
		if !listed {
			working := stored(entry.Path, entry.Version())
			at, list = len(list), append(list, Between(working, working))
		}
		list[at].New.Dirt = dirt
	}
	if len(list) > sorted {
		sortByPath(list)
	}
	return d.DropIgnored(list)
}

// describeSubmodule returns the line that stands for a submodule's content.
func describeSubmodule(v Version) []byte {
	if v.Dirt.Any() {
		return []byte("Subproject commit " + v.ID.String() + "-dirty\n")
	}
	return []byte("Subproject commit " + v.ID.String() + "\n")
}
