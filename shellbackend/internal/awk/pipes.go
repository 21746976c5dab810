package awk

import (
	"io"
	"syscall"

	"github.com/computerfs/computerfs/command"
)

// pipeCapacity is how much a command may leave unread before writing to it fails.
const pipeCapacity = 64 << 10

// shellCall flushes every output, as gawk does before it starts a command, and describes the call.
func (m *machine) shellCall(script string) command.Call {
	m.flushNamed("")
	return command.Call{Args: []string{"/bin/sh", "-c", script}, Environ: m.environ()}
}

func (m *machine) system(script string) int {
	status, _ := m.env.Run(m.shellCall(script)) // the status tells of a shell that cannot start
	m.env.CheckInterrupt()
	return status
}

// start runs a call in the background, and then calls done. The result waits for both.
func (m *machine) start(call command.Call, done func()) (wait func() int) {
	shell, ended := m.env.Shell, make(chan int)
	go func() {
		status, _ := shell.Run(call)
		done()
		ended <- status
	}()
	return func() int { return <-ended }
}

// startReader starts the command of print | "command".
func (m *machine) startReader(k streamKey) *stream {
	call := m.shellCall(k.name)
	reading, writing := io.Pipe()
	call.Stdin = reading
	wait := m.start(call, func() {
		_, _ = io.CopyN(io.Discard, reading, pipeCapacity)
		reading.CloseWithError(syscall.EPIPE)
	})
	m.streams.outputPipes++
	return newOutput(k, writing, func() (int, error) {
		m.streams.outputPipes--
		_ = writing.Close() // it cannot fail
		return wait(), nil
	})
}

// startWriter starts the command of "command" | getline.
func (m *machine) startWriter(k streamKey) *stream {
	call := m.shellCall(k.name)
	reading, writing := io.Pipe()
	call.Stdout = writing
	wait := m.start(call, func() { _ = writing.Close() })
	// The block starts small, since a command is often run for one line.
	source := &reader{source: reading, block: make([]byte, 0, 1<<10)}
	return &stream{streamKey: k, reader: source, finish: func() (int, error) {
		_, _ = io.CopyN(io.Discard, reading, pipeCapacity)
		reading.CloseWithError(syscall.EPIPE)
		return wait(), nil
	}}
}
