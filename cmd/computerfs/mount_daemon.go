package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// daemonVariable tells the child of mount --daemon to report on its descriptor 3.
const (
	daemonVariable = "COMPUTERFS_MOUNT_CHILD"
	readyReport    = "ready"
)

// startDaemon runs this same command again in a session of its own, and waits for its report.
func startDaemon(workspace *workspaceFlag) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	reports, reporter, err := os.Pipe()
	if err != nil {
		return err
	}
	_, statErr := os.Stat(workspace.locate())
	child := exec.Command(program, os.Args[1:]...)
	child.Env, child.ExtraFiles = append(os.Environ(), daemonVariable+"=1"), []*os.File{reporter}
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(child.Start(), reporter.Close()); err != nil {
		return err
	}
	switch answer, _ := io.ReadAll(reports); string(answer) {
	case readyReport:
		if statErr != nil && isTerminal(os.Stderr) {
			warn("created the workspace " + workspace.locate())
		}
		return nil
	case "":
		return fmt.Errorf("the mount's process ended before it was ready: %w", child.Wait())
	default:
		_ = child.Wait() // its report says more than its status
		return errors.New(string(answer))
	}
}

func report(err error) {
	answer := readyReport
	if err != nil {
		answer = describe(err)
	}
	parent := os.NewFile(3, "report")
	_, _ = parent.WriteString(answer) // if the parent has gone, the mount stays all the same
	_ = parent.Close()
}
