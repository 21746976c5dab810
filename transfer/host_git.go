package transfer

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"

	"github.com/computerfs/computerfs/internal/gittrust"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/repository"
)

// followedSetting holds a [followed] as JSON.
const followedSetting = "run.git"

// followed is the host's own arrangements for git, as they were when the workspace last took them.
type followed struct {
	Config []byte
	// Files has a digest of each hook, and of info/exclude, by its path in the git directory.
	Files map[string]string
}

// FollowHostGit is for this module's own `run`, whose program expects git to act as it does in the real
// checkout. An import copies config and hooks only once. This gives the copy at target what the host has
// changed in them since, and leaves the rest as the workspace has it.
//
// It returns the host's git directory, and a config with the credentials that are never imported. Both
// are empty if either side has no repository.
func FollowHostGit(_ wiring.Key, files *sqlfs.FS, hostDir, target string,
) (gitDir string, credentials []byte, err error) {
	host, err := repository.Open(newHost(files), path.Join(hostDir, repository.DotGit))
	if err != nil {
		return "", nil, nil
	}
	copyDir := path.Join(target, repository.DotGit)
	if attr, err := files.Lstat(copyDir); err != nil || !attr.Mode.IsDir() {
		return host.GitDir, nil, nil
	}
	var was, is followed
	stored, _ := lowlevel.FS.Setting(files, followedSetting)
	_ = json.Unmarshal([]byte(stored), &was) // with no record, all that the host has is new
	is.Config, credentials, err = host.CopiedSettings()
	if err != nil {
		return host.GitDir, nil, err
	}
	trust := gittrust.Guard{Files: files, Top: target}
	is.Files, err = followFiles(trust, host.CommonDir, copyDir, was.Files)
	if err == nil && !bytes.Equal(was.Config, is.Config) {
		err = followConfig(trust, copyDir+"/config", was.Config, is.Config)
	}
	if err != nil || bytes.Equal(was.Config, is.Config) && maps.Equal(was.Files, is.Files) {
		return host.GitDir, credentials, err
	}
	record, err := json.Marshal(is)
	return host.GitDir, credentials, cmp.Or(err, lowlevel.FS.SetSetting(files, followedSetting, string(record)))
}

func followConfig(trust gittrust.Guard, name string, was, is []byte) error {
	config, err := trust.Files.ReadFile(name)
	if err != nil {
		return err
	}
	next, err := repository.FollowSettings(config, was, is)
	if err != nil || bytes.Equal(next, config) {
		return err
	}
	// Only the host's own settings become trusted.
	return cmp.Or(trust.Files.WriteFile(name, next, 0o644), trust.AcceptContent(name, is))
}

// arrangedFile is a hook, or info/exclude. A symbolic link's content is its target.
type arrangedFile struct {
	mode    sqlfs.Mode
	content []byte
}

func (f arrangedFile) digest() string { return fmt.Sprintf("%o %x", f.mode, sha256.Sum256(f.content)) }

func followFiles(trust gittrust.Guard, hostDir, copyDir string, was map[string]string) (map[string]string, error) {
	is := map[string]string{}
	for name, file := range arrangedFiles(hostDir) {
		is[name] = file.digest()
		if is[name] == was[name] {
			continue
		}
		if err := putArranged(trust, path.Join(copyDir, name), file); err != nil {
			return nil, err
		}
	}
	for name := range was {
		if _, stays := is[name]; stays {
			continue
		}
		if err := trust.Files.Unlink(path.Join(copyDir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return is, nil
}

// arrangedFiles leaves out what it cannot read, as git could not use that either.
func arrangedFiles(gitDir string) map[string]arrangedFile {
	found := map[string]arrangedFile{}
	add := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) == ".sample" {
			return nil
		}
		relative := name[len(gitDir)+1:]
		if target, err := os.Readlink(name); err == nil {
			found[relative] = arrangedFile{sqlfs.TypeSymlink | 0o777, []byte(target)}
			return nil
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			return nil
		}
		if content, err := os.ReadFile(name); err == nil {
			found[relative] = arrangedFile{sqlfs.TypeRegular | sqlfs.Mode(info.Mode().Perm()), content}
		}
		return nil
	}
	_ = filepath.WalkDir(gitDir+"/hooks", add) // add returns no error
	_ = filepath.WalkDir(gitDir+"/info/exclude", add)
	return found
}

func putArranged(trust gittrust.Guard, name string, file arrangedFile) error {
	files := trust.Files
	if attr, err := files.Lstat(name); err == nil && attr.Mode == file.mode {
		content, _ := files.ReadFile(name) // then it is written again
		if target, err := files.Readlink(name); err == nil {
			content = []byte(target)
		}
		if bytes.Equal(content, file.content) {
			return nil
		}
	}
	if err := cmp.Or(files.MkdirAll(path.Dir(name), 0o755), files.RemoveAll(name)); err != nil {
		return err
	}
	if file.mode.IsSymlink() {
		return cmp.Or(files.Symlink(string(file.content), name), trust.Accept(name))
	}
	err := files.WithUmask(0).WriteFile(name, file.content, file.mode.Perm())
	return cmp.Or(err, trust.AcceptContent(name, file.content))
}
