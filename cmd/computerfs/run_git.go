package main

import (
	"errors"
	"os"
	"strings"

	"github.com/computerfs/computerfs/cmd/computerfs/internal/checkout"
	"github.com/computerfs/computerfs/cmd/computerfs/internal/enclosure"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

// arrangeGit has git act inside as it does in the real checkout. Its failure is no reason not to run.
func (r *plannedRun) arrangeGit(files *sqlfs.FS, plan *enclosure.Plan) (cleanUp func()) {
	gitDir, credentials, err := transfer.FollowHostGit(wiring.Key{}, files, plan.HostDir, plan.Root)
	if err != nil {
		warn("git may not have the checkout's latest settings and hooks: " + describe(err))
	}
	if gitDir != "" && !r.Holds(gitDir) { // a linked worktree's, or a submodule's
		plan.ReadOnly = append(plan.ReadOnly, gitDir)
	}
	if credentials == nil {
		return func() {}
	}
	// They stay out of the workspace, which may be forked or given to a script.
	dir, err := r.makeTemporaryDir()
	if err != nil {
		warn("git cannot use the credentials in the checkout's config: " + describe(err))
		return func() {}
	}
	plan.SecretFile, plan.Secret = dir+"/config", credentials
	plan.Variables = append(plan.Variables, includeVariable(plan.HostDir+"/.git", plan.SecretFile))
	return func() { _ = os.Remove(dir) } // it is empty, and may have been swept away
}

// makeTemporaryDir makes it outside the checkout, which is not to be touched.
func (r *plannedRun) makeTemporaryDir() (string, error) {
	for _, name := range []string{os.Getenv("XDG_RUNTIME_DIR"), os.TempDir(), "/tmp", "/dev/shm"} {
		parent, err := checkout.Real(name)
		if err != nil || r.Holds(parent) {
			continue
		}
		if dir, err := os.MkdirTemp(parent, "computerfs-git-"); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("no temporary directory can be made outside the checkout: set TMPDIR")
}

// includeVariable has git read a config in one repository alone, as `git -c` would. GIT_CONFIG_COUNT does
// not serve: some agents drop the variables that have KEY in their names, and git then refuses to start.
func includeVariable(gitDir, config string) string {
	const variable = "GIT_CONFIG_PARAMETERS"
	pattern := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace(gitDir)
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	setting := quote("includeIf.gitdir:"+pattern+".path") + "=" + quote(config)
	return variable + "=" + strings.TrimSpace(os.Getenv(variable)+" "+setting)
}
