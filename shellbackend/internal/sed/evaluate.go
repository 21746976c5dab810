package sed

import (
	"bytes"
	"syscall"

	"github.com/computerfs/computerfs/command"
)

// evaluate is the e command. With no script of its own, it runs the pattern space.
func (e *editor) evaluate(script string) {
	if script == "" {
		e.evaluatePattern()
		return
	}
	e.output.endLine()
	e.output.Bytes(e.outputOf(script))
}

// evaluatePattern replaces the pattern space with what it prints as a script.
func (e *editor) evaluatePattern() {
	e.pattern.text = bytes.TrimSuffix(e.outputOf(string(e.pattern.text)), []byte{e.delimiter})
}

func (e *editor) outputOf(script string) []byte {
	var output boundedBuffer
	_, err := e.env.Run(command.Call{Args: []string{"/bin/sh", "-c", script}, Stdout: &output})
	e.env.CheckInterrupt()
	if err != nil {
		panic(abort{command.Errorf("error in subprocess: %w", err)})
	}
	e.checkSize(output)
	return output
}

// boundedBuffer refuses more once it is too large for the pattern space.
type boundedBuffer []byte

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if len(*b) > maxSpace {
		return 0, syscall.EPIPE
	}
	*b = append(*b, data...)
	return len(data), nil
}
