package emscripten

import (
	"strconv"
	"strings"
	"syscall"
)

// requestDescriptor takes the calls that the C library lacks. The program writes a name and fields,
// with NUL between them. If the write succeeds, it reads numbers, with a space after each.
const requestDescriptor = 1 << 20

// maxRequest is Linux's usual limit on the arguments and variables of a program.
const maxRequest = 2 << 20

// Request answers one. It may use [Process.Wait].
type Request func(fields Fields) (reply []int64, err error)

// Fields are those that follow a request's name. One that is missing or malformed is empty, or 0.
type Fields []string

// Text returns a field.
func (f Fields) Text(index int) string {
	if index < len(f) {
		return f[index]
	}
	return ""
}

// Long returns a field that is a number.
func (f Fields) Long(index int) int64 {
	value, _ := strconv.ParseInt(f.Text(index), 10, 64) // one that is out of range is the nearest in range
	return value
}

// Int is Long for a small number.
func (f Fields) Int(index int) int { return int(f.Long(index)) }

// Handle adds a kind of request.
func (p *Process) Handle(name string, request Request) { p.requests[name] = request }

func (p *Process) ownRequests() map[string]Request {
	return map[string]Request{
		"zone": p.requestZone, "pause": p.requestPause,
		"errors": listErrors, "alarm": p.requestAlarm, "trap": p.requestTrap, "memory": p.requestMemory,
		"flock": p.requestFlock,
		"link":  p.requestLink, "mknod": p.requestNode, "utime": p.requestTimes,
	}
}

func (p *Process) answerRequest(encoded []byte) error {
	if len(encoded) > maxRequest {
		return syscall.E2BIG
	}
	fields := strings.Split(string(encoded), "\x00")
	request := p.requests[fields[0]]
	if request == nil {
		return syscall.ENOSYS
	}
	numbers, err := request(fields[1:])
	p.reply = nil
	for _, number := range numbers {
		p.reply = append(strconv.AppendInt(p.reply, number, 10), ' ')
	}
	return err
}

func (p *Process) readReply(buffer []byte, _ int) (int, error) {
	count := copy(buffer, p.reply)
	p.reply = p.reply[count:]
	return count, nil
}
