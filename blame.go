package computerfs

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// maxBlamedSize is that of the largest file whose versions history keeps.
const maxBlamedSize = 16 << 20

// Blame tells which command wrote each line of a file.
type Blame struct {
	Lines []BlamedLine `json:"lines"`
	// Commands has those that wrote a line, the latest first, without their changes.
	Commands []sqlfs.Command `json:"commands"`
}

// BlamedLine is one line of a file.
type BlamedLine struct {
	// ID is that of the command. It is 0 if no kept command wrote the line: it came through a mount or
	// [Workspace.FS], its command is still running, or that command's history is gone.
	ID int64 `json:"id"`
	// Text lacks the newline.
	Text string `json:"text"`
}

// Blame returns, for each line of a text file of up to 16 MiB, the command that wrote it. It follows
// renames. A line that an undo brought back is still its first writer's.
func (w *Workspace) Blame(ctx context.Context, path string) (Blame, error) {
	files := w.store.FS().WithContext(ctx)
	real, err := files.RealPath(path, sqlfs.MissingNone)
	if err != nil {
		return Blame{}, err
	}
	content, err := readToBlame(files, real)
	if err != nil {
		return Blame{}, err
	}
	blame := Blame{Lines: []BlamedLine{}, Commands: []sqlfs.Command{}}
	open := tracedLines{lines: diff.Lines(content)}
	for i, line := range open.lines {
		blame.Lines = append(blame.Lines, BlamedLine{Text: strings.TrimSuffix(string(line), "\n")})
		open.origins = append(open.origins, i)
	}
	visit := func(logged sqlfs.Command, before, after *sqlfs.Version) (bool, error) {
		// What the command did not leave was written since, by something else.
		_, err := open.goBack(ctx, after)
		if err != nil || before != nil && before.Size > maxBlamedSize {
			return false, err
		}
		written, err := open.goBack(ctx, before)
		for _, line := range written {
			blame.Lines[line].ID = logged.ID
		}
		if len(written) > 0 {
			blame.Commands = append(blame.Commands, logged)
		}
		return slices.ContainsFunc(open.origins, func(origin int) bool { return origin != settled }), err
	}
	err = lowlevel.FS.FileHistory(ctx, files, real, visit)
	return blame, err
}

func readToBlame(files *sqlfs.FS, path string) ([]byte, error) {
	refuse := func(reason string) error {
		return &fs.PathError{Op: "blame", Path: path, Err: &sqlfs.Failure{Code: syscall.EINVAL, Reason: reason}}
	}
	attr, err := files.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !attr.Mode.IsRegular():
		return nil, refuse("only a regular file has lines to blame")
	case attr.Size > maxBlamedSize:
		return nil, refuse("it exceeds the limit of 16 MiB on a blame")
	}
	content, err := files.ReadFile(path)
	if diff.IsBinary(content) {
		return nil, refuse("a binary file has no lines to blame")
	}
	return content, err
}

// settled is the origin of a line that needs no writer.
const settled = -1

// tracedLines is an earlier version of a file. origins has, for each line, its index in the present one.
type tracedLines struct {
	lines   [][]byte
	origins []int
}

// goBack moves to an earlier version, and returns the origins of the lines which that lacks.
func (t *tracedLines) goBack(ctx context.Context, to *sqlfs.Version) (lacking []int, err error) {
	var earlier [][]byte
	if to != nil && to.Mode.IsRegular() {
		earlier = diff.Lines(to.Content)
	}
	script, err := diff.CompareLines(ctx, earlier, t.lines, diff.Options{WholeFile: true})
	if err != nil {
		return nil, err
	}
	origins, next := make([]int, 0, len(earlier)), 0
	for _, change := range script.Changes {
		origins = append(origins, t.origins[next:change.NewStart]...)
		origins = append(origins, slices.Repeat([]int{settled}, change.OldEnd-change.OldStart)...)
		lacking = append(lacking, t.origins[change.NewStart:change.NewEnd]...)
		next = change.NewEnd
	}
	t.lines, t.origins = earlier, append(origins, t.origins[next:]...)
	return slices.DeleteFunc(lacking, func(origin int) bool { return origin == settled }), nil
}
