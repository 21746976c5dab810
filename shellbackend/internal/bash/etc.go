package bash

import (
	"context"
	"fmt"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
	"github.com/computerfs/computerfs/sqlfs"
)

// etcTree is the files that /etc has unless the workspace stores its own.
type etcTree struct{}

var etcNames = [...]string{"group", "os-release", "passwd"}

// etcContent returns "" for a file that does not exist.
func etcContent(name string) string {
	var text strings.Builder
	switch name {
	case "group":
		for _, group := range accounts.Groups {
			fmt.Fprintf(&text, "%s:x:%d:\n", group.Name, group.ID)
		}
	case "os-release":
		text.WriteString("PRETTY_NAME=\"computerfs embedded shell\"\nNAME=\"computerfs\"\nID=computerfs\n")
	case "passwd":
		for _, user := range accounts.Users {
			directory, program := "/nonexistent", "/bin/false"
			if user.ID == 0 {
				directory, program = home, "/bin/bash"
			}
			fmt.Fprintf(&text, "%s:x:%d:%[2]d:%[1]s:%[3]s:%s\n", user.Name, user.ID, directory, program)
		}
	}
	return text.String()
}

func (etcTree) Stat(_ context.Context, name string) (sqlfs.Attr, error) {
	if name == "" {
		return directoryAttr(), nil
	}
	content := etcContent(name)
	if content == "" {
		return sqlfs.Attr{}, syscall.ENOENT
	}
	return sqlfs.Attr{Mode: sqlfs.TypeRegular | 0o644, Links: 1, Size: int64(len(content))}, nil
}

func (t etcTree) List(ctx context.Context, _ string) (entries []sqlfs.Entry, err error) {
	for _, name := range etcNames {
		attr, _ := t.Stat(ctx, name) // it is there
		entries = append(entries, sqlfs.Entry{Name: name, Attr: attr})
	}
	return entries, nil
}

func (etcTree) Open(_ context.Context, name string) (wiring.SourceFile, error) {
	return programFile{strings.NewReader(etcContent(name))}, nil
}
