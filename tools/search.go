package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/capture"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

// searchError is what rg says of a pattern that it refuses.
type searchError string

func (e searchError) Error() string { return string(e) }

// search runs rg on a file, or in a directory, where globs then start. It is not in the log.
func search(ctx context.Context, files *sqlfs.FS, name string, limit int, args []string) (*matches, error) {
	found := &matches{limit: limit}
	args = append(args, "--hidden", "--glob=!.git", "--sort=path", "--")
	if dir, err := files.Chdir(name); err == nil {
		files, args, found.prefix = dir, append(args, "."), strings.TrimPrefix(strings.TrimSuffix(name, "/")+"/", "./")
		found.inDir = true
	} else if _, err := files.Stat(name); err != nil {
		return found, err
	} else {
		args = append(args, name)
	}
	script := "rg"
	for _, arg := range args {
		script += " " + wording.Quote(arg)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, defaultTimeout,
		errors.New("the search passed its time limit of 2 minutes; narrow it with path"))
	defer cancel()
	stderr := capture.New(2000)
	status, err := shellbackend.Run(ctx, script, shellbackend.Config{FS: files, Stdout: found, Stderr: stderr})
	if err == nil && status > 1 && status != command.StatusBrokenPipe && found.count == 0 &&
		!strings.Contains(stderr.String(), "No files were searched") {
		err = searchError(strings.TrimSpace(stderr.String()))
	}
	return found, err
}

// matches keeps the first lines of a search, and then stops it.
type matches struct {
	// prefix takes the place of the "./" that starts each line of a search in a directory.
	prefix string
	inDir  bool
	limit  int

	text, partial []byte
	count         int
	cut           bool
}

func (m *matches) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		m.partial = append(m.partial, line...)
		if line[len(line)-1] != '\n' {
			break
		}
		if m.cut = m.count == m.limit || len(m.text)+len(m.prefix)+len(m.partial) > maxText-200; m.cut {
			return 0, syscall.EPIPE
		}
		if m.inDir {
			m.text, m.partial = append(m.text, m.prefix...), bytes.TrimPrefix(m.partial, []byte("./"))
		}
		m.text, m.partial = append(m.text, m.partial...), nil
		m.count++
	}
	return len(p), nil
}

func (m *matches) output(none string) Output {
	if m.cut {
		return Output{Text: fmt.Sprintf("%s[Truncated at the limit: these are the first %d, and there are more. "+
			"Narrow the pattern or the path.]", m.text, m.count)}
	}
	return Output{Text: cmp.Or(string(m.text), none)}
}
