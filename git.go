package computerfs

import (
	"cmp"
	"errors"
	"net"
	"os"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

var gitWiring = gitops.Internal(wiring.Key{})

// Identity is who makes a git commit.
type Identity struct{ Name, Email string }

const (
	gitNameSetting  = "git.name"
	gitEmailSetting = "git.email"
	// gitRemotesSetting, with a repository's path after it, holds the URLs that the operator typed there.
	gitRemotesSetting = "git.remotes "
)

// SetGitIdentity stores the workspace's default identity. An empty field is left as it is.
func (w *Workspace) SetGitIdentity(identity Identity) (err error) {
	for setting, value := range map[string]string{gitNameSetting: identity.Name, gitEmailSetting: identity.Email} {
		if value != "" {
			err = errors.Join(err, lowlevel.FS.SetSetting(w.store.FS(), setting, value))
		}
	}
	return err
}

func (w *Workspace) gitOptions() (gitops.Options, error) {
	name, nameErr := lowlevel.FS.Setting(w.store.FS(), gitNameSetting)
	email, emailErr := lowlevel.FS.Setting(w.store.FS(), gitEmailSetting)
	return gitops.Options{
		Name: cmp.Or(w.options.GitIdentity.Name, name), Email: cmp.Or(w.options.GitIdentity.Email, email),
		UID: uint32(os.Getuid()), GID: uint32(os.Getgid()), Credential: w.options.GitCredentials.find,
		SSH: gitops.SSH(w.options.GitSSH),
	}, cmp.Or(nameErr, emailErr)
}

// gitOperator describes a command line that the operator typed.
func (w *Workspace) gitOperator(args []string) *gitops.Operator {
	return &gitops.Operator{
		Args: args, Network: &net.Dialer{},
		Recall: func(repository string) (string, error) {
			return lowlevel.FS.Setting(w.store.FS(), gitRemotesSetting+repository)
		},
		Record: func(repository, text string) error {
			return lowlevel.FS.SetSetting(w.store.FS(), gitRemotesSetting+repository, text)
		},
	}
}

// gitCommand reads the stored identity only when git runs.
func (w *Workspace) gitCommand() command.Command {
	git := gitops.Command(gitops.Options{})
	git.Run = func(env *command.Env) error {
		options, err := w.gitOptions()
		if err != nil {
			return err
		}
		return gitops.Command(options).Run(env)
	}
	return git
}
