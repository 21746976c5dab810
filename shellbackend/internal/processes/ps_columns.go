package processes

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// row is a process as ps shows it.
type row struct {
	Process
	own bool
	now time.Time
	// indent shows its place in the tree.
	indent string
}

type column struct {
	header string
	width  int
	left   bool
	text   func(r row) string
	// compare is nil for a column that sorts by its text.
	compare func(a, b row) int
}

func fixed(text string) func(row) string { return func(row) string { return text } }

func numeric(header string, width int, number func(r row) int) column {
	return column{
		header: header, width: width, text: func(r row) string { return strconv.Itoa(number(r)) },
		compare: func(a, b row) int { return cmp.Compare(number(a), number(b)) },
	}
}

func byStart(a, b row) int { return a.Started.Compare(b.Started) }

func (r row) seconds() int { return int(r.now.Sub(r.Started).Seconds()) }

func (r row) state() string {
	if r.own {
		return "R"
	}
	return "S"
}

func (r row) elapsed() string {
	const minute, hour, day = 60, 3600, 86400
	seconds := r.seconds()
	text := fmt.Sprintf("%02d:%02d", seconds%hour/minute, seconds%minute)
	if seconds >= hour {
		text = fmt.Sprintf("%02d:%s", seconds%day/hour, text)
	}
	if seconds >= day {
		text = fmt.Sprintf("%d-%s", seconds/day, text)
	}
	return text
}

// startColumn shows the time of a recent start in one layout, and of another in the other.
func startColumn(header string, width int, recent, old string) column {
	return column{header: header, width: width, compare: byStart, text: func(r row) string {
		if r.now.Sub(r.Started) < 24*time.Hour {
			return r.Started.In(r.now.Location()).Format(recent)
		}
		return r.Started.In(r.now.Location()).Format(old)
	}}
}

// columnNamed knows procps's names. No time or memory is counted for a process, so those show 0.
func columnNamed(name string) (column, bool) {
	const idWidth = 7
	upper := strings.ToUpper(name)
	line := func(r row) string { return r.indent + r.Line }
	program := func(r row) string { return r.indent + r.Name }
	switch name {
	case "pid", "tgid":
		return numeric(upper, idWidth, func(r row) int { return r.PID }), true
	case "ppid":
		return numeric(upper, idWidth, func(r row) int { return r.Parent }), true
	case "args", "command":
		return column{header: "COMMAND", width: 27, left: true, text: line}, true
	case "cmd":
		return column{header: upper, width: 27, left: true, text: line}, true
	case "comm", "ucomm":
		return column{header: "COMMAND", width: nameLength, left: true, text: program}, true
	case "ucmd":
		return column{header: "CMD", width: nameLength, left: true, text: program}, true
	case "user", "euser", "ruser", "group":
		return column{header: upper, width: 8, left: true, text: fixed("root")}, true
	case "uid", "euid", "gid", "rss":
		return column{header: upper, width: 5, text: fixed("0")}, true
	case "vsz":
		return column{header: upper, width: 6, text: fixed("0")}, true
	case "c":
		return column{header: upper, width: 2, text: fixed("0")}, true
	case "ni", "nice":
		return column{header: "NI", width: 3, text: fixed("0")}, true
	case "%cpu", "pcpu", "%mem", "pmem":
		return column{header: "%" + upper[1:], width: 4, text: fixed("0.0")}, true
	case "tty", "tt":
		return column{header: "TT", width: 8, left: true, text: fixed("?")}, true
	case "tname":
		return column{header: "TTY", width: 8, left: true, text: fixed("?")}, true
	case "stat":
		return column{header: upper, width: 4, left: true, text: row.state}, true
	case "s", "state":
		return column{header: "S", width: 1, left: true, text: row.state}, true
	case "time", "cputime":
		return column{header: "TIME", width: 8, text: fixed("00:00:00")}, true
	case "bsdtime":
		return column{header: "TIME", width: 6, text: fixed("0:00")}, true
	case "etime":
		byAge := func(a, b row) int { return byStart(b, a) }
		return column{header: "ELAPSED", width: 11, text: row.elapsed, compare: byAge}, true
	case "etimes":
		return numeric("ELAPSED", 7, row.seconds), true
	case "stime":
		return startColumn(upper, 5, "15:04", "Jan02"), true
	case "start_time":
		return startColumn("START", 5, "15:04", "Jan02"), true
	case "start":
		return startColumn("STARTED", 8, "15:04:05", "Jan 02"), true
	case "lstart":
		return startColumn("STARTED", 24, time.ANSIC, time.ANSIC), true
	}
	return column{}, false
}
