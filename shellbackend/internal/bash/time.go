package bash

import (
	"fmt"
	"strings"
	"time"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
)

func (sh *shell) time(c *script.Time) {
	start := time.Now()
	sh.status = 0
	if c.Body != nil {
		sh.statement(c.Body)
	}
	format, set := sh.lookup("TIMEFORMAT").Text()
	if c.Posix {
		format = "real %2R\nuser %2U\nsys %2S"
	} else if !set {
		format = "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS"
	}
	if format != "" {
		sh.complain(formatTimes(format, time.Since(start)))
	}
}

// formatTimes expands TIMEFORMAT. A goroutine's processor time cannot be told, and shows as 0.
func formatTimes(format string, elapsed time.Duration) string {
	var text strings.Builder
	for {
		before, after, found := strings.Cut(format, "%")
		text.WriteString(before)
		if !found || after == "" {
			return text.String()
		}
		digits := 3
		if isDigits(after[:1]) {
			digits, after = min(3, int(after[0]-'0')), after[1:]
		}
		after, long := strings.CutPrefix(after, "l")
		var shown time.Duration
		if strings.HasPrefix(after, "R") {
			shown = elapsed.Truncate(time.Second / []time.Duration{1, 10, 100, 1000}[digits])
		}
		format = after[min(1, len(after)):]
		switch {
		case strings.HasPrefix(after, "%"):
			text.WriteByte('%')
		case long:
			fmt.Fprintf(&text, "%dm%.*fs", int(shown.Minutes()), digits, (shown % time.Minute).Seconds())
		default:
			fmt.Fprintf(&text, "%.*f", digits, shown.Seconds())
		}
	}
}

func (sh *shell) timesBuiltin([]string) int {
	sh.print(formatTimes("%lU %lS\n%lU %lS\n", 0))
	return 0
}
