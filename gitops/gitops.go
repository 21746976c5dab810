// Package gitops is git on a workspace: the git program for the shell, and a typed API for Go.
//
// It reads and writes the same repositories as real git, under the same locks, so the two can take
// turns through a mount. It reaches no host file, variable or program.
//
// [Command] is the program, and [Client] the API. The insides are packages by subject. Start with
// internal/repo, which also tells how to add a subcommand.
package gitops

import (
	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// Options is what the workspace's operator sets for git.
type Options struct {
	// Name and Email are the identity when neither the environment nor the configuration has one.
	Name, Email string
	// UID and GID are the owner that a mount shows for the workspace's own files: usually the
	// process's. The index records them, so that real git on the mount finds it fresh.
	UID, GID uint32
	// Credential, if set, returns the operator's secret for a host. Scripts never see it.
	// The host is a bare name only for https on its usual port, and otherwise NAME:PORT.
	Credential func(host string) (user, password string, ok bool)
	// SSH serves ssh remotes. Scripts never see it.
	SSH SSH
	// Operator is set for a command line that the operator has typed. It serves no redirect to
	// another host, no alias, and no program that git runs.
	Operator *Operator
	// Progress shows how far a transfer is, as git does on a terminal.
	Progress bool
}

// Operator is a command line that may reach the URLs that the operator typed, now or earlier.
type Operator = repo.Operator

// SSH is a private key, and the keys of the servers that it may be used on.
type SSH = repo.SSH

// Command returns the git command.
func Command(options Options) command.Command {
	return command.Command{
		Name: "git", Usage: "[-C DIR] [-c KEY=VALUE] COMMAND [ARGUMENT]...", Summary: "Track changes to files.",
		FailureStatus: repo.StatusFatal, UsageStatus: repo.StatusUsage,
		Run: func(env *command.Env) error { return command.Exit(dispatch(newSession(env, options))) },
	}
}

func newSession(env *command.Env, options Options) *repo.Session {
	return repo.NewSession(env, repo.Defaults(options), dispatch)
}
