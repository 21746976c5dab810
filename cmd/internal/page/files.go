package page

import (
	"cmp"
	"slices"
	"time"

	"github.com/computerfs/computerfs/sqlfs"
)

type directoryEntry struct {
	Name text   `json:"name"`
	Type string `json:"type"`
}

// directory lists one level, directories first.
func (c *call) directory() (any, error) {
	entries, err := c.files.ReadDir(c.query.Get("path"))
	if err != nil {
		return nil, err
	}
	rank := func(entry sqlfs.Entry) int {
		if entry.Mode.IsDir() {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(entries, func(a, b sqlfs.Entry) int { return cmp.Compare(rank(a), rank(b)) })
	listed := make([]directoryEntry, len(entries))
	for i, entry := range entries {
		listed[i] = directoryEntry{text(entry.Name), typeOf(entry.Mode)}
	}
	return listed, nil
}

type fileContent struct {
	fileInfo
	Modified time.Time `json:"modified"`
	rows
	// Writers has, for each line, the id of one of Commands, or 0 if no kept command wrote it.
	Writers  []int64   `json:"writers,omitempty"`
	Commands []summary `json:"commands,omitempty"`
}

// file gives the blame only on request, so that the page can show the text while that is worked out.
func (c *call) file() (any, error) {
	withBlame, err := c.flag("blame")
	if err != nil {
		return nil, err
	}
	name := c.query.Get("path")
	version, err := loadVersion(c.files, name)
	if err != nil {
		return nil, err
	}
	content := &fileContent{fileInfo: *infoOf(version), Modified: version.Mtime, rows: rows{Rows: []text{}}}
	if !withBlame || content.Type != "text" {
		content.addLines(" ", linesOf(version))
		return content, nil
	}
	blame, err := c.Workspace.Blame(c.ctx, name)
	if err != nil {
		return nil, err
	}
	// The lines are the blame's own, as the file may have changed since it was read.
	for _, line := range blame.Lines {
		content.add(" ", []byte(line.Text))
		if content.Unshown == 0 {
			content.Writers = append(content.Writers, line.ID)
		}
	}
	if lacksFinalNewline(version.Content) {
		content.add(`\`, nil)
	}
	for _, logged := range blame.Commands {
		content.Commands = append(content.Commands, c.rowOf(logged))
	}
	return content, nil
}

func lacksFinalNewline(content []byte) bool {
	return len(content) > 0 && content[len(content)-1] != '\n'
}
