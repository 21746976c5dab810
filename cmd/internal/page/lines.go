package page

import (
	"bytes"
	"strconv"

	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	// maxShownSize is that of the largest file whose versions history keeps.
	maxShownSize = 16 << 20
	maxRows      = 200_000
)

// fileInfo describes one version of a file.
type fileInfo struct {
	// Type is text, binary, huge, unstored, symlink, directory or special.
	// Only a text and a symlink have lines.
	Type string `json:"type"`
	Mode string `json:"mode"`
	Size int64  `json:"size"`
}

func infoOf(version *sqlfs.Version) *fileInfo {
	if version == nil {
		return nil
	}
	info := &fileInfo{Type: typeOf(version.Mode), Size: version.Size}
	info.Mode = strconv.FormatUint(uint64(version.Mode.Perm()), 8)
	switch {
	case !version.Mode.IsRegular():
	case version.OnHost:
		info.Type = "unstored"
	case version.Size > maxShownSize:
		info.Type = "huge"
	case diff.IsBinary(version.Content):
		info.Type = "binary"
	default:
		info.Type = "text"
	}
	return info
}

func typeOf(mode sqlfs.Mode) string {
	switch {
	case mode.IsRegular():
		return "file"
	case mode.IsDir():
		return "directory"
	case mode.IsSymlink():
		return "symlink"
	}
	return "special"
}

func (f *fileInfo) hasContent() bool { return f.Type != "huge" && f.Type != "unstored" }

func (f *fileInfo) hasLines() bool { return f != nil && (f.Type == "text" || f.Type == "symlink") }

// loadVersion reads the file at a path, and follows no symlink at its end.
func loadVersion(files *sqlfs.FS, name string) (*sqlfs.Version, error) {
	attr, err := files.Lstat(name)
	if err != nil {
		return nil, err
	}
	version := &sqlfs.Version{Attr: attr}
	switch {
	case attr.Mode.IsSymlink():
		var target string
		target, err = files.Readlink(name)
		version.Content = []byte(target)
	case attr.Mode.IsRegular() && attr.Size <= maxShownSize:
		version.Content, err = files.ReadFile(name)
	}
	return version, err
}

// rows are the lines of a file or of a diff. Each starts with a sign:
//
//	' ', '+', '-'   a line, without its newline
//	'\'             says that the line above has no newline
//	'@'             comes before the count of unchanged lines that are left out
type rows struct {
	Rows []text `json:"rows"`
	// Unshown counts those past the limit.
	Unshown int `json:"unshown"`
}

func (r *rows) add(sign string, content []byte) {
	if len(r.Rows) == maxRows {
		r.Unshown++
		return
	}
	r.Rows = append(r.Rows, text(sign+string(content)))
}

func (r *rows) addLines(sign string, lines [][]byte) {
	for _, line := range lines {
		content, isWhole := bytes.CutSuffix(line, []byte("\n"))
		r.add(sign, content)
		if !isWhole {
			r.add(`\`, nil)
		}
	}
}

// linesOf gives a symlink's target as one line.
func linesOf(version *sqlfs.Version) [][]byte {
	switch {
	case !infoOf(version).hasLines():
		return nil
	case version.Mode.IsSymlink():
		return [][]byte{[]byte(string(version.Content) + "\n")}
	}
	return diff.Lines(version.Content)
}
