package bash

import (
	"errors"
	"fmt"
	"strconv"
	"syscall"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

func (sh *shell) print(texts ...string) {
	for _, text := range texts {
		sh.out = append(sh.out, text...)
	}
}

func (sh *shell) printf(format string, args ...any) { sh.out = fmt.Appendf(sh.out, format, args...) }

// flush writes what a builtin has printed, and reports whether that worked.
func (sh *shell) flush() bool {
	if len(sh.out) == 0 {
		return true
	}
	_, err := sh.files.Get(1).Write(sh.process.ctx, sh.out)
	sh.out = sh.out[:0]
	if err == nil {
		return true
	}
	if errors.Is(err, syscall.EPIPE) {
		sh.process.deliver(signalPipe)
	}
	sh.failf("write error: %s", wording.Reason(err))
	return false
}

// complain prints a line to the error stream.
func (sh *shell) complain(text string) {
	sh.flush()
	// There is nowhere to report a failure to report.
	_, _ = sh.files.Get(2).Write(sh.process.ctx, []byte(text+"\n"))
}

// location opens a message: "bash: line 3: ".
func (sh *shell) location() string {
	switch {
	case sh.standalone:
		return ""
	case sh.interactive:
		return sh.name + ": "
	}
	return sh.sourceName() + ": line " + strconv.Itoa(sh.line) + ": "
}

func (sh *shell) sourceName() string {
	if sh.source != "" {
		return sh.source
	}
	return sh.name
}

func (sh *shell) warnf(format string, args ...any) {
	sh.checkAlive()
	sh.complain(sh.location() + fmt.Sprintf(format, args...))
}

// failf reports an error of the running builtin, and returns 1.
func (sh *shell) failf(format string, args ...any) int {
	sh.warnf("%s: %s", sh.builtin, fmt.Sprintf(format, args...))
	return 1
}

// rejectf is failf for a function that reports success.
func (sh *shell) rejectf(format string, args ...any) bool {
	sh.failf(format, args...)
	return false
}
