package server

import (
	"net/http"
	"path/filepath"
	"strings"
)

const (
	maxNameLength = 128
	// fileSuffix follows a workspace's name in that of its file.
	fileSuffix = ".db"
)

// CheckName refuses a name that is not one plain file name, on any filesystem.
func CheckName(name string) error {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	if name == "" || len(name) > maxNameLength || strings.Trim(name, letters+"._-") != "" || name[0] == '.' {
		return refusal(http.StatusBadRequest,
			"invalid workspace name: use letters, digits, '.', '_' and '-', and no leading '.'; the length limit is %d",
			maxNameLength)
	}
	return nil
}

func (c *Config) pathOf(name string) string { return filepath.Join(c.Dir, name+fileSuffix) }

// nameOfFile reports whether a file in the directory is a workspace's, and whose.
func nameOfFile(file string) (string, bool) {
	name, found := strings.CutSuffix(file, fileSuffix)
	return name, found && CheckName(name) == nil
}

func noSuchWorkspace(name string) error {
	return &problem{status: http.StatusNotFound, Code: "ENOENT",
		Message: "the workspace " + name + " does not exist: PUT /v1/workspaces/" + name + " creates it"}
}

func workspaceExists(name string) error {
	return &problem{status: http.StatusConflict, Code: "EEXIST", Message: "the workspace " + name + " exists"}
}
