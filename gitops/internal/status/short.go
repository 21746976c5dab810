package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
)

func (r *Report) printShort(out *command.Output, style Style) {
	end, name := "\n", func(path string) string {
		if style.Format == "short" {
			path = r.relative(path)
		}
		if path = r.tree.Quote(path); path[0] != '"' && strings.Contains(path, " ") {
			return `"` + path + `"`
		}
		return path
	}
	if style.Nul {
		end, name = "\x00", func(path string) string { return path }
	}
	if *style.branch {
		out.Text(colors.Paint(style.header, "## ") + r.shortBranch(style) + end)
	}
	for _, file := range r.Files {
		code := style.paintCode(file)
		switch move, moved := file.Move(); {
		case moved && style.Nul:
			out.Text(code + " " + file.Path + end + move.Old.Path + end)
		case moved:
			out.Text(code + " " + name(move.Old.Path) + " -> " + name(file.Path) + end)
		default:
			out.Text(code + " " + name(file.Path) + end)
		}
	}
	for _, path := range r.Others.Untracked {
		out.Text(colors.Paint(style.untracked, "??") + " " + name(path) + end)
	}
	for _, path := range r.Others.Ignored {
		out.Text(colors.Paint(style.untracked, "!!") + " " + name(path) + end)
	}
}

func (r *Report) relative(path string) string {
	if r.tree.Prefix != "" && r.tree.Config().Bool("status.relativePaths", true) {
		return r.tree.Relative(path)
	}
	return path
}

func (s *Style) paintCode(file *File) string {
	code := file.Code()
	if s.Format == "short" {
		code = file.shortCode()
	}
	if file.Conflict != 0 {
		return colors.Paint(s.unmerged, code)
	}
	paint := func(color, letter string) string {
		if letter == " " {
			return letter
		}
		return colors.Paint(color, letter)
	}
	return paint(s.added, code[:1]) + paint(s.changed, code[1:])
}

func (r *Report) shortBranch(style Style) string {
	branch, head := r.tree.Head()
	if branch == "" {
		return colors.Paint(style.noBranch, "HEAD (no branch)")
	}
	text := colors.Paint(style.localBranch, refs.Short(branch))
	if head.IsZero() {
		text = colors.Paint(style.header, "No commits yet on ") + text
	}
	if tracking, ok := track(r.tree.Repo, branch, *style.counts); ok {
		text += colors.Paint(style.header, "...") + colors.Paint(style.remoteBranch, tracking.Upstream)
		if brief := tracking.paint(style.palette); brief != "" {
			text += colors.Paint(style.header, " [") + brief + colors.Paint(style.header, "]")
		}
	}
	return text
}

func (r *Report) printVersion2(out *command.Output, style Style) {
	between, end, name := "\t", "\n", func(path string) string { return r.tree.Quote(r.relative(path)) }
	if style.Nul {
		between, end, name = "\x00", "\x00", func(path string) string { return path }
	}
	if *style.branch {
		out.Text(strings.ReplaceAll(r.branchHeaders(*style.counts), "\n", end))
	}
	if count := len(r.tree.Refs.Log(refs.Stash)); style.Stash && count > 0 {
		out.Printf("# stash %d%s", count, end)
	}
	for _, file := range r.Files {
		if move, moved := file.Move(); moved {
			out.Printf("2 %s %c%d %s", r.describeVersions(file), move.Status, move.Score, name(file.Path))
			out.Text(between + name(move.Old.Path) + end)
		} else if file.Conflict == 0 {
			out.Text("1 " + r.describeVersions(file) + " " + name(file.Path) + end)
		}
	}
	for _, file := range r.Files {
		if file.Conflict != 0 {
			var stages [4]index.Entry
			for _, entry := range r.tree.Staged.Stages(file.Path) {
				stages[entry.Stage] = *entry
			}
			kind := "N..."
			if slices.ContainsFunc(stages[:], func(entry index.Entry) bool { return entry.Mode == object.ModeSubmodule }) {
				kind = "S..."
			}
			out.Printf("u %s %s %s %s %s %s %s %s %s %s%s", file.Code(), kind, stages[1].Mode, stages[2].Mode, stages[3].Mode,
				r.tree.Mode(file.Path), stages[1].ID, stages[2].ID, stages[3].ID, name(file.Path), end)
		}
	}
	for _, path := range r.Others.Untracked {
		out.Text("? " + name(path) + end)
	}
	for _, path := range r.Others.Ignored {
		out.Text("! " + name(path) + end)
	}
}

func (r *Report) branchHeaders(counts bool) string {
	branch, head := r.tree.Head()
	commit := head.String()
	if head.IsZero() {
		commit = "(initial)"
	}
	text := fmt.Sprintf("# branch.oid %s\n# branch.head %s\n", commit, cmp.Or(refs.Short(branch), "(detached)"))
	if tracking, ok := track(r.tree.Repo, branch, counts); ok {
		text += "# branch.upstream " + tracking.Upstream + "\n"
		if tracking.differs {
			text += "# branch.ab +? -?\n"
		} else if !tracking.Gone {
			text += fmt.Sprintf("# branch.ab +%d -%d\n", tracking.Ahead, tracking.Behind)
		}
	}
	return text
}

// describeVersions returns a file's code, its three modes and its two objects.
func (r *Report) describeVersions(file *File) string {
	head, staged, working := file.Staged.Old, file.Staged.New, file.Unstaged.New
	if !isStaged(file) {
		head, staged = file.Unstaged.Old, file.Unstaged.Old
	} else if !isUnstaged(file) {
		working = staged
	}
	kind := "N..."
	if slices.Contains([]object.Mode{head.Mode, staged.Mode, working.Mode}, object.ModeSubmodule) {
		kind = file.submoduleState()
	}
	return fmt.Sprintf("%s %s %s %s %s %s %s",
		strings.ReplaceAll(file.Code(), " ", "."), kind, head.Mode, staged.Mode, working.Mode, head.ID, staged.ID)
}
