package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
)

// output is where rows go.
type output struct {
	out *command.Output
	// outputName and closeOutput are set unless that is the standard output.
	outputName  string
	closeOutput func()
	// commandsLeft counts the dot commands, .once itself among them, until its file is closed.
	commandsLeft int
}

func (s *shell) resetOutput() {
	if s.closeOutput != nil {
		s.out.Flush()
		s.dropOutput()
	}
	s.output = output{out: s.env.Stdout}
}

// dropOutput closes the output's file, without a write that could end the command.
func (s *shell) dropOutput() {
	if s.closeOutput != nil {
		s.closeOutput()
		s.closeOutput = nil
	}
}

func (s *shell) redirectOnce(args []string) error {
	err := s.redirectAll(args)
	s.commandsLeft = 2
	return err
}

func (s *shell) redirectAll(args []string) error {
	name, marked := "", false
	for i, word := range args {
		option, isOption := optionName(word)
		switch {
		case isOption && option == "bom":
			marked = true
		case isOption:
			return fmt.Errorf("the option %s of .output and .once is not supported", word)
		case name != "":
			return errUsage
		default:
			name = word
		}
		if strings.HasPrefix(name, "|") {
			name = strings.Join(args[i:], " ")
			break
		}
	}
	s.resetOutput()
	if name == "" || name == "stdout" {
		return nil
	}
	writer, closeOutput, err := s.create(name)
	if err != nil {
		s.complain(`Error: cannot open "%s"`, name)
		return fmt.Errorf(`cannot write to "%s"`, name)
	}
	writer = untilEnd{s.env.Context, writer}
	s.output = output{out: s.env.NewOutput(writer), outputName: name, closeOutput: closeOutput}
	if marked {
		s.out.Text("\uFEFF")
	}
	return nil
}

func (s *shell) create(name string) (writer io.Writer, closeOutput func(), err error) {
	if script, isPipe := strings.CutPrefix(name, "|"); isPipe {
		reader, writer := io.Pipe()
		wait := s.start(script, command.Call{Stdin: reader}, func() { reader.CloseWithError(syscall.EPIPE) })
		return writer, func() {
			writer.Close()
			wait()
		}, nil
	}
	switch name {
	case "stderr":
		return s.stderr, func() {}, nil
	case "off":
		return io.Discard, func() {}, nil
	}
	file, err := s.process.FS.Create(name)
	if err != nil {
		return nil, nil, err
	}
	return file, func() { _ = file.Close() }, nil // it has no buffer
}

// start runs a script beside this command. It calls unblock when either has ended.
func (s *shell) start(script string, call command.Call, unblock func()) (wait func()) {
	s.env.Stdout.Flush()
	call = s.callOf(script, call)
	ended := make(chan struct{})
	stop := context.AfterFunc(s.env.Context, unblock)
	go func() {
		defer close(ended)
		_, _ = s.env.Shell.Run(call) // as with popen, its status is not looked at
		stop()
		unblock()
	}()
	return func() { <-ended }
}

func (s *shell) callOf(script string, call command.Call) command.Call {
	call.Args = []string{"/bin/sh", "-c", script}
	call.Dir, _ = s.process.FS.Getwd() // with none, it is the script's
	return call
}

// pipeInput is the output of a script.
type pipeInput struct {
	*io.PipeReader
	wait func()
}

func (p pipeInput) Close() error {
	p.CloseWithError(syscall.EPIPE)
	p.wait()
	return nil
}

// openInput opens a file, or "|SCRIPT".
func (s *shell) openInput(name string) (io.ReadCloser, error) {
	script, isPipe := strings.CutPrefix(name, "|")
	if !isPipe {
		return s.openFile(name)
	}
	reader, writer := io.Pipe()
	return pipeInput{reader, s.start(script, command.Call{Stdout: writer}, func() { writer.Close() })}, nil
}

func (s *shell) openFile(name string) (io.ReadCloser, error) {
	file, err := s.process.FS.Open(name)
	if err != nil {
		return nil, err
	}
	if attr, err := file.Stat(); err == nil && attr.Mode.IsDir() {
		return nil, errors.Join(syscall.EISDIR, file.Close())
	}
	return file, nil
}

func (s *shell) read(args []string) error {
	input, err := s.openInput(args[0])
	if err != nil {
		return fmt.Errorf(`cannot open "%s"`, args[0])
	}
	defer input.Close()
	if s.readInput(input) {
		return errReported
	}
	return nil
}

func (s *shell) system(args []string) error {
	for i, word := range args {
		if strings.Contains(word, " ") {
			args[i] = `"` + word + `"`
		}
	}
	status, err := s.env.Run(s.callOf(strings.Join(args, " "), command.Call{}))
	if err == nil && status != 0 {
		s.complain("System command returns %d", status<<8) // as wait gives it
	}
	return err
}

func (s *shell) changeDirectory(args []string) error {
	view, err := s.process.FS.Chdir(args[0])
	if err != nil {
		return s.fail(`Cannot change to directory "%s"`, args[0])
	}
	s.process.FS = view
	return nil
}
