package guest

import (
	"bytes"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// table is one of the kernel's files in which each line has a label and a number.
type table []byte

// readTable returns an empty table for a file that cannot be read, as when its process has ended.
// It makes fewer system calls than os.ReadFile.
func readTable(name string) (content table) {
	file, err := unix.Open(name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(file)
	for {
		content = slices.Grow(content, 2048)
		count, _ := unix.Read(file, content[len(content):cap(content)])
		if count <= 0 {
			return content
		}
		content = content[:len(content)+count]
	}
}

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// sum adds up the numbers of the lines that start with the labels. Kilobytes become bytes.
func (t table) sum(labels ...string) (total int64) {
	for line := range bytes.Lines(t) {
		for _, label := range labels {
			if rest, found := bytes.CutPrefix(line, []byte(label)); found {
				total += amount(rest)
			}
		}
	}
	return total
}

func (t table) has(label string) bool { return bytes.Contains(t, []byte("\n"+label)) }

func amount(text []byte) int64 {
	digits, inKilobytes := bytes.CutSuffix(bytes.TrimSpace(text), []byte(" kB"))
	number, _ := strconv.ParseInt(string(digits), 10, 64) // anything else counts as 0
	if inKilobytes {
		return number << 10
	}
	return number
}
