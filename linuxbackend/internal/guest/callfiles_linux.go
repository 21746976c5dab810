package guest

import (
	_ "embed" // for the part of a session that runs in bash
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

const (
	// maxArgument is the longest argument that Linux takes.
	maxArgument = 128<<10 - 1
	maxState    = 1 << 20
	// maxReport leaves room for bash's own variables, which are no part of the state.
	maxReport = 4 * maxState
)

//go:embed session.bash
var sessionScript string

// callFiles are what a command's bash is handed in [link.CallsDir]. Scripts can write there too, so
// each file is new, and is read back only through the descriptor that made it.
type callFiles struct {
	all []*os.File
	// These are a session's.
	script, prelude, report *os.File
}

// replaceGitConfig makes text the machine's /etc/gitconfig.
func replaceGitConfig(text []byte) error {
	var files callFiles
	defer files.remove()
	config, err := files.add(text)
	if err != nil {
		return err
	}
	return os.Rename(config.Name(), link.GitConfigPath)
}

// prepare returns the argument for bash -c.
func (c *callFiles) prepare(request link.Start) (string, error) {
	if request.InSession {
		argument, err := c.createForSession()
		if err != nil {
			return "", err
		}
		return argument, c.fillForSession(request)
	}
	if len(request.Script) <= maxArgument {
		return string(request.Script), nil
	}
	script, err := c.add(request.Script)
	if err != nil {
		return "", err
	}
	return evaluation(script), nil
}

func evaluation(script *os.File) string {
	return fmt.Sprintf(`builtin eval -- "$(<%s)"`, script.Name())
}

// createForSession makes the files of a call that is yet to be known, and returns the argument for bash -c.
func (c *callFiles) createForSession() (argument string, err error) {
	c.script, err = c.add(nil)
	if err != nil {
		return "", err
	}
	c.report, err = c.add(nil)
	if err != nil {
		return "", err
	}
	c.prelude, err = c.add(fmt.Appendf(nil, "__computerfs_report=%s\n%s", c.report.Name(), sessionScript))
	if err != nil {
		return "", err
	}
	// On one line, so that the script's own lines keep their numbers. The state is saved here too,
	// in case the script has set a trap of its own.
	return fmt.Sprintf(". %s; %s; { __computerfs_save; } 2>/dev/null", c.prelude.Name(), evaluation(c.script)), nil
}

func (c *callFiles) fillForSession(request link.Start) error {
	_, scriptErr := c.script.Write(request.Script)
	_, preludeErr := c.prelude.Write(request.Prelude)
	return errors.Join(scriptErr, preludeErr)
}

func (c *callFiles) add(content []byte) (*os.File, error) {
	file, err := os.CreateTemp(link.CallsDir, "")
	if err != nil {
		return nil, err
	}
	c.all = append(c.all, file)
	_, err = file.Write(content)
	return file, err
}

// finish adds what bash reported to its exit, and removes the files.
func (c *callFiles) finish(exit *link.Exit, exitedByItself bool) {
	defer c.remove()
	if c.report == nil {
		return
	}
	report, _ := io.ReadAll(io.NewSectionReader(c.report, 0, maxReport+1)) // a part is no report
	dir, state, whole := parseReport(report)
	switch {
	case len(report) > maxReport || len(state) > maxState:
		exit.Note = fmt.Sprintf("the session's variables and functions exceed the limit of %d MiB, "+
			"so it keeps its earlier state", maxState>>20)
	case whole:
		exit.Dir, exit.State = dir, state
	case exitedByItself:
		exit.Note = "the session keeps its earlier directory and variables, " +
			"because the script called exec, or exited early with its own EXIT trap"
	}
}

func (c *callFiles) remove() {
	for _, file := range c.all {
		_ = os.Remove(file.Name()) // a script may have
		_ = file.Close()
	}
}
