package main

import (
	"errors"
	"os"
	"strings"

	"github.com/computerfs/computerfs/cmd/computerfs/internal/enclosure"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

// arrangeGit has git act inside as it does in the real checkout. Its failure is no reason not to run.
func (r *plannedRun) arrangeGit(files *sqlfs.FS, plan *enclosure.Plan) (cleanUp func()) {
	gitDir, credentials, err := transfer.FollowHostGit(wiring.Key{}, files, plan.HostDir, plan.Root)
	if err != nil {
		warn("git may lack the checkout's latest settings and hooks: " + describe(err))
	}
	if gitDir != "" && !r.Holds(gitDir) { // a linked worktree's, or a submodule's
		plan.ReadOnly = append(plan.ReadOnly, gitDir)
	}
	if credentials == nil {
		return func() {}
	}
	// They stay out of the workspace, which may be forked or given to a script.
	name, err := writePrivately(credentials)
	if err != nil {
		warn("git lacks the credentials in the checkout's config: " + describe(err))
		return func() {}
	}
	plan.Variables = append(plan.Variables, includeVariable(plan.HostDir+"/.git", name))
	return func() { _ = os.Remove(name) } // the program may have removed it
}

func writePrivately(content []byte) (name string, err error) {
	file, err := os.CreateTemp(os.Getenv("XDG_RUNTIME_DIR"), "computerfs-git-")
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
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
