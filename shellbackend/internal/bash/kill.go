package bash

import (
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/signals"
)

func (sh *shell) killBuiltin(args []string) (status int) {
	name := "TERM"
	switch {
	case len(args) == 0:
	case args[0] == "-l" || args[0] == "-L":
		return sh.translateSignals(args[1:])
	case args[0] == "-s" || args[0] == "-n":
		if len(args) == 1 {
			return sh.failf("%s: option requires an argument", args[0])
		}
		name, args = args[1], args[2:]
	case args[0] != "--" && strings.HasPrefix(args[0], "-"):
		name, args = args[0][1:], args[1:]
	}
	s, ok := parseSignal(name)
	if !ok || s > lastSignal {
		return sh.failf("%s: invalid signal specification", name)
	}
	if signals.Suspends(int(s)) {
		return sh.failf("%s: suspending a process is not supported", name)
	}
	if args = skipDashes(args); len(args) == 0 {
		return sh.usage()
	}
	for _, target := range args {
		status = max(status, sh.signal(target, s))
	}
	return status
}

func (sh *shell) signal(target string, s signal) int {
	pid, err := strconv.Atoi(target)
	if strings.HasPrefix(target, "%") {
		j := sh.findJob(target)
		if j == nil {
			return 1
		}
		pid = j.pid
	} else if err != nil {
		return sh.failf("%s: arguments must be process or job IDs", target)
	}
	if pid == 0 {
		for _, j := range sh.jobs {
			if p := sh.world.findProcess(j.pid); p != nil {
				p.deliver(s)
			}
		}
		pid = sh.pid
	}
	if sh.world.signal(max(pid, -pid), s) {
		return 0
	}
	return sh.failf("(%d) - No such process", pid)
}

// translateSignals is kill -l.
func (sh *shell) translateSignals(args []string) (status int) {
	if len(args) == 0 {
		sh.listSignals()
	}
	for _, arg := range args {
		number, numeric := parseInteger(arg)
		if number > 128 {
			number -= 128
		}
		if s, ok := parseSignal(arg); ok && !numeric {
			sh.printf("%d\n", int(s))
		} else if name := signal(number).name(); numeric && name != "" && signal(number) <= lastSignal {
			sh.print(name, "\n")
		} else {
			status = sh.failf("%s: invalid signal specification", arg)
		}
	}
	return status
}

func (sh *shell) listSignals() {
	column := 0
	for s := signal(1); s <= lastSignal; s++ {
		if s.name() != "" {
			column++
			sh.printf("%2d) SIG%s%c", int(s), s.name(), "\n\t\t\t\t"[column%5])
		}
	}
	sh.print("\n")
}
