package guest

import (
	"bytes"
	_ "embed" // for the part of a session that runs in bash
	"fmt"
	"io"
	"os"

	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

const (
	// maxArgument is the longest argument that Linux takes.
	maxArgument = 128<<10 - 1
	maxState    = 1 << 20
)

//go:embed session.bash
var sessionScript string

// callFiles are what a command's bash is handed in [link.CallsDir]. Scripts can write there too, so
// each file is new, and is read back only through the descriptor that made it.
type callFiles struct {
	all    []*os.File
	report *os.File
}

// prepare returns the argument for bash -c.
func (c *callFiles) prepare(request link.Start) (string, error) {
	if request.GitConfig != nil {
		config, err := c.add(request.GitConfig)
		if err != nil {
			return "", err
		}
		if err := os.Rename(config.Name(), link.GitConfigPath); err != nil {
			return "", err
		}
	}
	if !request.InSession && len(request.Script) <= maxArgument {
		return string(request.Script), nil
	}
	script, err := c.add(request.Script)
	if err != nil {
		return "", err
	}
	run := fmt.Sprintf(`builtin eval -- "$(<%s)"`, script.Name())
	if !request.InSession {
		return run, nil
	}
	c.report, err = c.add(nil)
	if err != nil {
		return "", err
	}
	text := fmt.Appendf(nil, "__computerfs_report=%s\n%s%s", c.report.Name(), sessionScript, request.Prelude)
	prelude, err := c.add(text)
	if err != nil {
		return "", err
	}
	// On one line, so that the script's own lines keep their numbers. The state is saved here too,
	// in case the script has set a trap of its own.
	return fmt.Sprintf(". %s; %s; { __computerfs_save; } 2>/dev/null", prelude.Name(), run), nil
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
	report, _ := io.ReadAll(io.NewSectionReader(c.report, 0, maxState+1)) // a part is no report
	if len(report) > maxState {
		exit.Note = fmt.Sprintf("the session's variables and functions are past the limit of %d MiB, "+
			"so it keeps its earlier state", maxState>>20)
		return
	}
	if parts := bytes.Split(report, []byte{0}); len(parts) == 3 {
		exit.Dir, exit.State = parts[0], parts[1]
	} else if exitedByItself {
		exit.Note = "the session keeps its earlier directory and variables, " +
			"as the script ended by exec, or left early under an EXIT trap of its own"
	}
}

func (c *callFiles) remove() {
	for _, file := range c.all {
		_ = os.Remove(file.Name()) // a script may have
		_ = file.Close()
	}
}
