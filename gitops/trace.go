package gitops

import (
	"fmt"
	"path"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// trace names a subcommand that is about to run, if GIT_TRACE asks: on the error stream, or in a file.
func trace(git *repo.Session, words []string) {
	where := git.Getenv("GIT_TRACE")
	if where == "" || where == "0" || strings.EqualFold(where, "false") {
		return
	}
	line := git.Now().Format("15:04:05.000000") + " trace: built-in: " + describe(words)
	if where == "1" || where == "2" || strings.EqualFold(where, "true") {
		git.Notef("%s", line)
		return
	}
	if !path.IsAbs(where) {
		git.Notef("warning: unknown trace value for 'GIT_TRACE': %s", where)
		return
	}
	file, err := git.FS.OpenFile(where, syscall.O_WRONLY|syscall.O_APPEND|syscall.O_CREAT, 0o666)
	if err == nil {
		defer file.Close()
		_, err = fmt.Fprintln(file, line)
	}
	if err != nil {
		git.Notef("warning: could not open '%s' for tracing: %w", where, err)
	}
}
