package worktree

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// runFilter passes content through filter.NAME.clean or filter.NAME.smudge. As in git, it stays as it
// is if that is missing or fails, unless the filter is required.
func (t *Tree) runFilter(name, direction, path string, data []byte) []byte {
	key := "filter." + name + "."
	t.Refuse(key+"process", "")
	if script := t.Config().Get(key + direction); script != "" {
		var output boundedBuffer
		line := strings.NewReplacer("%%", "%", "%f", repo.ShellQuote(path)).Replace(script)
		status, err := t.Run(command.Call{
			Args: []string{"sh", "-c", line}, Dir: cmp.Or(t.WorkTree, t.GitDir), Stdin: bytes.NewReader(data), Stdout: &output,
		})
		t.CheckInterrupt()
		if output.full {
			fatal.Stopf("%s: %s filter '%s' failed: %w", path, direction, name, errTooLarge)
		}
		if status == 0 && err == nil {
			return output.data
		}
		t.Notef("error: external filter '%s' failed %d\nerror: external filter '%[1]s' failed", script, status)
	}
	if !t.Config().Bool(key+"required", false) {
		return data
	}
	if direction == "clean" {
		name = "'" + name + "'"
	}
	fatal.Stopf("%s: %s filter %s failed", path, direction, name)
	return nil
}

// refuseLargeFileStorage stops before a file is stored whole, when the user's own git would store a
// pointer. The settings for that are usually global, and so are not in the workspace.
func (t *Tree) refuseLargeFileStorage(s *source) {
	if s.filter == "lfs" && t.Config().Get("filter.lfs.clean") == "" {
		fatal.Stopf("%s: the filter 'lfs' is not supported, so the file cannot be staged", s.path)
	}
}

var errTooLarge = errors.New("its output exceeds the limit for a file in memory")

// boundedBuffer collects a filter's output.
type boundedBuffer struct {
	data []byte
	full bool
}

func (b *boundedBuffer) Write(more []byte) (int, error) {
	if len(b.data)+len(more) > objectstore.MaxLoaded {
		b.full = true
		return 0, errTooLarge
	}
	b.data = append(b.data, more...)
	return len(more), nil
}
