package repo

import (
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
)

// State returns the content of a file in GitDir, such as "MERGE_MSG", or "" if it is missing.
func (r *Repo) State(name string) string {
	data, _ := lockfile.Read(r.FS, r.GitDir+"/"+name)
	return string(data)
}

// HasState reports whether a file or directory exists in GitDir.
func (r *Repo) HasState(name string) bool { return r.Exists(r.GitDir + "/" + name) }

// SetState replaces a file in GitDir, making its directory if need be.
func (r *Repo) SetState(name, content string) {
	fatal.Check(lockfile.Edit(r.FS, r.GitDir+"/"+name, func([]byte) ([]byte, error) { return []byte(content), nil }))
}

// RemoveState removes files or directories from GitDir. They need not exist.
func (r *Repo) RemoveState(names ...string) {
	for _, name := range names {
		if r.HasState(name) {
			fatal.Check(r.FS.RemoveAll(r.GitDir + "/" + name))
		}
	}
}
