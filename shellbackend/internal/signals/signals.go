// Package signals has what the shell and timeout share: the names of signals, and the order to send one.
package signals

import (
	"strconv"
	"strings"
	"time"
)

// The numbers are Linux's on every host.
const (
	Kill = 9
	Term = 15
	Last = 64

	firstRealtime = 34
)

var names = [firstRealtime + 1]string{
	"EXIT", "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE",
	"ALRM", "TERM", "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "XCPU", "XFSZ", "VTALRM",
	"PROF", "WINCH", "IO", "PWR", "SYS", firstRealtime: "RTMIN",
}

// Name returns a signal's name without SIG, or "" for a number that has none.
func Name(number int) string {
	switch {
	case number < 0 || number > Last:
		return ""
	case number <= firstRealtime:
		return names[number]
	case number <= (firstRealtime+Last)/2:
		return "RTMIN+" + strconv.Itoa(number-firstRealtime)
	case number < Last:
		return "RTMAX-" + strconv.Itoa(Last-number)
	}
	return "RTMAX"
}

// Parse reads a signal's number, or its name in any case, with or without SIG.
func Parse(text string) (number int, ok bool) {
	if number, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
		return number, 0 <= number && number <= Last
	}
	name := strings.TrimPrefix(strings.ToUpper(text), "SIG")
	for number := range Last + 1 {
		if name != "" && Name(number) == name {
			return number, true
		}
	}
	return 0, false
}

// Order is a cause with which to end the context of a call. It tells the shell what to send to the
// program and to all that it has started.
type Order struct {
	Signal int
	// KillAfter, unless it is 0, is how long they may outlive Signal.
	KillAfter time.Duration
	// Announce, if set, is called before each signal is sent. It may be on another goroutine.
	Announce func(signal int)
}

func (o *Order) Error() string { return "signal " + Name(o.Signal) }

// Suspends reports whether a signal would stop a process, which the shell cannot do.
func Suspends(number int) bool { return Name(number) == "STOP" }
