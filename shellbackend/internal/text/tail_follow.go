package text

import (
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

const followInterval = 20 * time.Millisecond

// follower is tail -f: it polls files for what is added to them.
type follower struct {
	excerpt
	follow, byName, retry bool
	pid                   int
	pidInterval           time.Duration
	pidChecked            time.Time
	files                 []followed
	// shown is the file whose heading was printed last.
	shown *followed
}

type followed struct {
	name  string
	input *command.Input // nil while the file is missing
	// abandoned is set when there is no use in waiting for the file.
	abandoned bool
}

func (f *followed) close() {
	if f.input != nil {
		f.input.Close()
		f.input = nil
	}
}

func (f *follower) closeAll() {
	for i := range f.files {
		f.files[i].close()
	}
}

func (f *follower) followOptions(env *command.Env) []command.Option {
	return []command.Option{
		command.Flag("-f", &f.follow, "go on printing what is added"),
		command.Func("--follow[=HOW]", func(value string) (err error) {
			if value != "" {
				value, err = command.Choose("--follow", value, "descriptor", "name")
			}
			f.follow, f.byName = true, value == "name"
			return err
		}, "-f, by descriptor or by name"),
		command.Do("-F", func() { f.follow, f.byName, f.retry = true, true, true }, "--follow=name --retry"),
		command.Flag("--retry", &f.retry, "wait for a missing file"),
		numberOption(env, "--pid=PID", &f.pid, 0, 1<<31-1, "invalid PID", "stop following when this job ends"),
		command.Func("-s --sleep-interval=SECONDS", func(value string) error {
			seconds, err := strconv.ParseFloat(value, 64)
			if err != nil || !(seconds >= 0) {
				return command.Errorf("invalid number of seconds: %s", wording.Cite(env, value))
			}
			f.pidInterval = time.Duration(min(seconds, math.MaxInt32) * float64(time.Second))
			return nil
		}, "look for the end of --pid only this often"),
	}
}

func (f *follower) run() error {
	piped := false
	for i := range f.files {
		file := &f.files[i]
		if file.name == "-" && file.input != nil && file.input.File == nil {
			piped = true
			file.close()
		}
		file.abandoned = file.input == nil && (!f.retry || file.name == "-")
	}
	ticker := time.NewTicker(followInterval)
	defer ticker.Stop()
	for slices.ContainsFunc(f.files, func(file followed) bool { return !file.abandoned }) {
		writerGone := f.pid != 0 && !f.writerAlive()
		for i := range f.files {
			if err := f.poll(&f.files[i]); err != nil {
				return err
			}
		}
		// An empty write finds out that a pipe's reader has gone, as in tail -f log | grep -m1 ready.
		if _, err := f.env.Stdout.Direct().Write(nil); err != nil || writerGone {
			return err
		}
		select {
		case <-ticker.C:
		case <-f.env.Context.Done():
			return f.env.Context.Err()
		}
	}
	if piped && len(f.files) == 1 {
		return nil
	}
	return errors.New("no files remaining")
}

func (f *follower) writerAlive() bool {
	if time.Since(f.pidChecked) < f.pidInterval {
		return true
	}
	f.pidChecked = time.Now()
	status, _ := f.env.Run(command.Call{Args: []string{"kill", "-0", strconv.Itoa(f.pid)}, Stderr: io.Discard})
	return status == 0
}

func (f *follower) poll(file *followed) error {
	if file.input != nil {
		if err := f.printAdded(file); err != nil {
			return err
		}
	}
	if !file.abandoned && file.name != "-" && (f.byName || file.input == nil) {
		f.reopen(file)
	}
	return nil
}

func (f *follower) printAdded(file *followed) error {
	if start, _, seekable := file.input.Remainder(); seekable {
		if attr, err := file.input.File.Stat(); err == nil && attr.Size < start {
			f.env.Warnf("%s: file truncated", wording.QuoteIfNeeded(file.name))
			if _, err := file.input.File.Seek(0, io.SeekStart); err != nil {
				return err
			}
		}
	}
	return eachBlock(file.input, func(block []byte) bool {
		if f.shown != file {
			f.shown = file
			f.heading(file.name, len(f.files))
		}
		f.env.Stdout.Bytes(block)
		return true
	})
}

// reopen moves on to the file that now has the name.
func (f *follower) reopen(file *followed) {
	name := wording.Quote(file.name)
	if file.input != nil && lowlevel.FS.IsSpecial(file.input.File) {
		return
	}
	current, err := f.env.Open(file.name)
	switch {
	case err != nil:
		if file.input != nil {
			f.env.Warnf("%s has become inaccessible: %s", name, wording.Reason(err))
		}
		file.abandoned = !f.retry
	case file.input == nil:
		f.env.Warnf("%s has appeared;  following new file", name)
	case sameFile(current.File, file.input.File):
		current.Close()
		return
	default:
		f.env.Warnf("%s has been replaced;  following new file", name)
	}
	file.close()
	file.input = current
}
